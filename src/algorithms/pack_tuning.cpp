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

/// Gives up rounds, rows and then threads, until the tile fits in group memory.
PackTuning fitted(const Packing& packing, PackTuning tuning) {
  const DeviceInfo& device = packing.input.device().info();
  TileShape& tile = tuning.tile;
  tile.threads = std::min(tile.threads, device.limits.threads);
  while (shared_bytes(packing, tuning) > device.limits.shared_bytes) {
    std::uint32_t& rows = tuning.staged_rows != 0 ? tuning.staged_rows : tile.rows;
    std::uint32_t& cut = tile.rounds > 1 ? tile.rounds : rows > 1 ? rows : tile.width > 1 ? tile.width : tile.threads;
    if (&cut == &tile.threads && tile.threads <= device.subgroup_size) break;
    cut /= 2;
  }
  return tuning;
}

PackTuning nvidia_tuning(const Packing& packing, LookBackTuning look_back) {
  // Keys that are read again take no registers while the tile waits, which leaves those to the values.
  const bool by_index = packing.op || packing.element().size() > largest_staged_element;
  const bool is_light = !packing.op && packing.element().is_scalar();
  const auto bytes = static_cast<std::uint32_t>(slot_bytes(packing, by_index));
  const std::uint32_t row_bytes = packing.op ? 112 : (is_light ? 64 : 32);
  const std::uint32_t width = std::bit_floor(std::clamp(row_bytes / bytes, 1U, is_light || bytes < 4 ? 16U : 8U));
  const auto words = [](Type type) { return static_cast<std::uint32_t>((type.size() + 3) / 4); };
  // The ones that run-length encoding adds up take none at all.
  const bool holds_values = packing.op && packing.input.streams().size() > 1;
  const std::uint32_t items =
      holds_values ? std::min(64 / words(packing.totals.type()), 32U) : (is_light ? 64 : 48) / words(packing.element());
  if (!packing.op || packing.totals.type().is_integer()) look_back.depth = 1;
  const std::uint32_t units = std::max(packing.input.device().info().compute_units, 16U);
  return {{256, std::max(items / width, 1U), width}, look_back, 1, by_index, 4 * units};
}

}  // namespace

std::size_t shared_bytes(const Packing& packing, const PackTuning& tuning) {
  // Subgroups share their totals twice over, and the look-back has a few cells.
  const std::size_t totals = (2 * tuning.tile.threads / packing.input.device().info().subgroup_size) + 8;
  return (slot_bytes(packing, tuning.by_index) * tuning.tile.threads * tuning.slots_a_thread()) +
         (totals * packing.progress().size()) + 128;
}

PackTuning tune_pack(const Packing& packing) {
  const DeviceInfo& device = packing.input.device().info();
  const LookBackTuning look_back = tune_look_back(device);
  const bool by_index = packing.element().size() > largest_staged_element;
  const auto bytes = static_cast<std::uint32_t>(slot_bytes(packing, by_index));
  const AlgorithmPath path = algorithm_path(device);
  if (path == AlgorithmPath::cpu) {
    const std::uint32_t rounds = std::clamp((1U << 17) / bytes, 256U, 1U << 15) / (2 * device.subgroup_size);
    return fitted(packing, {{device.subgroup_size, 2, 1, rounds}, look_back, 0, by_index});
  }

  if (path == AlgorithmPath::tuned) return fitted(packing, nvidia_tuning(packing, look_back));
  return fitted(packing, {{256, 2, std::bit_floor(std::clamp(32 / bytes, 1U, 4U))}, look_back, 1, by_index});
}

}  // namespace weft::algorithms
