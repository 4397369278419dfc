// Every filter pads its input by the border, and then looks only at the windows that fit.
#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::test::reference {
namespace {

using image::Border;
using image::Point;
using image::Shape;
using image::Size;
using Window = std::span<const double>;

std::size_t index_of(const Shape& shape, std::size_t x, std::size_t y, std::size_t z) {
  return ((((z * shape.height) + y) * shape.width) + x) * shape.channels;
}

template <class Body>
void for_each_point(const Size& size, const Body& body) {
  for (std::size_t z = 0; z < size.depth; ++z) {
    for (std::size_t y = 0; y < size.height; ++y) {
      for (std::size_t x = 0; x < size.width; ++x) body(x, y, z);
    }
  }
}

/// Bounces or steps back into the axis, one edge at a time. Past a constant border it gives `length`.
std::size_t position_shown(std::size_t padded, std::size_t anchor, std::size_t length, Border border) {
  const auto size = static_cast<long>(length);
  auto position = static_cast<long>(padded - anchor);
  while (position < 0 || position >= size) {
    if (border == Border::constant) return length;
    const bool before = position < 0;
    switch (size == 1 ? Border::clamp : border) {
      case Border::mirror: position = before ? -position : (2 * size) - 2 - position; break;
      case Border::reflect: position = before ? -1 - position : (2 * size) - 1 - position; break;
      case Border::wrap: position += before ? size : -size; break;
      default: position = before ? 0 : size - 1;
    }
  }
  return static_cast<std::size_t>(position);
}

Point anchor_of(const Size& window, const FilterOptions& options) {
  return options.anchor.value_or(Point{window.width / 2, window.height / 2, window.depth / 2});
}

Picture padded(const Picture& input, const Size& window, const FilterOptions& options) {
  if (options.border == Border::crop) return input;
  const Shape& from = input.shape;
  const Point anchor = anchor_of(window, options);
  Picture result{
      from.with_size({from.width + window.width - 1, from.height + window.height - 1, from.depth + window.depth - 1}),
      {},
      std::max(input.range, std::abs(options.fill))};
  for_each_point(result.shape.size(), [&](std::size_t x, std::size_t y, std::size_t z) {
    x = position_shown(x, anchor.x, from.width, options.border);
    y = position_shown(y, anchor.y, from.height, options.border);
    z = position_shown(z, anchor.z, from.depth, options.border);
    const bool inside = x < from.width && y < from.height && z < from.depth;
    for (std::size_t i = 0; i < from.channels; ++i) {
      result.samples.push_back(inside ? input.samples[index_of(from, x, y, z) + i] : options.fill);
    }
  });
  return result;
}

Picture over_windows(const Picture& input, const Size& window, const std::function<double(Window)>& function) {
  const Shape& from = input.shape;
  Picture result{
      from.with_size({from.width - window.width + 1, from.height - window.height + 1, from.depth - window.depth + 1}),
      {},
      input.range};
  std::vector<std::size_t> offsets;
  for_each_point(window, [&](auto x, auto y, auto z) { offsets.push_back(index_of(from, x, y, z)); });
  std::vector<double> samples(offsets.size());
  for_each_point(result.shape.size(), [&](std::size_t x, std::size_t y, std::size_t z) {
    for (std::size_t channel = 0; channel < from.channels; ++channel) {
      const double* first = &input.samples[index_of(from, x, y, z) + channel];
      for (std::size_t i = 0; i < offsets.size(); ++i) samples[i] = first[offsets[i]];
      result.samples.push_back(function(samples));
    }
  });
  return result;
}

/// What lies under the anchor of each window that fits.
Picture centres(const Picture& input, const Size& window, const FilterOptions& options) {
  const Point anchor = anchor_of(window, options);
  const std::size_t place = index_of({window.width, window.height}, anchor.x, anchor.y, anchor.z);
  return options.border != Border::crop ? input : over_windows(input, window, [&](Window x) { return x[place]; });
}

Picture with_alpha_of(const Picture& original, Picture picture) {
  const std::size_t channels = picture.shape.channels;
  for (std::size_t i = channels - 1; picture.shape.alpha && i < picture.samples.size(); i += channels) {
    picture.samples[i] = original.samples[i];
    picture.range = std::max(picture.range, original.range);
  }
  return picture;
}

template <class Change>
Picture change_colours(Picture picture, const Change& change) {
  const std::size_t channels = picture.shape.channels;
  std::vector<double>& samples = picture.samples;
  for (std::size_t alpha = channels - 1; alpha < samples.size(); alpha += channels) {
    for (std::size_t i = 1; i < channels; ++i) samples[alpha - i] = change(samples[alpha - i], samples[alpha]);
  }
  return picture;
}

/// Runs the blocks of weights one after another, as one filter.
Picture linear(const Picture& input, const std::vector<image::Weights>& blocks, const FilterOptions& options) {
  Size window;
  double total = 1;
  double gain = 1;
  for (const image::Weights& block : blocks) {
    window = {window.width * block.size().width, window.height * block.size().height,
              window.depth * block.size().depth};
    const std::vector<double>& values = block.values();
    total *= std::accumulate(values.begin(), values.end(), 0.0);
    gain *= std::accumulate(values.begin(), values.end(), 0.0, [](double sum, double x) { return sum + std::abs(x); });
  }
  const bool weighs = input.shape.alpha && window != Size{} && std::abs(total - 1) + std::abs(gain - 1) < 1e-9;
  Picture result = padded(input, window, options);
  if (weighs) result = change_colours(result, [](double colour, double alpha) { return colour * alpha; });
  for (const image::Weights& block : blocks) {
    result = over_windows(result, block.size(), [&](Window x) {
      return std::inner_product(x.begin(), x.end(), block.values().begin(), 0.0);
    });
  }
  result.range *= gain;
  if (!weighs) return with_alpha_of(centres(input, window, options), result);
  return change_colours(result, [](double colour, double alpha) { return alpha == 0 ? 0 : colour / alpha; });
}

std::vector<double> bell(double sigma) {
  const auto radius = static_cast<int>(std::floor((4 * sigma) + 0.5));
  std::vector<double> weights;
  for (int i = -radius; i <= radius; ++i) weights.push_back(i == 0 ? 1 : std::exp(-std::pow(i / sigma, 2) / 2));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

Picture extreme(const Picture& input, const Size& size, const FilterOptions& options, double (*pick)(double, double)) {
  return over_windows(padded(input, size, options), size,
                      [&](Window x) { return std::accumulate(x.begin(), x.end(), x[0], pick); });
}

}  // namespace

Picture correlate(const Picture& input, const image::Weights& weights, const FilterOptions& options) {
  return linear(input, {weights}, options);
}

Picture convolve(const Picture& input, const image::Weights& weights, const FilterOptions& options) {
  const Size& size = weights.size();
  const Point anchor = anchor_of(size, options);
  const Point flipped{size.width - 1 - anchor.x, size.height - 1 - anchor.y, size.depth - 1 - anchor.z};
  return correlate(input, {size, std::vector(weights.values().rbegin(), weights.values().rend())},
                   {options.border, options.fill, flipped});
}

Picture correlate_separable(const Picture& input, const image::Separable& weights, const FilterOptions& options) {
  const auto& [x, y, z] = weights;
  return linear(input, {{Size{x.size()}, x}, {Size{1, y.size()}, y}, {Size{1, 1, z.size()}, z}}, options);
}

Picture gaussian_blur(const Picture& input, const image::Sigmas& sigmas, const FilterOptions& options) {
  return correlate_separable(input, {bell(sigmas.x), bell(sigmas.y), bell(sigmas.z)}, options);
}

Picture minimum_filter(const Picture& input, const Size& size, const FilterOptions& options) {
  return extreme(input, size, options, std::fmin);
}

Picture maximum_filter(const Picture& input, const Size& size, const FilterOptions& options) {
  return extreme(input, size, options, std::fmax);
}

Picture sharpen(const Picture& input, const image::Sigmas& sigmas, double amount, const FilterOptions& options) {
  const Size window{bell(sigmas.x).size(), bell(sigmas.y).size(), bell(sigmas.z).size()};
  Picture result = transform(centres(input, window, options), gaussian_blur(input, sigmas, options),
                             [&](double sharp, double soft) { return sharp + (amount * (sharp - soft)); });
  result.range *= std::abs(amount) + 0.5;
  return result;
}

Picture neighbourhood(const Picture& input, const Size& size, const std::function<double(Window)>& function,
                      const FilterOptions& options) {
  return with_alpha_of(centres(input, size, options), over_windows(padded(input, size, options), size, function));
}

Picture transform(const Picture& a, const Picture& b, const std::function<double(double, double)>& function) {
  Picture result{a.shape, a.samples, a.range + b.range};
  std::ranges::transform(a.samples, b.samples, result.samples.begin(), function);
  return with_alpha_of(a, result);
}

}  // namespace weft::test::reference
