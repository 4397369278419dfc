#include <fmt/format.h>

#include "image/checks.hpp"
#include "image/separable.hpp"
#include "weft/error.hpp"

namespace weft::image {
namespace {

bool overlap(const AnySlice& a, const AnySlice& b) {
  return &a.allocation() == &b.allocation() && a.byte_offset() < b.byte_offset() + b.size_bytes() &&
         b.byte_offset() < a.byte_offset() + a.size_bytes();
}

void run(const Step& step, const Image& source, const Image& destination) {
  const DeviceInfo& device = source.device().info();
  if (const auto bands = band_tuning(device, source.shape(), step.radius())) {
    filter_in_bands(step, source, destination, *bands);
  } else if (const auto tuning = strip_tuning(device, source.type(), source.shape(), step.radius())) {
    filter_in_strips(step, source, destination, *tuning);
  } else {
    filter_in_two_passes(step, source, destination);
  }
}

}  // namespace

Chain Chain::then(Step step) const {
  Chain longer = *this;
  longer.steps_.push_back(std::make_shared<const Step>(std::move(step)));
  return longer;
}

Image Chain::eval(Type type) const {
  const Image result = Image::uninitialized(source_.device(), type, shape());
  eval(result);
  return result.with_metadata(source_.metadata());
}

void Chain::eval(const Image& destination) const {
  const Device device = source_.device();
  if (destination.shape() != shape()) {
    throw InvalidArgument(
        fmt::format("the result is {}, but its destination is {}", describe(shape()), describe(destination.shape())));
  }
  if (destination.device() != device) {
    throw InvalidArgument(fmt::format("the source is on {}, but the destination is on {}", device.info().id,
                                      destination.device().info().id));
  }
  destination.samples().require(destination.type(), true);
  if (shape().samples() == 0) return;

  Image input = source_;
  for (std::size_t i = 0; i + 1 < steps_.size(); ++i) {
    const Image between = Image::uninitialized(device, Type::f32, shape());
    run(*steps_[i], input, between);
    input = between;
  }
  if (overlap(input.samples(), destination.samples())) input = Image(input.samples().clone(), shape(), input.pitch());
  run(steps_.empty() ? Step{} : *steps_.back(), input, destination);
}

}  // namespace weft::image
