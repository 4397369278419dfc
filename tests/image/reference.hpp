// Filters on the host, in doubles and straight from their definitions.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "weft/image/filters.hpp"

namespace weft::test::reference {

using image::FilterOptions;

struct Picture {
  image::Shape shape;
  std::vector<double> samples;
  double range = 255;  ///< No sample can be larger, whatever the input was.
};

Picture correlate(const Picture& input, const image::Weights& weights, const FilterOptions& options = {});
Picture convolve(const Picture& input, const image::Weights& weights, const FilterOptions& options = {});
Picture correlate_separable(const Picture& input, const image::Separable& weights, const FilterOptions& options = {});
Picture gaussian_blur(const Picture& input, const image::Sigmas& sigmas, const FilterOptions& options = {});
Picture minimum_filter(const Picture& input, const image::Size& size, const FilterOptions& options = {});
Picture maximum_filter(const Picture& input, const image::Size& size, const FilterOptions& options = {});
Picture sharpen(const Picture& input, const image::Sigmas& sigmas, double amount, const FilterOptions& options = {});

/// The function gets a window's samples, row by row.
Picture neighbourhood(const Picture& input, const image::Size& size,
                      const std::function<double(std::span<const double>)>& function, const FilterOptions& options);
/// The function gives no more than the sum of its arguments' sizes.
Picture transform(const Picture& a, const Picture& b, const std::function<double(double, double)>& function);

}  // namespace weft::test::reference
