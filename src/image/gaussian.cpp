#include <fmt/format.h>

#include <cmath>

#include "image/step.hpp"
#include "weft/error.hpp"

namespace weft::image {
namespace {

std::vector<float> gaussian_weights(double sigma) {
  const auto radius = static_cast<int>(std::floor((4 * sigma) + 0.5));
  const auto bell = [&](int x) { return x == 0 ? 1 : std::exp(-0.5 * x * x / (sigma * sigma)); };
  double total = 0;
  for (int x = -radius; x <= radius; ++x) total += bell(x);
  std::vector<float> weights;
  for (int x = 0; x <= radius; ++x) weights.push_back(static_cast<float>(bell(x) / total));
  return weights;
}

}  // namespace

Step gaussian_step(double sigma, Border border) {
  if (std::isnan(sigma) || sigma < 0 || sigma > max_sigma) {
    throw InvalidArgument(fmt::format("sigma must be from 0 to {}, not {}", max_sigma, sigma));
  }
  return {gaussian_weights(sigma), border};
}

Chain gaussian_blur(const Chain& input, double sigma, const FilterOptions& options) {
  return input.then(gaussian_step(sigma, options.border));
}

}  // namespace weft::image
