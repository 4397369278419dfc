// Images on a device, and filters over them. docs/images.md is the manual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "weft/buffer.hpp"

namespace weft::image {

/// The largest width or height. An image, with the gaps between its rows, also spans fewer than 2^32 samples.
inline constexpr std::size_t max_side = std::size_t{1} << 28;
inline constexpr double max_sigma = 1000;

struct Shape {
  std::size_t width = 0;
  std::size_t height = 0;
  std::uint32_t channels = 1;  ///< 1 to 4. A pixel's samples lie side by side.
  bool alpha = false;          ///< The last of 2 or 4 channels is opacity, and colour is not multiplied by it.

  std::size_t row_samples() const { return width * channels; }
  std::size_t samples() const { return row_samples() * height; }
  friend bool operator==(const Shape&, const Shape&) = default;
};

/// What the samples mean. Filters pass it on, and `save` writes it.
struct Metadata {
  std::vector<std::byte> profile = {};  ///< An ICC profile, or nothing.
  bool cmyk = false;                    ///< The four channels are inks.
  double white = 0;                     ///< The full-scale sample. 0 stands for 255, 65535 or 1, by the sample type.
  Vec<double, 2> pixels_per_inch = {72, 72};
};

/// A view of samples on a device, which are u8, u16, f16 or f32. Copies refer to the same samples.
class Image {
 public:
  /// Belongs to no device, and can only be assigned to.
  Image() = default;
  /// Over any slice that is long enough. Rows start `pitch` samples apart; 0 means that they have no gaps.
  Image(const AnySlice& samples, const Shape& shape, std::size_t pitch = 0);
  /// Its rows have no gaps.
  static Image uninitialized(const Device& device, Type type, const Shape& shape);

  Device device() const { return samples_.device(); }
  Type type() const { return samples_.type(); }
  const Shape& shape() const { return shape_; }
  std::size_t width() const { return shape_.width; }
  std::size_t height() const { return shape_.height; }
  std::uint32_t channels() const { return shape_.channels; }
  std::size_t pitch() const { return pitch_; }
  /// From the first sample to the last, with the gaps between rows.
  const AnySlice& samples() const { return samples_; }

  /// Its `white` is never 0.
  const Metadata& metadata() const;
  [[nodiscard]] Image with_metadata(Metadata metadata) const;

  /// The samples row by row, without gaps. Waits for the work queued so far.
  template <class T>
  std::vector<T> to_vector() const {
    samples_.require(type_of<T>(), false);
    return weft::detail::read_vector<T>(shape_.samples(), [&](auto bytes) { read_bytes(bytes); });
  }
  void read_bytes(std::span<std::byte> destination) const;

 private:
  AnySlice samples_;
  Shape shape_;
  std::size_t pitch_ = 0;
  std::shared_ptr<const Metadata> metadata_;
};

/// What a filter sees past the edge of `abc`, as in scipy.ndimage.
enum class Border : std::uint8_t {
  mirror,   ///< cb|abc
  reflect,  ///< ba|abc
  clamp,    ///< aa|abc
  wrap      ///< bc|abc
};

struct FilterOptions {
  Border border = Border::mirror;
};

struct Step;

/// Filters that have yet to run on an image. The image is read by each `eval`, not before.
/// Arithmetic is float all along. An integer result is rounded to nearest and saturated once, at the end.
class Chain {
 public:
  /// With no filter yet, so that `eval` copies or converts.
  Chain(Image source) : source_(std::move(source)) {}

  const Image& source() const { return source_; }
  bool has_filters() const { return !steps_.empty(); }
  /// Of the result.
  const Shape& shape() const { return source_.shape(); }

  /// Queues the filters, and gives a new image with the source's sample type.
  Image eval() const { return eval(source_.type()); }
  /// Samples keep their units: 8-bit white is 255 as a float too.
  Image eval(Type type) const;
  /// Into an image of the result's shape and any sample type, whose gaps are left alone. It may overlap the source.
  void eval(const Image& destination) const;

  /// How the filters extend a chain.
  Chain then(Step step) const;

 private:
  Image source_;
  std::vector<std::shared_ptr<const Step>> steps_;
};

/// As scipy.ndimage.gaussian_filter on each channel: the radius is int(4 sigma + 0.5). Colour is weighted by alpha.
/// Throws InvalidArgument unless sigma is from 0 to `max_sigma`.
Chain gaussian_blur(const Chain& input, double sigma, const FilterOptions& options = {});

}  // namespace weft::image
