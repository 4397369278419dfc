// The ways to run a pass, and how each is tuned. No image is empty, and none that is written overlaps another.
#pragma once

#include "image/fusion.hpp"

namespace weft::image {

template <class Count>
Count divide_up(Count count, std::uint32_t by) {
  return (count + by - 1) / by;
}

/// A pass with an image for each of its `images` and `outputs`.
struct Job {
  const Pass& pass;
  std::vector<Image> inputs = {};
  std::vector<Image> outputs = {};
};

/// Whether the device has a fused kernel for these stages that beats running them apart. It always has for one custom
/// filter.
bool pays_to_fuse(const DeviceInfo& device, const Pass& pass);

/// For a pass with no stages.
void map_points(const Job& job);

/// What a GPU's group works on at once. All but `ahead` are powers of two.
struct TileShape {
  std::uint32_t threads;  ///< At least 32.
  std::uint32_t columns;  ///< Of samples, that a thread reads: whole pixels if need be, and 4 unless `is_simple`.
  std::uint32_t run;      ///< Of samples, that a thread filters across: 4 to 32, and 4 unless `is_simple`.
  std::uint32_t rows;     ///< At least run / columns.
  std::uint32_t ahead;    ///< How many tiles are being fetched at once, into registers.

  /// The samples in one row, margins included.
  std::uint32_t span() const { return threads * columns; }
  /// That one turn of the kernel's loop covers.
  std::uint32_t round_rows() const { return ahead * rows; }
};

/// How `filter_in_ribbons` divides its work. Only the rows are not compiled in.
struct RibbonTuning {
  TileShape tile;
  std::uint32_t rows;       ///< The least that a ribbon writes. It grows to use whole rounds.
  std::uint32_t alignment;  ///< Ribbons start at multiples of this many samples, which are whole runs.
  /// Each row of results starts up to `alignment` samples early, at a multiple of that in memory. It needs a simple
  /// pass with one output.
  bool shifted = false;

  /// The samples that this adds to the margin on the left.
  std::uint32_t slack() const { return shifted ? alignment : 0; }
  /// Of a tile. It is padded so that threads with long runs in neighbouring rows meet different banks.
  std::uint32_t pitch() const { return tile.span() + slack() + (tile.run > 4 ? 4 : 0); }
};

/// Whether the pass has only a streamed stage.
inline bool is_simple(const Pass& pass) { return pass.stages.size() == 1 && pass.is_streamed(0); }
/// In samples, rounded up to keep accesses aligned.
inline Reach ribbon_margin(const Pass& pass, std::size_t first_stage = 0) {
  return pass.margin(first_stage, pass.shape().channels, 4);
}
/// The group memory that holds the fields.
std::uint32_t tile_floats(const Pass& pass, const RibbonTuning& tuning);
RibbonTuning ribbon_tuning(const DeviceInfo& device, const Job& job);
void filter_in_ribbons(const Job& job, const RibbonTuning& tuning);

/// What a CPU's group works on at a time.
struct BandShape {
  std::uint32_t columns;  ///< A multiple of any subgroup size.
  std::uint32_t batch;    ///< Of the result's rows.
  std::uint32_t block;    ///< Of rows that a stage makes together.
};

struct BandTuning {
  BandShape band;
  std::uint32_t rows;  ///< That a group writes.
};

BandTuning band_tuning(const DeviceInfo& device, const Pass& pass);
void filter_in_bands(const Job& job, const BandTuning& tuning);

/// A separable filter of any size. One along x and y goes by way of a float image.
void filter_in_columns(const Filter& filter, const Image& source, const Image& destination);

struct DenseTuning {
  std::uint32_t across, down;   ///< Threads, of which there are a multiple of 32 in all.
  std::uint32_t columns, rows;  ///< Of pixels, that a thread makes.
  std::uint32_t rows_at_once;   ///< That a thread fetches from. It divides 16 more than the rows of a group.
};

DenseTuning dense_tuning(const DeviceInfo& device);
/// A dense filter of any size.
void filter_in_tiles(const Filter& filter, const Image& source, const Image& destination, const DenseTuning& tuning);

}  // namespace weft::image
