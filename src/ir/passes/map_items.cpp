// One item a thread moves too few bytes at a time to fill a GPU's memory system, so a short kernel is widened: each
// thread takes a few chunks of neighbouring items, loads them all, runs the body on each in turn, and stores them all.
// A group's chunks make a tile. The launch puts the first tile at an aligned address, and the groups after the last
// tile take the items that are left at both ends, one a thread.
#include <algorithm>
#include <bit>
#include <map>

#include "ir/bytes.hpp"
#include "ir/passes/item_shape.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

class MapItems : public Rewriter {
 public:
  MapItems(const Module& module, const Variant& variant, const Target& target)
      : Rewriter(module),
        variant_(variant),
        shape_(choose_item_shape(module, variant, target)),
        threads_(module.layout.threads) {}

 private:
  void rewrite_kernel() override {
    const Expr group = b.builtin(Builtin::group_id);
    const Expr thread = b.builtin(Builtin::thread_index);
    const Expr items = b.argument(Input::items);
    if (shape_.chunks == 0) {
      const Expr item = (group * threads_) + thread;
      b.if_(item < items, [&] { run_body(item); });
      return;
    }
    const std::uint32_t tile_items = b.module().layout.tile_items = threads_ * shape_.chunks * shape_.width;
    const Expr head = b.argument(Input::head);
    const Expr tiles = b.argument(Input::tiles);
    b.if_(
        group < tiles, [&] { run_tile(group, thread, head); },
        [&] {
          const Expr rest = ((group - tiles) * threads_) + thread;
          const Expr tiled = tiles * tile_items;
          b.if_(rest < items - tiled, [&] { run_body(select(rest < head, rest, rest + tiled)); });
        });
  }

  void run_body(Expr item) {
    item_ = item;
    rewrite_block(root_block);
  }

  /// The variables that hold one item, by array and by offset.
  using Held = std::map<std::pair<std::uint64_t, std::uint64_t>, Expr>;

  void run_tile(Expr group, Expr thread, Expr head) {
    const Expr first_chunk = (group * (threads_ * shape_.chunks)) + thread;
    std::vector<Held> items(std::size_t{shape_.chunks} * shape_.width);
    for (const ItemArray& array : shape_.arrays) {
      const Expr memory = tiles_of(array, head);
      for_each_cell(array, [&](std::size_t item, const Cell& cell, Access access) {
        items[item][{array.parameter, cell.offset}] = b.variable_holding(b.read(memory, first_chunk, access));
      });
    }
    for (std::uint32_t i = 0; i < items.size(); ++i) {
      const Expr chunk = first_chunk + (i / shape_.width * threads_);
      run_held(items[i], head + (chunk * shape_.width) + (i % shape_.width));
    }
    for (const ItemArray& array : shape_.arrays) {
      if (!array.written) continue;
      const Expr memory = tiles_of(array, head);
      if (array.staged) {
        store_staged(array, items, memory, group, thread);
        continue;
      }
      for_each_cell(array, [&](std::size_t item, const Cell& cell, Access access) {
        b.write(memory, first_chunk, access, b.load(items[item].at({array.parameter, cell.offset})));
      });
    }
  }

  Expr tiles_of(const ItemArray& array, Expr head) {
    const Expr address = b.argument(Input::address, array.parameter) + (convert(head, Type::u64) * array.item_bytes);
    return b.add({.code = Code::buffer,
                  .operands = {address},
                  .value = array.parameter,
                  .access = {.offset = variant_.bindings[array.parameter].residue, .size = wide_access_bytes}});
  }

  /// Calls `visit(item, cell, access)` on all that the thread holds. The access is relative to its first chunk.
  template <class Visit>
  void for_each_cell(const ItemArray& array, const Visit& visit) const {
    const std::uint32_t chunk_bytes = shape_.width * array.item_bytes;
    for (std::uint32_t item = 0; item < shape_.chunks * shape_.width; ++item) {
      const std::uint64_t start =
          (item / shape_.width * threads_ * chunk_bytes) + (item % shape_.width * array.item_bytes);
      for (const Cell& cell : array.cells) visit(item, cell, Access{start + cell.offset, chunk_bytes, cell.size});
    }
  }

  void run_held(const Held& held, Expr item) {
    held_ = &held;
    if (contains(in, root_block, [](const Node& node) { return node.code == Code::return_; })) {
      b.inside(b.add_loop(), 0, [&] {
        run_body(item);
        b.jump(Code::break_);
      });
    } else {
      run_body(item);
    }
    held_ = nullptr;
  }

  /// A chunk of several wide accesses would have neighbouring threads write far apart. So the tile is put together
  /// in group memory, and then written in order.
  void store_staged(const ItemArray& array, const std::vector<Held>& items, Expr memory, Expr group, Expr thread) {
    const std::uint32_t chunk_words = shape_.width * array.item_bytes / 4;
    const std::uint32_t thread_words = chunk_words * shape_.chunks;
    const Expr tile =
        b.add({.code = Code::shared_array, .value = std::uint64_t{threads_} * thread_words, .access = {.size = 4}});
    const Access word{.stride = 4, .size = 4};
    for (std::uint32_t chunk = 0; chunk < shape_.chunks; ++chunk) {
      std::vector<Piece> pieces;
      for (std::uint32_t i = 0; i < shape_.width; ++i) {
        for (const Cell& cell : array.cells) {
          const Expr value = b.load(items[(chunk * shape_.width) + i].at({array.parameter, cell.offset}));
          pieces.push_back({(i * array.item_bytes) + cell.offset, cell.size, value});
        }
      }
      const std::vector<Expr> words = pack_words(b, pieces, std::size_t{4} * chunk_words);
      for (std::uint32_t i = 0; i < chunk_words; ++i) {
        b.write(tile, ((thread + (chunk * threads_)) * chunk_words) + i, word, words[i]);
      }
    }
    b.barrier();
    const std::uint32_t rounds = thread_words / 4;
    const Expr first = (convert(group, Type::u64) * (threads_ * rounds)) + convert(thread, Type::u64);
    for (std::uint32_t i = 0; i < thread_words; ++i) {
      const std::uint32_t from_first = (i / 4 * threads_ * 4) + (i % 4);
      b.write(memory, first, {std::uint64_t{4} * from_first, wide_access_bytes, 4},
              b.read(tile, (thread * 4) + from_first, word));
    }
  }

  Id rewrite(Id /*id*/, const Node& node) override {
    if (node.code == Code::builtin) return node.builtin == Builtin::item_id ? item_ : b.argument(Input::items);
    if (held_ == nullptr) return copy(node);
    if (node.code == Code::return_) return b.add({.code = Code::break_});
    if (!is_item_access(in, node)) return copy(node);
    const Expr variable = held_->at({in.operand(node, memory_operand).value, node.access.offset});
    const Expr guard = operand(node, guard_operand);
    if (node.code == Code::read) return select(guard, b.load(variable), 0);
    b.store(variable, select(guard, operand(node, value_operand), b.load(variable)));
    return 0;
  }

  const Variant& variant_;
  ItemShape shape_;
  std::uint32_t threads_;
  Expr item_;
  const Held* held_ = nullptr;
};

}  // namespace

Module map_items(const Module& module, const Variant& variant, const Target& target) {
  return MapItems(module, variant, target).run();
}

}  // namespace weft::ir
