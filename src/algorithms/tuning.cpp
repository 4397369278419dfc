#include "algorithms/tuning.hpp"

#include <algorithm>
#include <bit>

#include "weft/algorithms/path.hpp"

namespace weft {

AlgorithmPath algorithm_path(const DeviceInfo& device) {
  if (device.kind == DeviceKind::host) return AlgorithmPath::cpu;
  if (!device.features.subgroups) return AlgorithmPath::portable;
  return device.vendor == "NVIDIA" ? AlgorithmPath::tuned : AlgorithmPath::subgroups;
}

std::string_view to_string(AlgorithmPath path) {
  constexpr std::array<std::string_view, 4> names{"portable", "subgroups", "tuned", "cpu"};
  return names.at(static_cast<std::size_t>(path));
}

}  // namespace weft

namespace weft::algorithms {
namespace {

bool is_nvidia(const DeviceInfo& device) { return algorithm_path(device) == AlgorithmPath::tuned; }

/// As many rows as hold about `words` registers of items.
TileShape shape_for(const DeviceInfo& device, std::uint32_t threads, std::uint32_t words, std::uint32_t width,
                    Type held) {
  const auto item_words = static_cast<std::uint32_t>((held.size() + 3) / 4);
  return {std::min(threads, device.limits.threads), std::max(words / (item_words * width), 1U), width};
}

/// One vector wide, and 128 KiB of 32-bit items: long enough to hide the cost of a group, and well within a core's
/// cache.
TileShape cpu_shape(const DeviceInfo& device, std::uint32_t rows) {
  return {device.subgroup_size, rows, 1, (1U << 15) / (device.subgroup_size * rows)};
}

}  // namespace

HistogramTuning tune_histogram(const Source& input, std::uint32_t bins) {
  const DeviceInfo& device = input.device().info();
  const bool is_cpu = device.kind == DeviceKind::host;
  const std::uint32_t width = row_width(input.streams());
  HistogramTuning tuning{.tile = shape_for(device, 256, 4, width, input.type()), .max_groups = 256};
  if (is_cpu) tuning = {.tile = cpu_shape(device, 1), .max_groups = device.compute_units * 4};
  if (is_nvidia(device)) {
    const std::uint32_t wide_rows = input.type().is_float() || width == 2 ? 4 : 2;
    tuning = {.tile = {1024, width == 1 ? 8 : wide_rows, width}, .max_groups = std::max(device.compute_units, 16U) * 2};
  }
  constexpr std::uint32_t fast_words = 8192;
  const std::uint32_t words = std::bit_floor(device.limits.shared_bytes / 4);
  if (bins > words) {
    tuning.slots = std::min(words, fast_words) / 2;
  } else {
    tuning.slots = std::max(std::bit_ceil(bins), 256U);
    tuning.copies = std::clamp(std::min(words, fast_words) / tuning.slots, 1U, is_cpu ? 4U : 32U);
  }
  return tuning;
}

ReduceTuning tune_reduce(const Source& input, bool commutative) {
  const DeviceInfo& device = input.device().info();
  if (device.kind == DeviceKind::host) {
    return {.tile = cpu_shape(device, commutative ? 2 : 1), .max_groups = device.compute_units * 64};
  }
  const std::vector<AnySlice> streams = input.streams();
  const std::uint32_t width = row_width(streams);
  Type widest = input.type();
  for (const AnySlice& stream : streams) widest = std::ranges::max(widest, stream.type(), {}, &Type::size);
  // Many groups even out a long job. But each costs time, even if a count on the device leaves it nothing to do. A
  // shorter job's groups must all fit the device at once, or the last few would run alone.
  const std::size_t long_bytes = commutative ? 1U << 26 : 1U << 29;
  const bool is_long = input.capacity() * widest.size() > long_bytes;
  const std::uint32_t groups_a_unit = input.counted() != nullptr ? 4 : (is_long ? 32 : 8);
  const std::uint32_t max_groups = device.compute_units != 0 ? device.compute_units * groups_a_unit : 1024;
  if (device.kind == DeviceKind::software) return {shape_for(device, 256, 8, width, widest), max_groups};
  const std::uint32_t words = widest.size() > 8 ? 24 : 16;
  return {shape_for(device, 256, words * std::max(width / 4, 1U), width, widest), max_groups};
}

ScanTuning tune_scan(const Source& input, const AnySlice& output, bool commutative) {
  const DeviceInfo& device = input.device().info();
  LookBackTuning look_back = tune_look_back(device);
  // A search among floats cannot go on behind its window, so theirs stays long.
  if (is_nvidia(device) && output.type().is_integer()) look_back.depth = 1;
  if (device.kind == DeviceKind::host) return {cpu_shape(device, commutative ? 4 : 1), look_back};
  std::vector<AnySlice> slices = input.streams();
  slices.push_back(output);
  const bool is_light = commutative && output.type().is_integer() && output.type().size() == 4;
  return {shape_for(device, 256, is_nvidia(device) ? (is_light ? 64 : 48) : 16, row_width(slices), output.type()),
          look_back};
}

LookBackTuning tune_look_back(const DeviceInfo& device) {
  const bool wide_cells = device.features.int64_atomics;
  if (device.kind == DeviceKind::host) return {.patience = 256, .wide_cells = wide_cells};
  if (is_nvidia(device)) return {.depth = 2, .patience = 4096, .tickets = false, .wide_cells = wide_cells};
  return {.depth = 2, .patience = device.kind < DeviceKind::host ? 64U : 4U, .wide_cells = wide_cells};
}

TileShape tune_totals(const AnySlice& totals) {
  const Device owner = totals.device();
  const DeviceInfo& device = owner.info();
  if (device.kind == DeviceKind::host) return cpu_shape(device, 1);
  // One row, since each costs a scan across the subgroup where order matters.
  const TileShape tall =
      shape_for(device, is_nvidia(device) ? 1024 : 256, is_nvidia(device) ? 10 : 2, 1, totals.type());
  return {tall.threads, 1, tall.rows};
}

}  // namespace weft::algorithms
