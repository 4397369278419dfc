// What is fused, the shapes that won bench/sweep_images.cpp on an H200 or an H100, and how they shrink to fit a device.
// Those for colour at radius 16, and for colour floats at 32, are taken from their neighbours.
#include <algorithm>

#include "image/kernels/kernels.hpp"

namespace weft::image {
namespace {

struct Winner {
  std::uint32_t radius;  ///< The largest that it serves.
  RibbonTuning grey_floats;
  RibbonTuning colour_floats;  ///< The best on 3 channels of those that also suit 4 with alpha.
  RibbonTuning narrow;         ///< Timed on 3 channels of 8 bits.
};

// For one separable filter. A thread keeps 2 * radius * columns sums in registers, so the largest radii get fewer
// columns.
// clang-format off
constexpr Winner winners[] = {
    // {{threads, columns, run, rows, ahead}, rows, alignment}
    { 2, {{128, 2, 4, 8, 1},  12,  8}, {{128, 4, 4, 8, 1},  28, 32}, {{128, 4, 16, 4, 2},  88, 32}},
    { 4, {{128, 2, 4, 8, 1},  28,  8}, {{128, 4, 4, 8, 1},  28, 32}, {{128, 4, 16, 4, 2},  88, 32}},
    { 8, {{256, 2, 4, 8, 1}, 120,  8}, {{128, 4, 8, 4, 2}, 176,  8}, {{128, 4, 16, 8, 1}, 176, 16}},
    {16, {{128, 2, 4, 8, 1}, 176,  8}, {{128, 4, 8, 4, 1}, 176,  8}, {{128, 4, 16, 4, 1}, 176, 32}},
    {32, {{256, 2, 8, 8, 1}, 176, 32}, {{256, 2, 8, 8, 1}, 176, 32}, {{256, 2, 16, 8, 1}, 272, 32}},
};
// clang-format on

// Limits for stages that are not streamed. Their weights must be few enough to pass as constants.
constexpr std::size_t max_stages = 3;
constexpr std::uint32_t max_block_radius = 4;
constexpr std::uint32_t max_block_rows = 12;  ///< Of margin, over all of them.
constexpr std::uint32_t max_block_taps = 50;
/// Of a streamed stage that others follow.
constexpr std::uint32_t max_leading_radius = 8;

std::uint32_t radius_of(const Stage& stage) {
  std::uint32_t radius = 0;
  for (const Node* node : stage.filters) {
    const Filter& filter = *node->filter;
    radius = std::max({radius, filter.crops() ? filter.x.size / 2 : filter.x.radius(),
                       filter.crops() ? filter.y.size / 2 : filter.y.radius()});
  }
  return radius;
}

/// That each sample costs in the stages that are not streamed.
std::uint32_t block_taps(const Pass& pass) {
  std::uint32_t taps = 0;
  for (std::size_t stage = pass.is_streamed(0) ? 1 : 0; stage < pass.stages.size(); ++stage) {
    for (const Node* node : pass.stages[stage].filters) {
      const Filter& filter = *node->filter;
      taps += filter.form == Filter::separable ? filter.x.size + filter.y.size : filter.x.size * filter.y.size;
    }
  }
  return taps;
}

bool has_custom_filter(const Pass& pass) {
  return std::ranges::any_of(pass.nodes, [](const Node* node) { return node->filter && node->function; });
}

bool simple_pass_pays(const DeviceInfo& device, const Pass& pass) {
  const std::uint32_t radius = radius_of(pass.stages[0]);
  const bool whole_pixels = pass.needs_whole_pixels();
  if (device.kind == DeviceKind::host) return radius <= (whole_pixels ? 48 : 128);  // Or compiling is too slow.
  if (radius <= 16) return true;
  // Threads then have two columns, and at most half of a tile may be margin.
  const bool splits_pixels = whole_pixels && pass.shape().channels > 2;
  return radius <= 32 && !splits_pixels && ribbon_margin(pass).columns() <= std::min(256U, device.limits.threads);
}

RibbonTuning simple_tuning(const Job& job) {
  const std::uint32_t radius = radius_of(job.pass.stages[0]);
  const Winner& winner = *std::ranges::find_if(winners, [&](const Winner& row) { return radius <= row.radius; });
  const std::size_t widest =
      std::max(job.inputs[job.pass.first_images()[0]].type().size(), job.outputs[0].type().size());
  if (widest == 4) return job.pass.shape().channels == 1 ? winner.grey_floats : winner.colour_floats;
  RibbonTuning tuning = winner.narrow;
  tuning.tile.run /= static_cast<std::uint32_t>(widest);
  return tuning;
}

RibbonTuning block_tuning(const Pass& pass) {
  // A custom function is unrolled for every result in a tile.
  if (has_custom_filter(pass)) return {{128, 4, 4, block_taps(pass) > 25 ? 1U : 4U, 1}, 60, 8};
  const std::uint32_t margin = ribbon_margin(pass).rows();
  const bool is_narrow = pass.stages.size() > 1 && pass.shape().channels == 1;
  if (is_narrow) return {{32, 4, 4, 8, 1}, margin <= 4 ? 12U : 40U, 8};
  return {{128, 4, 4, 4, 1}, margin <= 4 ? 12U : 56U, 8};
}

/// Narrow samples in rows that are not aligned would be stored one at a time, with each thread in another sector.
void align_rows(RibbonTuning& tuning, const Job& job) {
  const auto starts_aligned = [](const Image& image) { return image.samples().byte_offset() % 16 == 0; };
  const auto is_awkward = [&](const Image& image) {
    return image.type().size() < 4 && (!starts_aligned(image) || image.pitch() % tuning.tile.run != 0);
  };
  if (!is_simple(job.pass) || std::ranges::none_of(job.outputs, is_awkward)) return;
  const std::uint32_t unit = job.pass.needs_whole_pixels() ? job.pass.shape().channels : 1;
  tuning.shifted = job.outputs.size() == 1 && starts_aligned(job.outputs[0]) && job.outputs[0].pitch() % unit == 0;
  if (tuning.shifted) {
    tuning.alignment = tuning.tile.run;
    // The driver waits for narrow samples at the end of each round, so only one tile of them can be on its way.
    tuning.tile.rows *= std::exchange(tuning.tile.ahead, 1);
  } else {
    tuning.tile.run = 4;
  }
}

void shrink_to_fit(RibbonTuning& tuning, const Job& job, const Limits& limits) {
  TileShape& tile = tuning.tile;
  while (tile.threads > limits.threads) tile.threads /= 2;
  while (sizeof(float) * tile_floats(job.pass, tuning) > limits.shared_bytes) {
    if (!is_simple(job.pass) && tile.threads > 64) {
      tile.threads /= 2;
    } else if (tile.rows * tile.columns > 4) {
      tile.rows /= 2;
      tile.run = std::min(tile.run, tile.rows * tile.columns);
    } else {
      return;
    }
  }
}

/// A ribbon is one group's serial work, so a small image gets short ones, to keep the whole device busy. Each reads its
/// margin again, so it is shorter than that only while some units would be idle.
void shorten_to_fill(RibbonTuning& tuning, const DeviceInfo& device, const Pass& pass) {
  const std::size_t units = device.compute_units != 0 ? device.compute_units : 32;
  const auto rows_a_unit = static_cast<std::uint32_t>(pass.shape().samples() / tuning.tile.span() / units);
  const std::uint32_t least = std::min(ribbon_margin(pass).rows(), 2 * rows_a_unit) + 1;
  tuning.rows = std::min(tuning.rows, std::max(rows_a_unit / 4, least));
}

}  // namespace

bool pays_to_fuse(const DeviceInfo& device, const Pass& pass) {
  if (is_simple(pass)) return simple_pass_pays(device, pass);
  if (pass.stages.size() == 1 && pass.stages[0].filters.size() == 1 && has_custom_filter(pass)) return true;
  for (std::size_t stage = 0; stage < pass.stages.size(); ++stage) {
    if (radius_of(pass.stages[stage]) > (pass.is_streamed(stage) ? max_leading_radius : max_block_radius)) return false;
  }
  return pass.stages.size() <= max_stages && block_taps(pass) <= max_block_taps &&
         pass.margin(pass.is_streamed(0) ? 1 : 0, 1, 1).rows() <= max_block_rows;
}

RibbonTuning ribbon_tuning(const DeviceInfo& device, const Job& job) {
  RibbonTuning tuning = is_simple(job.pass) ? simple_tuning(job) : block_tuning(job.pass);
  align_rows(tuning, job);
  shrink_to_fit(tuning, job, device.limits);
  shorten_to_fill(tuning, device, job.pass);
  return tuning;
}

BandTuning band_tuning(const DeviceInfo& device, const Pass& pass) {
  const std::uint32_t samples = pass.needs_whole_pixels() ? pass.shape().channels : 1;
  // A batch's sums share the vector registers with the weights.
  const std::uint32_t sums = radius_of(pass.stages[0]) <= 4 && device.subgroup_size >= 16 ? 12 : 8;
  const std::uint32_t batch = samples > 1 ? 16 / samples : sums;
  const std::uint32_t block = has_custom_filter(pass) ? 1 : 4 / samples;
  // Four batches a group: enough that its next batch finds most of its rows in the cache, and few for small images.
  return {{.columns = is_simple(pass) ? 2048 : 2048 / samples, .batch = batch, .block = block}, 4 * batch};
}

DenseTuning dense_tuning(const DeviceInfo& device) {
  if (device.kind == DeviceKind::host) return {.across = 128, .down = 1, .columns = 1, .rows = 16, .rows_at_once = 2};
  // Threads 4 or 12 floats apart read group memory without conflicts.
  return {
      .across = 8, .down = 16, .columns = device.limits.shared_bytes < 49152 ? 4U : 12U, .rows = 2, .rows_at_once = 6};
}

}  // namespace weft::image
