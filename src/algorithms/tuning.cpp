#include "algorithms/tuning.hpp"

#include <algorithm>

namespace weft::algorithms {
namespace {

bool is_nvidia(const DeviceInfo& device) { return device.vendor == "NVIDIA" && device.features.subgroups; }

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

ReduceTuning tune_reduce(const AnySlice& input) {
  const DeviceInfo& device = input.device().info();
  if (device.kind == DeviceKind::host) return {.tile = cpu_shape(device, 2), .max_groups = device.compute_units * 64};
  const std::uint32_t width = row_width({input});
  return {.tile = {std::min(256U, device.limits.threads), width == 1 ? 8U : 4U, width},
          .max_groups = device.compute_units != 0 ? device.compute_units * 32 : 1024};
}

ScanTuning tune_scan(const AnySlice& input, const AnySlice& output) {
  const DeviceInfo& device = input.device().info();
  const std::uint32_t width = row_width({input, output});
  const bool wide_cells = device.features.int64_atomics;
  if (device.kind == DeviceKind::host) return {cpu_shape(device, 4), {.patience = 256, .wide_cells = wide_cells}};
  if (is_nvidia(device)) {
    return {shape_for(device, 256, 48, width, output.type()),
            {.depth = 2, .patience = 4096, .tickets = false, .wide_cells = wide_cells}};
  }
  const bool is_gpu = device.kind < DeviceKind::host;
  return {shape_for(device, 256, 16, width, output.type()),
          {.depth = 2, .patience = is_gpu ? 64U : 4U, .wide_cells = wide_cells}};
}

}  // namespace weft::algorithms
