#include "filters.hpp"

#include <numbers>

#include "weft/language.hpp"

namespace weft::cli {
namespace {

using image::Chain;
using image::FilterOptions;

double gaussian_taps(double sigma) { return 2 * ((8 * sigma) + 1); }

Chain part_of(const image::Gradient& both, GradientPart part) {
  if (part == GradientPart::magnitude) return magnitude(both.x, both.y);
  if (part == GradientPart::angle) return angle(both.x, both.y);
  return part == GradientPart::x ? both.x : both.y;
}

}  // namespace

Filter blur(double sigma, const FilterOptions& options) {
  return {[=](const Chain& input) { return gaussian_blur(input, sigma, options); }, gaussian_taps(sigma)};
}

Filter sharpen(double sigma, double amount, const FilterOptions& options) {
  return {[=](const Chain& input) { return sharpen(input, sigma, amount, options); }, gaussian_taps(sigma)};
}

Filter gradient(double sigma, image::Operator kind, GradientPart part, bool is_signed, const FilterOptions& options) {
  const auto apply = [=](const Chain& input) {
    Chain result = part_of(gradient(gaussian_blur(input, sigma, options), kind, options), part);
    if (is_signed || part == GradientPart::magnitude) return result;
    const auto scale = static_cast<float>(part == GradientPart::angle ? input.metadata().white / std::numbers::pi : 1);
    return image::transform(result, [scale](auto sample) { return abs(sample) * scale; });
  };
  return {apply, gaussian_taps(sigma) + 12};
}

Filter convolve(const image::Weights& weights, bool flips, const FilterOptions& options) {
  const image::Size size = weights.size();
  const auto apply = [=](const Chain& input) {
    return flips ? convolve(input, weights, options) : correlate(input, weights, options);
  };
  return {apply, static_cast<double>(weights.is_separable() ? size.width + size.height : size.width * size.height)};
}

}  // namespace weft::cli
