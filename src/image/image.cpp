#include "weft/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "image/checks.hpp"
#include "weft/error.hpp"

namespace weft::image {
namespace {

constexpr std::size_t max_span = std::numeric_limits<std::uint32_t>::max();

std::shared_ptr<const Metadata> completed(Metadata metadata, Type type) {
  if (metadata.white == 0) metadata.white = type.is_integer() ? (1U << type.bits()) - 1 : 1;
  return std::make_shared<const Metadata>(std::move(metadata));
}

}  // namespace

std::string describe(const Shape& shape) {
  return fmt::format("{} x {} x {}{}", shape.width, shape.height, shape.channels, shape.alpha ? " with alpha" : "");
}

std::size_t checked_span(Type type, const Shape& shape, std::size_t pitch) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) throw InvalidArgument(fmt::format("an image cannot be {}: {}", describe(shape), rule));
  };
  if (type != Type::u8 && type != Type::u16 && type != Type::f16 && type != Type::f32) {
    throw InvalidArgument(fmt::format("an image's samples are u8, u16, f16 or f32, not {}", type.name()));
  }
  require(shape.channels >= 1 && shape.channels <= 4, "it has 1 to 4 channels");
  require(!shape.alpha || shape.channels % 2 == 0, "alpha is the last of 2 or 4 channels");
  require(std::max(shape.width, shape.height) <= max_side, "a side is at most 2^28 pixels");
  if (pitch < shape.row_samples()) {
    throw InvalidArgument(fmt::format("a pitch of {} samples is less than a row of {}", pitch, shape.row_samples()));
  }
  if (shape.samples() == 0) return 0;
  const std::size_t span = ((shape.height - 1) * pitch) + shape.row_samples();
  require(pitch <= max_span && span <= max_span, "it spans fewer than 2^32 samples");
  return span;
}

Image::Image(const AnySlice& samples, const Shape& shape, std::size_t pitch)
    : shape_(shape), pitch_(pitch == 0 ? shape.row_samples() : pitch) {
  const std::size_t span = checked_span(samples.type(), shape, pitch_);
  if (samples.size() < span) {
    throw InvalidArgument(fmt::format("an image of {} with a pitch of {} needs {} samples, but the slice has {}",
                                      describe(shape), pitch_, span, samples.size()));
  }
  samples_ = samples.slice(0, span);
  metadata_ = completed({}, type());
}

Image Image::uninitialized(const Device& device, Type type, const Shape& shape) {
  return {AnyBuffer::uninitialized(device, type, checked_span(type, shape, shape.row_samples())), shape};
}

const Metadata& Image::metadata() const {
  if (!metadata_) throw InvalidArgument("the image is empty: it was default-constructed or moved from");
  return *metadata_;
}

Image Image::with_metadata(Metadata metadata) const {
  if (metadata.cmyk && (shape_.channels != 4 || shape_.alpha)) {
    throw InvalidArgument(fmt::format("an image of {} cannot be CMYK", describe(shape_)));
  }
  if (!(metadata.white >= 0)) throw InvalidArgument(fmt::format("white cannot be {}", metadata.white));
  Image image = *this;
  image.metadata_ = completed(std::move(metadata), type());
  return image;
}

void Image::read_bytes(std::span<std::byte> destination) const {
  const std::size_t row_bytes = shape_.row_samples() * type().size();
  if (destination.size() != row_bytes * height()) {
    throw InvalidArgument(fmt::format("the image has {} bytes, not {}", row_bytes * height(), destination.size()));
  }
  if (destination.size() == samples_.size_bytes()) {
    samples_.read_bytes(destination);
    return;
  }
  std::vector<std::byte> with_gaps(samples_.size_bytes());
  samples_.read_bytes(with_gaps);
  for (std::size_t y = 0; y < height(); ++y) {
    std::copy_n(&with_gaps[y * pitch_ * type().size()], row_bytes, &destination[y * row_bytes]);
  }
}

}  // namespace weft::image
