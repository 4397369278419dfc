// log and the inverse hyperbolic functions.
#include <cmath>
#include <numbers>

#include "ir/math/floats.hpp"
#include "ir/math/functions.hpp"

namespace weft::ir::math {
namespace {

/// log(1 + f) - f, for the offset of a Binade.
Expr log_excess(Expr f) {
  // log(1 + f) = 2 atanh(s), and 2s = f - sf, so the division's error reaches only the small terms.
  const Expr s = f / (f + 2);
  const Expr z = s * s;
  return s * ((z * evaluate({[](int k) { return 2.0 / ((2 * k) + 3); }, 0, 0.0295, 0.015}, z)) - f);
}

/// log(x) + correction.
Expr natural_log(const Binade& x, Expr correction) {
  const Sum whole = times_ln2(x.exponent);
  return whole.high + (x.offset + (log_excess(x.offset) + (correction ? whole.low + correction : whole.low)));
}

Expr with_edge_cases(Expr x, const Binade& binade, Expr logarithm) {
  const Expr finite_or_not = select(is_infinite(x), x, logarithm);
  return select(binade.is_zero, -infinity, select(is_negative(x), not_a_number, finite_or_not));
}

/// log(1 + u) for a finite u > -1, but log(2 * large) where `is_large`.
Expr log1p_or_log_twice(Expr u, Expr is_large, Expr large) {
  const Expr rounded = u + 1;
  Binade binade = binade_of(select(is_large, large, rounded));
  binade.exponent = select(is_large, binade.exponent + 1, binade.exponent);
  return natural_log(binade, select(is_large, 0, (u - (rounded - 1)) / rounded));
}

/// log(x + sqrt(x^2 +- 1)), given that sum less 1. Where the 1 no longer counts, the square may overflow.
Expr area_function(Expr x, Expr sum_less_one) {
  const Expr is_large = x > std::ldexp(1, (Format(x).digits / 2) + 1);
  return select(is_infinite(x), x, log1p_or_log_twice(sum_less_one, is_large, x));
}

}  // namespace

Expr log(Expr x) {
  const Binade binade = binade_of(x);
  return with_edge_cases(x, binade, natural_log(binade, {}));
}

Expr log2(Expr x) {
  const Binade binade = binade_of(x);
  const Expr fraction = (binade.offset + log_excess(binade.offset)) * std::numbers::log2e;
  return with_edge_cases(x, binade, fraction + binade.exponent);
}

Expr log1p(Expr x) {
  return with_edge_cases(x + 1, binade_of(x + 1), copy_sign(log1p_or_log_twice(x, x.builder->truth(false), x), x));
}

Expr asinh(Expr x) {
  const Expr a = abs(x);
  return times_sign(area_function(a, a + (a * a / (sqrt((a * a) + 1) + 1))), x);
}

Expr acosh(Expr x) {
  const Expr t = x - 1;
  return select(x < 1, not_a_number, area_function(x, t + sqrt((t * t) + (t + t))));
}

Expr atanh(Expr x) {
  const Expr a = abs(x);
  const Expr inside = log1p_or_log_twice((a + a) + ((a + a) * a / (1 - a)), x.builder->truth(false), a) * 0.5;
  return times_sign(select(a < 1, inside, select(a > 1, like(x, not_a_number), infinity)), x);
}

}  // namespace weft::ir::math
