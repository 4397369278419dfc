// The shapes that won bench/sweep_blur.cpp on an H200, and how they shrink to fit a device.
// Those for colour at radius 16, and for colour floats at 32, are taken from their neighbours.
#include <algorithm>

#include "image/separable.hpp"

namespace weft::image {
namespace {

struct Winner {
  std::uint32_t radius;  ///< The largest that it serves.
  StripTuning grey_floats;
  StripTuning colour_floats;  ///< The best on 3 channels of those that also suit 4 with alpha.
  StripTuning narrow;         ///< Timed on 3 channels of 8 bits.
};

// A thread keeps 2 * radius * columns sums in registers, so the largest radii get fewer columns.
// clang-format off
constexpr Winner winners[] = {
    // {{threads, columns, run, rows, ahead}, rows, alignment}
    { 4, {{128, 2, 4, 8, 1},  28,  8}, {{128, 4, 4, 8, 1},  28, 32}, {{128, 4, 16, 4, 2},  88, 32}},
    { 8, {{256, 2, 4, 8, 1}, 120,  8}, {{128, 4, 8, 4, 2}, 176,  8}, {{128, 4, 16, 4, 2}, 176, 32}},
    {16, {{128, 2, 4, 8, 1}, 176,  8}, {{128, 4, 8, 4, 1}, 176,  8}, {{128, 4, 16, 4, 1}, 176, 32}},
    {32, {{256, 2, 8, 8, 1}, 176, 32}, {{256, 2, 8, 8, 1}, 176, 32}, {{256, 2, 16, 8, 1}, 272, 32}},
};
// clang-format on

void shrink_to_fit(TileShape& tile, const Limits& limits) {
  while (tile.threads > limits.threads) tile.threads /= 2;
  while (tile.shared_floats() * sizeof(float) > limits.shared_bytes) {
    tile.rows /= 2;
    tile.run = std::min(tile.run, tile.rows * tile.columns);
  }
}

/// A strip is one group's serial work, so a small image gets short ones, to keep the whole device busy.
void shorten_to_fill(StripTuning& tuning, const DeviceInfo& device, const Shape& shape, std::uint32_t radius) {
  const std::size_t wanted_groups = 4 * std::size_t{device.compute_units != 0 ? device.compute_units : 32};
  const auto rows = static_cast<std::uint32_t>(shape.samples() / tuning.tile.span() / wanted_groups);
  tuning.rows = std::min(tuning.rows, std::max(rows, (2 * radius) + 1));
}

}  // namespace

std::optional<StripTuning> strip_tuning(const DeviceInfo& device, Type type, const Shape& shape, std::uint32_t radius) {
  const auto* winner = std::ranges::find_if(winners, [&](const Winner& row) { return radius <= row.radius; });
  if (winner == std::end(winners)) return std::nullopt;
  const StripTuning& for_floats = shape.channels == 1 ? winner->grey_floats : winner->colour_floats;
  StripTuning tuning = type == Type::f32 ? for_floats : winner->narrow;
  shrink_to_fit(tuning.tile, device.limits);
  const bool splits_pixels = shape.alpha && tuning.tile.columns < shape.channels;
  const bool mostly_halo = 4 * halo_samples(radius, shape.channels) > tuning.tile.span();
  if (splits_pixels || mostly_halo) return std::nullopt;
  shorten_to_fill(tuning, device, shape, radius);
  return tuning;
}

std::optional<BandTuning> band_tuning(const DeviceInfo& device, const Shape& shape, std::uint32_t radius) {
  const std::uint32_t max_radius = shape.alpha ? 48 : 128;  // Past these, compiling is too slow.
  if (device.kind != DeviceKind::host || radius > max_radius) return std::nullopt;
  // A batch's sums share the vector registers with the weights.
  const std::uint32_t sums = radius <= 4 && device.subgroup_size >= 16 ? 12 : 8;
  const std::uint32_t batch = shape.alpha ? 16 / shape.channels : sums;
  // Four batches a group: enough that its next batch finds most of its rows in the cache, and few for small images.
  return BandTuning{{.columns = 2048, .batch = batch}, 4 * batch};
}

}  // namespace weft::image
