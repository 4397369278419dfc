#include "weft/image/custom.hpp"

#include <fmt/format.h>

#include "image/checks.hpp"
#include "image/node.hpp"
#include "weft/error.hpp"

namespace weft::image {

Val<float> Neighbours::operator()(int right, int down) const {
  // A position before the window wraps to one past it.
  const std::size_t x = (size_.width / 2) + static_cast<std::size_t>(right);
  const std::size_t y = (size_.height / 2) + static_cast<std::size_t>(down);
  if (x >= size_.width || y >= size_.height) {
    throw InvalidArgument(fmt::format("({}, {}) is outside the neighbourhood of {}", right, down, describe(size_)));
  }
  return Val<float>(samples_.part(static_cast<std::uint32_t>((y * size_.width) + x)));
}

Chain untyped_steps::on_samples(const std::vector<Chain>& inputs, const AnyFunction& function) {
  Node node = node_over(Node::samples, inputs);
  node.function = function;
  return as_chain(std::move(node));
}

Chain untyped_steps::on_pixels(const Chain& input, std::uint32_t channels, const AnyFunction& function) {
  if (channels != input.shape().channels) {
    throw InvalidArgument(
        fmt::format("a function of {} channels is given an image of {}", channels, describe(input.shape())));
  }
  const Type result = function.result();
  const auto made = static_cast<std::uint32_t>(result.scalars());
  if (result != Type::f32 && (made > 4 || result != Type::array_of(Type::f32, made))) {
    throw InvalidArgument(fmt::format("a pixel is a float or a vector of up to 4, not {}", result.name()));
  }
  Node node = node_over(Node::pixels, {input});
  node.function = function;
  if (made != channels) {
    node.shape.channels = made;
    node.shape.alpha = made % 2 == 0;
    node.metadata = std::make_shared<const Metadata>(
        Metadata{.white = input.metadata().white, .pixels_per_inch = input.metadata().pixels_per_inch});
  }
  return as_chain(std::move(node));
}

Chain untyped_steps::on_windows(const Chain& input, const Size& size, FunctionRef<Value(const Neighbours&)> body,
                                bool captures, const FilterOptions& options) {
  if (std::min(size.width, size.height) == 0 || std::max(size.width, size.height) > max_neighbourhood ||
      size.depth != 1) {
    throw InvalidArgument(fmt::format("a neighbourhood is 1 to {} pixels a side in one plane, not {}",
                                      max_neighbourhood, describe(size)));
  }
  if (options.anchor) throw InvalidArgument("a neighbourhood takes no anchor: choose other neighbours instead");
  const auto width = static_cast<std::uint32_t>(size.width);
  const auto height = static_cast<std::uint32_t>(size.height);
  const AnyFunction function(
      {Type::array_of(Type::f32, width * height)}, [&](std::span<const Value> x) { return body({x[0], size}); },
      captures);
  return add_filter(input, {.form = Filter::custom, .x = {width}, .y = {height}}, Alpha::keep, options, function);
}

}  // namespace weft::image
