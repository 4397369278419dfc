// exp and the hyperbolic functions.
#include <numbers>

#include "ir/math/floats.hpp"
#include "ir/math/functions.hpp"

namespace weft::ir::math {
namespace {

using std::numbers::ln2, std::numbers::log2e;

/// e^r - 1, for |r| up to ln(2) / 2.
Expr small_expm1(Expr r) {
  return (r * r * evaluate({[](int k) { return inverse_factorial(k + 2); }, -0.35, 0.35, 0.125}, r)) + r;
}

/// The power of two past which every result is zero or infinite.
double exponent_limit(Expr x) { return Format(x).bias + Format(x).digits + 2; }

Expr clamp_magnitude(Expr x, double limit) { return select(abs(x) > limit, times_sign(like(x, limit), x), x); }

/// e^x as 2^n * (1 + excess).
struct Power {
  Expr n, excess;

  Expr times_two_to(int shift) const { return scale(excess + 1, shift == 0 ? n : n + shift); }
  /// For an n that gives a normal number.
  Expr less_one() const { return (power_of_two(n) * excess) + (power_of_two(n) - 1); }
};

Power power_of_e(Expr x) {
  x = clamp_magnitude(x, exponent_limit(x) * ln2);
  const Expr n = apply(Op::round, x * log2e);
  const Sum whole = times_ln2(n);
  return {n, small_expm1(x - whole.high - whole.low)};
}

}  // namespace

Expr exp(Expr x) { return power_of_e(x).times_two_to(0); }

Expr exp2(Expr x) {
  x = clamp_magnitude(x, exponent_limit(x));
  const Expr n = apply(Op::round, x);
  return Power{n, small_expm1((x - n) * ln2)}.times_two_to(0);
}

Expr expm1(Expr x) {
  constexpr double far = 40;  // Past this, either e^x or the 1 is lost in rounding.
  const Power power = power_of_e(x);
  return select(x > far, power.times_two_to(0), select(x < -far, -1, copy_sign(power.less_one(), x)));
}

Expr exp_of_sum(Expr high, Expr low) {
  const double limit = exponent_limit(high) * ln2;
  low = select(abs(high) > limit, 0, low);
  high = clamp_magnitude(high, limit);
  const Expr n = apply(Op::round, (high + low) * log2e);
  const Sum whole = times_ln2(n);
  return Power{n, small_expm1((high - whole.high) + (low - whole.low))}.times_two_to(0);
}

// e^x is halved as it is made, because it overflows before sinh and cosh do.

Expr sinh(Expr x) {
  const Expr a = abs(x);
  const Expr z = a * a;
  const Expr small = (a * z * evaluate({[](int k) { return inverse_factorial((2 * k) + 3); }, 0, 1, 1}, z)) + a;
  const Expr half = power_of_e(a).times_two_to(-1);
  return times_sign(select(a < 1, small, half - (0.25 / half)), x);
}

Expr cosh(Expr x) {
  const Expr half = power_of_e(abs(x)).times_two_to(-1);
  return half + (0.25 / half);
}

Expr tanh(Expr x) {
  const Expr a = clamp_magnitude(abs(x), 20);
  const Expr t = power_of_e(a + a).less_one();
  // Counting down from 1 keeps an approximate division from overshooting it.
  const Expr is_large = t > 2;
  const Expr ratio = select(is_large, 2, t) / (t + 2);
  return times_sign(select(is_large, 1 - ratio, ratio), x);
}

}  // namespace weft::ir::math
