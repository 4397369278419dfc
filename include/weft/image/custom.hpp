// Your own steps in a chain, as lambdas in the kernel language. They fuse as the built-in filters do.
// A lambda is traced when its step is made, and the numbers that it captures become arguments. It must be pure, and
// must end for any input: it also runs on values beyond the edges, NaNs among them, whose results are dropped.
#pragma once

#include "weft/function.hpp"
#include "weft/image/filters.hpp"

namespace weft::image {

/// The longest side of the window of `neighbourhood`.
inline constexpr std::size_t max_neighbourhood = 15;

/// One channel's samples around the pixel being made.
class Neighbours {
 public:
  Neighbours(Value samples, const Size& size) : samples_(samples), size_(size) {}
  /// The sample so far to the right and down. Throws InvalidArgument if that is outside the window.
  Val<float> operator()(int right, int down) const;

 private:
  Value samples_;
  Size size_;
};

namespace untyped_steps {

/// Each function takes an array of floats: a sample of each input, a pixel, or a window.
Chain on_samples(const std::vector<Chain>& inputs, const AnyFunction& function);
Chain on_pixels(const Chain& input, std::uint32_t channels, const AnyFunction& function);
Chain on_windows(const Chain& input, const Size& size, FunctionRef<Value(const Neighbours&)> body, bool captures,
                 const FilterOptions& options);

template <class F, std::size_t... I>
AnyFunction function_of_samples(const F& function, std::index_sequence<I...> /*inputs*/) {
  return {{Type::array_of(Type::f32, sizeof...(I))},
          [&](std::span<const Value> x) { return weft::detail::as<float>(function(Val<float>(x[0].part(I))...)); },
          !std::is_empty_v<F>};
}

}  // namespace untyped_steps

/// function(sample), from a Val<float> to a float. Alpha stays as it is.
template <class F>
Chain transform(const Chain& input, const F& function) {
  return untyped_steps::on_samples({input}, untyped_steps::function_of_samples(function, std::index_sequence<0>{}));
}

/// function(a, b), for the samples of two chains of one shape and device. Alpha is the first's.
template <class F>
Chain transform(const Chain& a, const Chain& b, const F& function) {
  return untyped_steps::on_samples({a, b}, untyped_steps::function_of_samples(function, std::index_sequence<0, 1>{}));
}

/// function(pixel), from a Val<Vec<float, channels>> to a float or to a vector of 2 to 4. If that changes the number of
/// channels, the last of 2 or 4 is alpha, and the colour profile is dropped.
template <std::uint32_t channels, class F>
Chain transform_pixels(const Chain& input, const F& function) {
  using Pixel = Vec<float, channels>;
  using Result = weft::detail::ResultOf<Pixel, F>;
  return untyped_steps::on_pixels(input, channels, weft::detail::unary_function<Pixel, Result>(function));
}

/// function(neighbours), from a Neighbours to a float, for each channel but alpha. The window lies in one plane, and
/// its anchor is always the default.
template <class F>
Chain neighbourhood(const Chain& input, const Size& size, const F& function, const FilterOptions& options = {}) {
  const auto body = [&](const Neighbours& neighbours) { return weft::detail::as<float>(function(neighbours)); };
  return untyped_steps::on_windows(input, size, body, !std::is_empty_v<F>, options);
}

}  // namespace weft::image
