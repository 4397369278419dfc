// The ways to run a step. The images have one shape, are not empty, and do not overlap.
#pragma once

#include <optional>

#include "image/step.hpp"

namespace weft::image {

/// The samples to each side of a strip that it reads, rounded up to keep accesses aligned.
inline std::uint32_t halo_samples(std::uint32_t radius, std::uint32_t channels) {
  return (radius * channels + 3) / 4 * 4;
}

/// What a group works on at once. All but `ahead` are powers of two.
struct TileShape {
  std::uint32_t threads;  ///< At least 32.
  std::uint32_t columns;  ///< Of samples, that a thread filters downwards: up to 4, and whole pixels with alpha.
  std::uint32_t run;      ///< Of samples, that a thread filters across: 4 to 32.
  std::uint32_t rows;     ///< At least run / columns.
  std::uint32_t ahead;    ///< How many tiles are being fetched at once, into registers.

  /// The samples in one row, halo included.
  std::uint32_t span() const { return threads * columns; }
  /// Padded so that threads with long runs in neighbouring rows meet different banks.
  std::uint32_t pitch() const { return span() + (run > 4 ? 4 : 0); }
  std::uint32_t shared_floats() const { return rows * pitch(); }
  /// That one turn of the kernel's loop covers.
  std::uint32_t round_rows() const { return ahead * rows; }
};

/// How `filter_in_strips` divides its work. Only the tile is compiled in.
struct StripTuning {
  TileShape tile;
  std::uint32_t rows;       ///< The least that a strip writes. It grows to use whole rounds.
  std::uint32_t alignment;  ///< Strips start at multiples of this many samples, which are whole runs.
};

/// Nothing if the radius is too large for one pass to pay.
std::optional<StripTuning> strip_tuning(const DeviceInfo& device, Type type, const Shape& shape, std::uint32_t radius);

/// One pass, unrolled for the radius.
void filter_in_strips(const Step& step, const Image& source, const Image& destination, const StripTuning& tuning);

/// What a CPU's group works on at a time.
struct BandShape {
  std::uint32_t columns;  ///< A multiple of any subgroup size.
  std::uint32_t batch;    ///< Of rows that are filtered downwards together.
};

struct BandTuning {
  BandShape band;
  std::uint32_t rows;  ///< That a group writes.
};

/// Nothing unless the device is a CPU and the radius is small enough to unroll.
std::optional<BandTuning> band_tuning(const DeviceInfo& device, const Shape& shape, std::uint32_t radius);

/// One pass, for a CPU.
void filter_in_bands(const Step& step, const Image& source, const Image& destination, const BandTuning& tuning);

/// For any radius, by way of a float image.
void filter_in_two_passes(const Step& step, const Image& source, const Image& destination);

}  // namespace weft::image
