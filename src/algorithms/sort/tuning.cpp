#include "algorithms/sort/tuning.hpp"

#include <algorithm>
#include <bit>

#include "ir/hash.hpp"
#include "weft/algorithms/path.hpp"

namespace weft::sorting {
namespace {

/// Of group memory, for the few cells that scans and signals take.
constexpr std::uint32_t spare_bytes = 512;

bool is_gpu(const DeviceInfo& device) { return device.kind < DeviceKind::host; }
bool is_nvidia(const DeviceInfo& device) { return algorithm_path(device) == AlgorithmPath::tuned; }

/// Up to this capacity, launches cost as much as the work in them. A count is mostly well below the capacity.
std::size_t launch_bound(const Load& load) { return load.is_counted ? 1 << 24 : 1 << 22; }

/// The greatest odd number up to `rows`. It spreads the threads' blocks over the banks of group memory.
std::uint32_t odd(std::uint32_t rows) { return (rows - 1) | 1; }

MergeTuning tune_merge(const DeviceInfo& device, const Load& load) {
  const std::uint32_t fitting = device.limits.shared_bytes / (4 * entry_words(load.compared));
  const std::uint32_t threads =
      std::min({is_gpu(device) ? 512U : 64U, device.limits.threads, std::bit_floor(fitting / 3)});
  MergeTuning merge{.block = {threads, odd(std::min(fitting / threads, is_gpu(device) ? 9U : 5U))},
                    .is_serial = device.kind == DeviceKind::host,
                    .searching_up_to = is_gpu(device) ? 1U << 18 : 0};
  // A few long blocks would leave most of the device idle for longer than another merge takes.
  if (is_nvidia(device) && load.capacity <= 1 << 16 && !load.is_counted)
    merge.searching_block = {std::min(threads, 256U), std::min(merge.block.rows, 5U)};
  return merge;
}

PassTuning tune_pass(const DeviceInfo& device, const Load& load) {
  PassTuning pass;
  if (load.capacity <= launch_bound(load)) {
    pass.in_bands = true;
    pass.guarded = load.is_counted || load.capacity <= 1 << 20;
    pass.spans = 256;
    pass.max_groups = 2048;
  }
  if (device.kind == DeviceKind::host) {
    pass.ranking = Ranking::serial;
    pass.tile = {1, 1 << 16};
    return pass;
  }

  // Each subgroup has a counter for each digit, so narrow subgroups make for small groups and short digits.
  const auto counter_bytes = [&] { return 4 * pass.radix() * ((pass.tile.threads / device.subgroup_size) + 1); };
  for (;; --pass.digit_bits) {
    pass.tile.threads = std::max(pass.radix(), device.subgroup_size);
    if (pass.tile.threads <= device.limits.threads && counter_bytes() <= device.limits.shared_bytes * 2 / 5) break;
  }
  std::uint32_t rows = is_gpu(device) || load.element.size() < 4 ? 12 : 4;
  if (is_nvidia(device)) {
    pass.ranking = Ranking::atomics;
    pass.watches_ties = load.bare_floats && load.value == Type::none && !pass.guarded;
    pass.counts_first = pass.in_bands || pass.watches_ties || load.is_keys_alone() || load.element.size() > 4;
    rows = pass.in_bands ? 16 : 32;
    // No more than fit the device at once, since a count may leave most of them idle.
    if (pass.in_bands && load.is_counted) pass.max_groups = 4 * std::max(device.compute_units, 16U);
  }
  const bool keeps_sources = !load.is_keys_alone() && !pass.watches_ties;
  const std::uint32_t item_bytes = (4 * staged_words(load.element, load.value)) + (keeps_sources ? 2 : 0);
  const std::uint32_t fitting =
      (device.limits.shared_bytes - counter_bytes() - spare_bytes) / (pass.tile.threads * item_bytes);
  // The count reads four rows at a time.
  pass.tile.rows = std::min(rows, fitting < 4 ? fitting : fitting / 4 * 4);
  return pass;
}

PieceTuning tune_pieces(const DeviceInfo& device, const Load& load) {
  if (std::max(load.element.size(), load.value.size()) > 16) return {};
  if (device.kind == DeviceKind::host) {
    const std::size_t room = device.limits.shared_bytes - (8 << longest_serial_digit) - spare_bytes;
    const std::size_t item_bytes = load.element.size() + (load.value == Type::none ? 0 : load.value.size());
    const auto longest = static_cast<std::uint32_t>(room / item_bytes);
    return {.from = 1 << 20, .whole_up_to = std::min(longest, 1U << 16), .shape = {1, longest}, .window = 1 << 13};
  }
  const std::uint32_t entry_bytes = load.is_keys_alone() && load.element.size() == 4 ? 4 : 8;
  const std::uint32_t gpu_threads = is_nvidia(device) && entry_bytes == 8 && load.compared != Type::u64 ? 256 : 512;
  const std::uint32_t threads = std::min(is_gpu(device) ? gpu_threads : 64U, device.limits.threads);
  const std::uint32_t fitting = (device.limits.shared_bytes - (2 * spare_bytes)) / (threads * entry_bytes);
  const GroupShape shape{threads, odd(std::min(fitting, is_gpu(device) ? 4864 / threads : 5U))};
  const bool is_wide = load.compared == Type::u64;
  return {.from = is_wide ? 1 << 20 : launch_bound(load) + (load.is_counted ? 1 : 0),
          .shape = shape,
          .window = shape.size() * 11 / 12,
          .bins = is_wide ? shape.rows : (shape.rows / 2) | 1,
          .counts_first = !is_wide,
          .narrow_entries = is_gpu(device)};
}

}  // namespace

std::uint64_t PassTuning::key() const {
  return ir::Hash::Fold()(
      ir::Hasher().add(tile.key(), digit_bits, ranking == Ranking::serial, spans, in_bands).finish());
}

std::uint32_t staged_words(Type element, Type value) {
  const auto words = [](Type type) { return is_staged(type) && type.size() > 4 ? 2U : 1U; };
  return std::max(words(element), words(value));
}

Tuning tune(const DeviceInfo& device, const Load& load) {
  const MergeTuning merge = tune_merge(device, load);
  return {.merge = merge,
          .radix_from = std::max<std::size_t>(merge.block.size(), merge.searching_up_to) + 1,
          .pass = tune_pass(device, load),
          .pieces = tune_pieces(device, load)};
}

}  // namespace weft::sorting
