// Pictures and volumes in a device's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "weft/buffer.hpp"

namespace weft::image {

/// The largest width, height or depth. An image, with the gaps between its rows, also spans fewer than 2^32 samples.
inline constexpr std::size_t max_side = std::size_t{1} << 28;

/// In pixels.
struct Size {
  std::size_t width = 1;
  std::size_t height = 1;
  std::size_t depth = 1;

  friend bool operator==(const Size&, const Size&) = default;
};

/// In pixels, from the top left of the first plane.
struct Point {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t z = 0;
};

struct Shape {
  std::size_t width = 0;
  std::size_t height = 0;
  std::uint32_t channels = 1;  ///< 1 to 4. A pixel's samples lie side by side.
  bool alpha = false;          ///< The last of 2 or 4 channels is opacity, and colour is not multiplied by it.
  std::size_t depth = 1;       ///< A volume has more than one plane.

  Size size() const { return {width, height, depth}; }
  Shape with_size(const Size& size) const { return {size.width, size.height, channels, alpha, size.depth}; }
  std::size_t row_samples() const { return width * channels; }
  std::size_t samples() const { return row_samples() * height * depth; }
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
  /// Over any slice that is long enough. Rows start `pitch` samples apart, and planes `plane_rows` rows apart.
  /// 0 means that they have no gaps.
  Image(const AnySlice& samples, const Shape& shape, std::size_t pitch = 0, std::size_t plane_rows = 0);
  /// It has no gaps.
  static Image uninitialized(const Device& device, Type type, const Shape& shape);

  Device device() const { return samples_.device(); }
  Type type() const { return samples_.type(); }
  const Shape& shape() const { return shape_; }
  std::size_t width() const { return shape_.width; }
  std::size_t height() const { return shape_.height; }
  std::size_t depth() const { return shape_.depth; }
  std::uint32_t channels() const { return shape_.channels; }
  std::size_t pitch() const { return pitch_; }
  std::size_t plane_rows() const { return plane_rows_; }
  /// From the first sample to the last, with the gaps between rows.
  const AnySlice& samples() const { return samples_; }
  bool has_gaps() const { return samples_.capacity() != shape_.samples(); }

  /// A view of a part. Filters take its edges for the image's. Throws InvalidArgument unless it lies inside.
  [[nodiscard]] Image region(const Point& origin, const Size& size) const;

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
  std::size_t plane_rows_ = 0;
  std::shared_ptr<const Metadata> metadata_;
};

}  // namespace weft::image
