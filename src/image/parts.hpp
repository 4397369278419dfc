// The parts that image kernels are made of. They work only while a kernel is being traced.
#pragma once

#include <vector>

#include "weft/image.hpp"
#include "weft/kernel.hpp"
#include "weft/language.hpp"

namespace weft::image {

using Int = Val<std::int32_t>;
using Uint = Val<std::uint32_t>;
using Floats = std::vector<Val<float>>;

template <class Count>
Count divide_up(Count count, std::uint32_t by) {
  return (count + by - 1) / by;
}

/// The position in [0, size) that the Border `border` shows at `position`, however far outside that is.
Uint fold(const Int& position, const Uint& size, const Uint& border);

/// The same for a column of `channels` columns a pixel, which may be up to `halo` before the row and have wrapped.
Uint fold_column(const Uint& column, std::uint32_t halo, std::uint32_t channels, const Uint& width, const Uint& border);

/// Declares a parameter for Step::weights, and gives all the taps.
Floats symmetric_taps(std::uint32_t radius);

/// Multiplies the colour of whole pixels by their alpha.
Floats weigh_by_alpha(const Floats& pixels, std::uint32_t channels);
/// Undoes that. A pixel with no opacity becomes black.
Floats divide_by_alpha(const Floats& pixels, std::uint32_t channels);

/// What a kernel is built to assume of an image's memory.
struct Layout {
  /// For a kernel whose runs of samples start at multiples of `run`.
  static Layout of(const Image& image, std::uint32_t run);
  /// The argument for the pitch. The kernel multiplies it back, which shows the compiler that rows are aligned.
  std::uint32_t pitch_argument(const Image& image) const { return static_cast<std::uint32_t>(image.pitch() / unit); }
  /// For the cache of kernels.
  std::uint64_t key() const { return (std::uint64_t{unit} << 8) | type; }

  Type::Kind type;
  std::uint32_t unit;  ///< Divides both the pitch and the run.
};

/// An image in a kernel. Making one declares two parameters: the samples, and `Layout::pitch_argument`.
class Rows {
 public:
  Rows(const Layout& layout, bool writable);

  /// Columns count samples, not pixels. Nothing is checked.
  Uint index(const Uint& row, const Uint& column) const { return (row * pitch_) + column; }
  Value load(const Uint& index) const { return samples_.element(untyped(index)).load(); }

  /// Rounds the values to samples and stores those that lie before the column `end`.
  /// `in_range` promises that none needs saturating.
  void store_run(const Uint& row, const Uint& column, const Uint& end, const Floats& values, bool in_range) const;

 private:
  Type type_;
  Place samples_;
  Uint pitch_;
};

inline Val<float> to_float(Value sample) { return Val<float>(trace::convert(sample, Type::f32)); }

}  // namespace weft::image
