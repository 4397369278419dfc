#include "weft/image/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "image/checks.hpp"
#include "weft/error.hpp"

namespace weft::image {
namespace {

constexpr std::size_t max_span = std::numeric_limits<std::uint32_t>::max();

void require_of(const Shape& shape, bool holds, std::string_view rule) {
  if (!holds) throw InvalidArgument(fmt::format("an image cannot be {}: {}", describe(shape), rule));
}

}  // namespace

std::string describe(const Size& size) {
  return fmt::format("{} x {}{}", size.width, size.height, size.depth == 1 ? "" : fmt::format(" x {}", size.depth));
}

std::string describe(const Shape& shape) {
  return fmt::format("{} x {} x {}{}{}", shape.width, shape.height, shape.channels, shape.alpha ? " with alpha" : "",
                     shape.depth == 1 ? "" : fmt::format(" in {} planes", shape.depth));
}

void check_shape(Type type, const Shape& shape) {
  if (type != Type::u8 && type != Type::u16 && type != Type::f16 && type != Type::f32) {
    throw InvalidArgument(fmt::format("an image's samples are u8, u16, f16 or f32, not {}", type.name()));
  }
  require_of(shape, shape.channels >= 1 && shape.channels <= 4, "it has 1 to 4 channels");
  require_of(shape, !shape.alpha || shape.channels % 2 == 0, "alpha is the last of 2 or 4 channels");
  require_of(shape, std::max({shape.width, shape.height, shape.depth}) <= max_side, "a side is at most 2^28 pixels");
}

std::size_t checked_span(Type type, const Shape& shape, std::size_t pitch, std::size_t plane_rows) {
  check_shape(type, shape);
  if (pitch < shape.row_samples()) {
    throw InvalidArgument(fmt::format("a pitch of {} samples is less than a row of {}", pitch, shape.row_samples()));
  }
  if (plane_rows < shape.height) {
    throw InvalidArgument(fmt::format("planes of {} rows cannot start {} rows apart", shape.height, plane_rows));
  }
  if (shape.width == 0 || shape.height == 0 || shape.depth == 0) return 0;
  const std::size_t last_row = ((shape.depth - 1) * plane_rows) + shape.height - 1;
  const std::size_t span = (last_row * pitch) + shape.row_samples();
  require_of(shape, std::max({pitch, plane_rows, last_row, span}) <= max_span, "it spans fewer than 2^32 samples");
  return span;
}

Metadata checked_metadata(Metadata metadata, Type type, const Shape& shape) {
  if (metadata.cmyk && (shape.channels != 4 || shape.alpha)) {
    throw InvalidArgument(fmt::format("an image of {} cannot be CMYK", describe(shape)));
  }
  if (!(metadata.white >= 0)) throw InvalidArgument(fmt::format("white cannot be {}", metadata.white));
  if (metadata.white == 0) metadata.white = type.is_integer() ? (1U << type.bits()) - 1 : 1;
  return metadata;
}

Image::Image(const AnySlice& samples, const Shape& shape, std::size_t pitch, std::size_t plane_rows)
    : shape_(shape),
      pitch_(pitch == 0 ? shape.row_samples() : pitch),
      plane_rows_(plane_rows == 0 ? shape.height : plane_rows) {
  const std::size_t span = checked_span(samples.type(), shape, pitch_, plane_rows_);
  if (samples.size() < span) {
    throw InvalidArgument(fmt::format("an image of {} with a pitch of {} needs {} samples, but the slice has {}",
                                      describe(shape), pitch_, span, samples.size()));
  }
  samples_ = samples.slice(0, span);
  metadata_ = std::make_shared<const Metadata>(checked_metadata({}, type(), shape));
}

Image Image::uninitialized(const Device& device, Type type, const Shape& shape) {
  return {AnyBuffer::uninitialized(device, type, checked_span(type, shape, shape.row_samples(), shape.height)), shape};
}

Image Image::region(const Point& origin, const Size& size) const {
  const auto fits = [](std::size_t first, std::size_t length, std::size_t whole) {
    return first <= whole && length <= whole - first;
  };
  if (!fits(origin.x, size.width, width()) || !fits(origin.y, size.height, height()) ||
      !fits(origin.z, size.depth, depth())) {
    throw InvalidArgument(fmt::format("a region of {} at ({}, {}, {}) does not lie inside {}", describe(size), origin.x,
                                      origin.y, origin.z, describe(shape_.size())));
  }
  Image part = *this;
  part.shape_ = shape_.with_size(size);
  const std::size_t span = checked_span(type(), part.shape_, pitch_, plane_rows_);
  const std::size_t first = (((origin.z * plane_rows_) + origin.y) * pitch_) + (origin.x * channels());
  part.samples_ = samples_.slice(span == 0 ? 0 : first, span);
  return part;
}

const Metadata& Image::metadata() const {
  if (!metadata_) throw InvalidArgument("the image is empty: it was default-constructed or moved from");
  return *metadata_;
}

Image Image::with_metadata(Metadata metadata) const {
  Image image = *this;
  image.metadata_ = std::make_shared<const Metadata>(checked_metadata(std::move(metadata), type(), shape_));
  return image;
}

void Image::read_bytes(std::span<std::byte> destination) const {
  const std::size_t bytes = shape_.samples() * type().size();
  if (destination.size() != bytes) {
    throw InvalidArgument(fmt::format("the image has {} bytes, not {}", bytes, destination.size()));
  }
  if (!has_gaps()) {
    samples_.read_bytes(destination);
    return;
  }
  std::vector<std::byte> with_gaps(samples_.size_bytes());
  samples_.read_bytes(with_gaps);
  const std::size_t row_bytes = shape_.row_samples() * type().size();
  for (std::size_t row = 0; row < height() * depth(); ++row) {
    const std::size_t stored_row = (row / height() * plane_rows_) + (row % height());
    std::copy_n(&with_gaps[stored_row * pitch_ * type().size()], row_bytes, &destination[row * row_bytes]);
  }
}

}  // namespace weft::image
