#include "weft/image/filters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "image/checks.hpp"
#include "image/node.hpp"
#include "weft/error.hpp"
#include "weft/image/custom.hpp"
#include "weft/language.hpp"

namespace weft::image {
namespace {

/// Weights typed to three or four places still count as a mean, and may then overshoot white by a tenth of a level.
constexpr double mean_tolerance = 4e-4;

double total_of(const std::vector<double>& weights) { return std::accumulate(weights.begin(), weights.end(), 0.0); }
bool has_negative(const std::vector<double>& weights) { return std::ranges::min(weights) < 0; }
Alpha alpha_for(double total, bool any_negative) {
  return !any_negative && std::abs(total - 1) <= mean_tolerance ? Alpha::weigh : Alpha::keep;
}

std::vector<float> as_floats(const std::vector<double>& weights) { return {weights.begin(), weights.end()}; }

Filter filter_over(const Size& window, Filter::Form form, Op op = Op::add) {
  check_window(window);
  const auto axis = [](std::size_t size) { return Axis{static_cast<std::uint32_t>(size)}; };
  return {form, op, axis(window.width), axis(window.height), axis(window.depth)};
}

Size on_every_axis(const Chain& input, std::size_t size) { return {size, size, input.shape().depth > 1 ? size : 1}; }

FilterOptions flipped(FilterOptions options, const Size& window) {
  const Point anchor = options.anchor.value_or(Point{window.width / 2, window.height / 2, window.depth / 2});
  // One that is outside stays as it was given, for the message.
  const auto flip = [](std::size_t at, std::size_t size) { return at < size ? size - 1 - at : at; };
  options.anchor = {flip(anchor.x, window.width), flip(anchor.y, window.height), flip(anchor.z, window.depth)};
  return options;
}

std::vector<double> reversed(const std::vector<double>& weights) { return {weights.rbegin(), weights.rend()}; }

std::vector<double> gaussian_weights(double sigma) {
  if (std::isnan(sigma) || sigma < 0 || sigma > max_sigma) {
    throw InvalidArgument(fmt::format("sigma must be from 0 to {}, not {}", max_sigma, sigma));
  }
  const auto radius = static_cast<std::size_t>(std::floor((4 * sigma) + 0.5));
  std::vector<double> weights((2 * radius) + 1, 1);
  for (std::size_t x = 1; x <= radius; ++x)
    weights[radius - x] = weights[radius + x] = std::exp(-0.5 * static_cast<double>(x * x) / (sigma * sigma));
  const double total = total_of(weights);
  for (double& weight : weights) weight /= total;
  return weights;
}

/// A `transform` whose function never changes, and so is traced only once.
template <class F>
Chain combine(const Chain& x, const Chain& y, const F& function) {
  static const auto& traced =
      *new AnyFunction(untyped_steps::function_of_samples(function, std::index_sequence<0, 1>{}));
  return untyped_steps::on_samples({x, y}, traced);
}

}  // namespace

Chain correlate_separable(const Chain& input, const Separable& weights, const FilterOptions& options) {
  const auto& [x, y, z] = weights;
  Filter filter = filter_over({x.size(), y.size(), z.size()}, Filter::separable);
  const auto checked = [](const std::vector<double>& line) { return as_floats(Weights({line.size()}, line).values()); };
  filter.x.weights = checked(x);
  filter.y.weights = checked(y);
  filter.z.weights = checked(z);
  const bool any_negative = has_negative(x) || has_negative(y) || has_negative(z);
  return add_filter(input, std::move(filter), alpha_for(total_of(x) * total_of(y) * total_of(z), any_negative),
                    options);
}

Chain convolve_separable(const Chain& input, const Separable& weights, const FilterOptions& options) {
  const auto& [x, y, z] = weights;
  return correlate_separable(input, {reversed(x), reversed(y), reversed(z)},
                             flipped(options, {x.size(), y.size(), z.size()}));
}

Chain correlate(const Chain& input, const Weights& weights, const FilterOptions& options) {
  if (const auto factors = factors_of(weights)) return correlate_separable(input, *factors, options);
  const std::vector<double>& values = weights.values();
  Filter filter = filter_over(weights.size(), Filter::dense);
  filter.weights = as_floats(values);
  return add_filter(input, std::move(filter), alpha_for(total_of(values), has_negative(values)), options);
}

Chain convolve(const Chain& input, const Weights& weights, const FilterOptions& options) {
  return correlate(input, Weights(weights.size(), reversed(weights.values())), flipped(options, weights.size()));
}

Chain gaussian_blur(const Chain& input, double sigma, const FilterOptions& options) {
  return gaussian_blur(input, Sigmas{sigma, sigma, input.shape().depth > 1 ? sigma : 0}, options);
}

Chain gaussian_blur(const Chain& input, const Sigmas& sigmas, const FilterOptions& options) {
  return correlate_separable(
      input, {gaussian_weights(sigmas.x), gaussian_weights(sigmas.y), gaussian_weights(sigmas.z)}, options);
}

Chain box_blur(const Chain& input, std::size_t size, const FilterOptions& options) {
  return box_blur(input, on_every_axis(input, size), options);
}

Chain box_blur(const Chain& input, const Size& size, const FilterOptions& options) {
  check_window(size);
  const auto mean = [](std::size_t count) { return std::vector(count, 1 / static_cast<double>(count)); };
  return correlate_separable(input, {mean(size.width), mean(size.height), mean(size.depth)}, options);
}

Chain minimum_filter(const Chain& input, std::size_t size, const FilterOptions& options) {
  return minimum_filter(input, on_every_axis(input, size), options);
}

Chain minimum_filter(const Chain& input, const Size& size, const FilterOptions& options) {
  return add_filter(input, filter_over(size, Filter::separable, Op::min), Alpha::filter, options);
}

Chain maximum_filter(const Chain& input, std::size_t size, const FilterOptions& options) {
  return maximum_filter(input, on_every_axis(input, size), options);
}

Chain maximum_filter(const Chain& input, const Size& size, const FilterOptions& options) {
  return add_filter(input, filter_over(size, Filter::separable, Op::max), Alpha::filter, options);
}

Chain sharpen(const Chain& input, double sigma, double amount, const FilterOptions& options) {
  const auto gain = static_cast<float>(amount);
  if (!std::isfinite(gain)) throw InvalidArgument(fmt::format("the amount must be a finite float, not {}", amount));
  const Chain blurred = gaussian_blur(input, sigma, options);
  return transform(under_anchors(input, blurred, options), blurred,
                   [gain](auto sharp, auto soft) { return sharp + (gain * (sharp - soft)); });
}

Chain laplacian(const Chain& input, const FilterOptions& options) {
  if (input.shape().depth <= 1) return correlate(input, {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}}, options);
  constexpr std::size_t centre = 13;
  std::vector<double> weights(27);
  for (const std::size_t step : {1U, 3U, 9U}) weights[centre - step] = weights[centre + step] = 1;
  weights[centre] = -6;
  return correlate(input, Weights({3, 3, 3}, weights), options);
}

Gradient gradient(const Chain& input, Operator kind, const FilterOptions& options) {
  const auto both = [&](const std::vector<double>& difference, const std::vector<double>& smoothing) {
    return Gradient{correlate_separable(input, {difference, smoothing}, options),
                    correlate_separable(input, {smoothing, difference}, options)};
  };
  switch (kind) {
    case Operator::roberts:
      return {correlate(input, {{1, 0}, {0, -1}}, options), correlate(input, {{0, 1}, {-1, 0}}, options)};
    case Operator::desolneux: return both({-1, 1}, {0.5, 0.5});
    case Operator::sobel: return both({-1, 0, 1}, {1, 2, 1});
    case Operator::freichen: return both({-1, 0, 1}, {1, std::numbers::sqrt2, 1});
    case Operator::prewitt: return both({-1, 0, 1}, {1, 1, 1});
    case Operator::scharr: return both({-1, 0, 1}, {3, 10, 3});
  }
  throw InvalidArgument(fmt::format("there is no operator {}", static_cast<int>(kind)));
}

Chain magnitude(const Chain& x, const Chain& y) {
  return combine(x, y, [](auto a, auto b) { return sqrt((a * a) + (b * b)); });
}

Chain angle(const Chain& x, const Chain& y) {
  // The sign of a zero differs between devices, and would turn 0 into pi, or pi into -pi.
  return combine(x, y, [](auto a, auto b) {
    return select(b == 0, select(a < 0, std::numbers::pi_v<float>, select(isnan(a), a, 0.F)), atan2(b, a));
  });
}

}  // namespace weft::image
