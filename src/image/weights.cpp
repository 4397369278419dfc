#include "weft/image/weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "image/checks.hpp"
#include "image/node.hpp"
#include "weft/error.hpp"

namespace weft::image {
namespace {

/// Of the sum of the weights' sizes: a few roundings of a float.
constexpr double negligible = 5e-7;

double sum_of_sizes(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0, [](double sum, double x) { return sum + std::abs(x); });
}

Weights from_rows(std::initializer_list<std::initializer_list<double>> rows) {
  const std::size_t width = rows.size() == 0 ? 0 : rows.begin()->size();
  std::vector<double> values;
  for (const auto& row : rows) {
    if (row.size() != width) {
      throw InvalidArgument(fmt::format("a row has {} weights, but the first has {}", row.size(), width));
    }
    values.insert(values.end(), row);
  }
  return {{width, rows.size()}, std::move(values)};
}

}  // namespace

void check_window(const Size& size) {
  const auto [least, greatest] = std::minmax({size.width, size.height, size.depth});
  if (least == 0 || greatest > max_window) {
    throw InvalidArgument(fmt::format("a window is 1 to {} pixels a side, not {}", max_window, describe(size)));
  }
}

Weights::Weights(std::initializer_list<std::initializer_list<double>> rows) : Weights(from_rows(rows)) {}

Weights::Weights(const Size& size, std::vector<double> values) : size_(size), values_(std::move(values)) {
  check_window(size);
  const std::size_t count = size.width * size.height * size.depth;
  if (count > max_weights) {
    throw InvalidArgument(fmt::format("{} weights are past the limit of {} in all", describe(size), max_weights));
  }
  if (values_.size() != count) {
    throw InvalidArgument(fmt::format("a window of {} has {} weights, not {}", describe(size), count, values_.size()));
  }
  for (const double value : values_) {
    if (!std::isfinite(static_cast<float>(value))) {
      throw InvalidArgument(fmt::format("a weight must be a finite float, not {}", value));
    }
  }
}

Weights Weights::normalized() const {
  const double total = std::accumulate(values_.begin(), values_.end(), 0.0);
  if (std::abs(total) <= negligible * sum_of_sizes(values_)) {
    throw InvalidArgument("the weights sum to zero, so they cannot be normalized");
  }
  std::vector<double> scaled = values_;
  for (double& value : scaled) value /= total;
  return {size_, std::move(scaled)};
}

bool Weights::is_separable() const { return factors_of(*this).has_value(); }

std::optional<Separable> factors_of(const Weights& weights) {
  const std::vector<double>& values = weights.values();
  const Size& size = weights.size();
  const auto largest = std::ranges::max_element(values, {}, [](double x) { return std::abs(x); });
  const auto pivot = static_cast<std::size_t>(largest - values.begin());

  // If the weights are a product, then the lines through the largest are its factors, but for their scale.
  const auto line = [&](std::size_t length, std::size_t stride, double divisor) {
    const std::size_t first = pivot - (pivot / stride % length * stride);
    std::vector<double> factor;
    for (std::size_t i = 0; i < length; ++i) factor.push_back(values[first + (i * stride)] / divisor);
    return factor;
  };
  const double scale = *largest == 0 ? 1 : *largest;
  const std::size_t plane = size.width * size.height;
  Separable factors{line(size.width, 1, 1), line(size.height, size.width, scale), {1}};
  if (size.depth > 1) factors.z = line(size.depth, plane, scale);

  double error = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    error +=
        std::abs(values[i] - (factors.x[i % size.width] * factors.y[i % plane / size.width] * factors.z[i / plane]));
  }
  if (error > negligible * sum_of_sizes(values)) return std::nullopt;
  return factors;
}

}  // namespace weft::image
