// The shapes that packings run in. `weft-sweep-algorithms` finds these numbers.
#include <algorithm>
#include <bit>

#include "algorithms/pack.hpp"
#include "weft/algorithms/path.hpp"

namespace weft::algorithms {
namespace {

constexpr std::size_t largest_staged_element = 32;

std::size_t slot_bytes(const Packing& packing, bool by_index) {
  std::size_t bytes = packing.op ? packing.totals.type().size() : 0;
  if (by_index) return bytes + sizeof(std::uint16_t);
  for (const AnySlice& output : packing.outputs) bytes += output.type().size();
  return bytes;
}

/// Gives up slots, rows and then threads, until they fit in so much group memory.
PackTuning fitted(const Packing& packing, PackTuning tuning, std::size_t bytes) {
  const DeviceInfo& device = packing.input.device().info();
  TileShape& tile = tuning.tile;
  tile.threads = std::min(tile.threads, device.limits.threads);
  while (shared_bytes(packing, tuning) > std::min<std::size_t>(bytes, device.limits.shared_bytes)) {
    if (tuning.slots > tile.rows * tile.width) {
      tuning.slots -= std::max(tuning.slots / 16, 1U);
    } else if (tuning.slots > 1) {
      (tile.rows > 1 ? tile.rows : tile.width) /= 2;
    } else if (tile.threads > device.subgroup_size) {
      tile.threads /= 2;
    } else {
      break;
    }
    tuning.slots = std::max(tuning.slots, tile.rows * tile.width);
  }
  return tuning;
}

/// The items that a tile takes for each slot. Any more marks than that are only slower.
double items_a_slot(const Packing& packing) {
  if (!packing.rejected.empty()) return 1;
  return packing.rule == Packing::by_runs ? 4 : 1.5;
}

}  // namespace

std::size_t shared_bytes(const Packing& packing, const PackTuning& tuning) {
  // Subgroups share their totals twice over, and the look-back has a few cells.
  const std::size_t totals = (2 * tuning.tile.threads / packing.input.device().info().subgroup_size) + 8;
  return (slot_bytes(packing, tuning.by_index) * tuning.tile.threads * tuning.slots) +
         (totals * packing.progress().size()) + 128;
}

PackTuning tune_pack(const Packing& packing, const TileShape& round, std::size_t bytes, double items_a_slot) {
  const DeviceInfo& device = packing.input.device().info();
  const bool by_index = packing.element().size() > largest_staged_element;
  const auto slots = static_cast<std::uint32_t>(bytes / slot_bytes(packing, by_index) / round.threads);
  PackTuning tuning =
      fitted(packing, {round, tune_look_back(device), std::max(slots, round.rows * round.width), by_index}, bytes);
  TileShape& tile = tuning.tile;
  const std::uint32_t own = tile.rows * tile.width;
  // An index in a subgroup's part has 16 bits, and a small input must still make work for the whole device.
  const std::uint32_t wanted_tiles = device.kind == DeviceKind::host ? 1 : 8 * std::max(device.compute_units, 1U);
  tile.rounds = std::max(
      std::min({static_cast<std::uint32_t>(tuning.slots * items_a_slot) / own,
                (1U << 16) / (own * device.subgroup_size), tile.tiles_in(packing.input.capacity()) / wanted_tiles}),
      1U);
  return tuning;
}

PackTuning tune_pack(const Packing& packing) {
  const DeviceInfo& device = packing.input.device().info();
  if (device.kind == DeviceKind::host) return tune_pack(packing, {device.subgroup_size, 2, 1}, 1U << 17, 1);
  std::size_t item_bytes = 0;
  for (const AnySlice& stream : packing.input.streams()) item_bytes += stream.type().size();
  const auto items = static_cast<std::uint32_t>(64 / std::clamp<std::size_t>(item_bytes, 4, 32));
  if (algorithm_path(device) != AlgorithmPath::tuned)
    return tune_pack(packing, {256, 1, std::bit_floor(items / 2)}, 16 << 10, items_a_slot(packing));
  const std::uint32_t width = std::bit_floor(std::min(items, 8U));
  return tune_pack(packing, {256, items / width, width}, 48 << 10, items_a_slot(packing));
}

}  // namespace weft::algorithms
