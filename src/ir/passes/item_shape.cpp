#include "ir/passes/item_shape.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace weft::ir {
namespace {

// Past these, a thread has enough to do as it is, and widening would only cost registers and compile time.
constexpr std::size_t max_widened_nodes = 2048;
constexpr std::uint32_t max_chunk_bytes = 192;
constexpr std::uint32_t max_items_a_thread = 32;

/// Sorts the cells, and fills the gaps of a written array. False if two overlap, as when a range is passed as two
/// types.
bool partition(ItemArray& array, std::uint32_t alignment) {
  std::ranges::sort(array.cells, {}, &Cell::offset);
  std::vector<Cell> cells;
  std::uint64_t end = 0;
  const auto fill_gap = [&](std::uint64_t until) {
    while (array.written && end < until) {
      std::uint32_t size = std::min(alignment, 4U);
      while (end % size != 0 || end + size > until) size /= 2;
      cells.push_back({end, size});
      end += size;
    }
  };
  for (const Cell& cell : array.cells) {
    if (!cells.empty() && cell.offset == cells.back().offset && cell.size == cells.back().size) continue;
    if (cell.offset < end) return false;
    fill_gap(cell.offset);
    cells.push_back(cell);
    end = cell.offset + cell.size;
  }
  fill_gap(array.item_bytes);
  array.cells = std::move(cells);
  return true;
}

/// Empty if the items cannot be held in variables.
std::vector<ItemArray> find_arrays(const Module& module) {
  std::map<std::uint64_t, ItemArray> by_parameter;
  for (const Node& node : module.nodes) {
    if (node.code == Code::loop || node.code == Code::local_array) return {};
    if (!is_item_access(module, node)) continue;
    if (module.operand(node, index_operand).code != Code::builtin) return {};
    ItemArray& array = by_parameter[module.operand(node, memory_operand).value];
    array.cells.push_back({node.access.offset, node.access.size});
    array.written = array.written || node.code == Code::write;
  }
  std::vector<ItemArray> arrays;
  for (auto& [parameter, array] : by_parameter) {
    const Type type = module.parameters[parameter].type;
    if (type.size() > max_chunk_bytes) return {};
    array.parameter = static_cast<std::uint32_t>(parameter);
    array.item_bytes = static_cast<std::uint32_t>(type.size());
    if (!partition(array, static_cast<std::uint32_t>(type.alignment()))) return {};
    arrays.push_back(std::move(array));
  }
  return arrays;
}

}  // namespace

bool is_item_access(const Module& module, const Node& node) {
  if (!is_access(node.code)) return false;
  const Node& memory = module.operand(node, memory_operand);
  return memory.code == Code::buffer && memory.value < module.parameters.size() &&
         module.parameters[memory.value].kind == ParameterKind::item;
}

ItemShape choose_item_shape(const Module& module, const Variant& variant, const Target& target) {
  ItemShape shape{.arrays = find_arrays(module)};
  if (shape.arrays.empty() || target.widening.bytes_in_flight == 0) return {};

  // A chunk of the largest items is a whole number of wide accesses.
  const std::uint32_t largest = std::ranges::max(shape.arrays, {}, &ItemArray::item_bytes).item_bytes;
  shape.width = wide_access_bytes / std::gcd(wide_access_bytes, largest);
  const auto most_items =
      static_cast<std::uint32_t>(std::min<std::size_t>(max_widened_nodes / module.nodes.size(), max_items_a_thread));
  while (shape.width > 1 && (shape.width * largest > max_chunk_bytes || shape.width > most_items)) shape.width /= 2;

  std::uint32_t chunk_bytes = 0;
  for (const ItemArray& array : shape.arrays) chunk_bytes += shape.width * array.item_bytes;
  shape.chunks =
      std::bit_floor(std::max(std::min(target.widening.bytes_in_flight / chunk_bytes, most_items / shape.width), 1U));
  if (most_items == 0) return {};

  std::uint32_t shared_bytes = 0;
  for (ItemArray& array : shape.arrays) {
    const std::uint32_t bytes = shape.width * array.item_bytes;
    const std::uint32_t tile_bytes = bytes * shape.chunks * module.layout.threads;
    array.staged = target.widening.stage && array.written && bytes > wide_access_bytes &&
                   bytes % wide_access_bytes == 0 && variant.bindings[array.parameter].residue == 0 &&
                   shared_bytes + tile_bytes <= target.max_shared_bytes;
    if (array.staged) shared_bytes += tile_bytes;
  }
  return shape;
}

}  // namespace weft::ir
