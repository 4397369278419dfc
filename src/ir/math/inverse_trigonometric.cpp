// asin, acos and atan2.
#include <cmath>
#include <numbers>

#include "ir/math/floats.hpp"
#include "ir/math/functions.hpp"

namespace weft::ir::math {
namespace {

/// quarters * pi / 2 + angle, where `quarters` is a small multiple of a half.
Expr add_quarter_turns(Expr quarters, Expr angle) {
  Digits half_pi = Digits::half_pi();
  const double high = half_pi.take(Format(angle).digits - 4);
  return (quarters * high) + ((quarters * half_pi.rest()) + angle);
}

double asin_coefficient(int k) {
  double product = 1;
  for (int i = 0; i <= k; ++i) product *= (i + 0.5) / (i + 1);
  return product / ((2 * k) + 3);
}

/// asin |x| up to a half, and past that, where the series is slow, acos |x|.
struct Arc {
  Expr is_cosine, angle;
};

Arc nearer_arc(Expr x) {
  const Expr a = abs(x);
  const Expr is_cosine = a > 0.5;
  const Expr z = select(is_cosine, (1 - a) * 0.5, a * a);
  const Expr sine = select(is_cosine, sqrt(z), a);
  const Expr angle = (sine * z * evaluate({[](int k) { return asin_coefficient(k); }, 0, 0.25, 0.25}, z)) + sine;
  return {is_cosine, select(a > 1, not_a_number, select(is_cosine, angle + angle, angle))};
}

}  // namespace

Expr asin(Expr x) {
  const auto [is_cosine, angle] = nearer_arc(x);
  return times_sign(select(is_cosine, add_quarter_turns(like(x, 1), -angle), angle), x);
}

Expr acos(Expr x) {
  const auto [is_cosine, angle] = nearer_arc(x);
  const Expr quarters = select(is_cosine, select(is_negative(x), like(x, 2), 0), 1);
  return add_quarter_turns(quarters, times_sign(select(is_cosine, angle, -angle), x));
}

Expr atan2(Expr y, Expr x) {
  const Expr is_steep = abs(y) > abs(x);
  Expr rise = select(is_steep, abs(x), abs(y));
  Expr run = select(is_steep, abs(y), abs(x));

  // Their sum must not overflow, and devices divide well only by numbers that have a normal reciprocal.
  const Expr factor = select(run > 0x1p60, 0.125, select(run < 0x1p-60, like(x, 0x1p60), 1));
  const Expr both_infinite = is_infinite(rise);
  rise = select(both_infinite, 1, rise * factor);
  run = select(both_infinite | equal(run, 0), 1, run * factor);

  const Expr near_diagonal = rise > run * (std::numbers::sqrt2 - 1);
  const Expr t = select(near_diagonal, rise - run, rise) / select(near_diagonal, rise + run, run);
  const Expr z = t * t;
  const Expr angle = (t * z * evaluate({[](int k) { return -alternating(k) / ((2 * k) + 3); }, 0, 0.172, 0.18}, z)) + t;

  // Reflect out of the first eighth of the circle.
  Expr quarters = select(near_diagonal, like(x, 0.5), 0);
  quarters = select(is_steep, 1 - quarters, quarters);
  quarters = select(is_negative(x), 2 - quarters, quarters);
  return times_sign(add_quarter_turns(quarters, select(is_steep ^ is_negative(x), -angle, angle)), y);
}

}  // namespace weft::ir::math
