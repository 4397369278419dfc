#include <numbers>
#include <vector>

#include "ir/math/floats.hpp"
#include "ir/math/functions.hpp"

namespace weft::ir::math {
namespace {

constexpr double two_over_root_pi = 2 * std::numbers::inv_sqrtpi;

/// The Taylor coefficients of g(x) = exp(x^2) erfc(x) about a point. They follow from g' = 2xg - 2 / sqrt(pi), by a
/// recurrence that is stable only downwards.
std::vector<double> scaled_erfc_series(double point) {
  std::vector<double> terms(200);
  for (std::size_t k = terms.size() - 2; k > 0; --k) {
    terms[k] = 2 / ((static_cast<double>(k + 1) * terms[k + 1]) - (2 * point));  // Its ratio to the one before.
  }
  terms[0] = two_over_root_pi / ((2 * point) - terms[1]);
  for (std::size_t k = 1; k < terms.size(); ++k) terms[k] *= terms[k - 1];
  return terms;
}

}  // namespace

Expr erf(Expr x) {
  const double saturated = x.type() == Type::f32 ? 4 : 6;
  const Expr a = select(abs(x) > saturated, saturated, abs(x));
  const Expr z = a * a;

  const auto near_zero = [](int k) {
    return (two_over_root_pi * alternating(k) * inverse_factorial(k) / ((2 * k) + 1)) - (k == 0 ? 1 : 0);
  };
  const Expr small = (a * evaluate({near_zero, 0, 1, 1}, z)) + a;

  const double radius = (saturated - 1) / 2;
  const std::vector<double> terms = scaled_erfc_series(1 + radius);
  const Expr scaled =
      evaluate({[&](int k) { return terms.at(static_cast<std::size_t>(k)); }, -radius, radius, 0.4}, a - (1 + radius));
  return times_sign(select(a < 1, small, 1 - (exp(-z) * scaled)), x);
}

}  // namespace weft::ir::math
