// Powers and roots.
//
// pow(x, y) = exp(y log x). The exponential magnifies an error in its argument several hundred times, so the logarithm
// is kept as a sum of two floats, which holds half as many digits again as one.
#include <cmath>

#include "ir/math/floats.hpp"
#include "ir/math/functions.hpp"

namespace weft::ir::math {
namespace {

/// The first half of the digits. The product of two such is exact, with or without a fused multiply-add.
Expr leading_half(Expr x) {
  return bitcast(bits_of(x) & (~std::uint64_t{0} << ((Format(x).digits + 1) / 2)), x.type());
}

Sum halves(Sum a) { return {leading_half(a.high), (a.high - leading_half(a.high)) + a.low}; }

Sum product(Sum a, Sum b) {
  a = halves(a);
  b = halves(b);
  return {a.high * b.high, (a.high * b.low) + (a.low * (b.high + b.low))};
}

/// `larger` may also be zero.
Sum add(Sum larger, Sum smaller) {
  const Expr high = larger.high + smaller.high;
  return {high, ((larger.high - high) + smaller.high) + (larger.low + smaller.low)};
}

/// f / (2 + f)
Sum atanh_argument(Expr f) {
  const Expr inverse = 1 / (f + 2);
  const Expr high = leading_half(f * inverse);
  const Expr remainder = (f - (high + high)) - (high * leading_half(f)) - (high * (f - leading_half(f)));
  return {high, remainder * inverse};
}

/// log(1 + f) = 2s + s^3 (2/3 + 2/5 s^2 + ...)
Sum long_log(const Binade& x) {
  const Format format(x.offset);
  const Sum s = atanh_argument(x.offset);
  const Sum square = product(s, s);
  const Expr z = square.high + square.low;
  const double weight = 0.0005 * format.bias;
  const Expr tail = z * evaluate({[](int k) { return 2.0 / ((2 * k) + 5); }, 0, 0.0295, weight}, z);

  Digits digits = Digits::two_thirds();
  const Expr leading = like(z, digits.take(format.digits));
  const Sum series = add({leading, like(z, digits.rest())}, {tail, like(z, 0)});
  const Sum fraction = add({s.high + s.high, s.low + s.low}, product(product(square, s), series));
  return add(times_ln2(x.exponent), fraction);
}

Expr is_whole(Expr x) { return equal(apply(Op::trunc, x), x); }

}  // namespace

Expr pow(Expr x, Expr y) {
  if (y.id == like(y, 2).id) return x * x;

  const Expr a = abs(x);
  const Binade binade = binade_of(a);
  const Sum exponent = product(long_log(binade), {y, like(y, 0)});
  const Expr at_either_end = select(binade.is_zero ^ is_negative(y), like(x, 0), infinity);
  Expr magnitude = select(binade.is_zero | is_infinite(a), at_either_end, exp_of_sum(exponent.high, exponent.low));
  magnitude = select(equal(a, 1), 1, magnitude);

  const Expr is_odd = is_whole(y) & ~is_whole(y * 0.5);
  const Expr is_complex = (x < 0) & ~is_infinite(x) & ~is_whole(y);
  const Expr real = select(is_odd, times_sign(magnitude, x), magnitude);
  const Expr is_one = (equal(y, 0) & ~is_nan(y)) | equal(bits_of(x), bits_of(like(x, 1)));
  return select(is_one, 1, select(is_complex | is_nan(x) | is_nan(y), not_a_number, real));
}

Expr cbrt(Expr x) {
  const Expr a = abs(x);
  const Expr guess = exp2(log2(a) * (1.0 / 3));
  const Expr refined = guess - ((guess - (a / (guess * guess))) * (1.0 / 3));
  // A denormal that the device takes for zero must not come back as it is.
  return select(is_infinite(a), x, times_sign(select(binade_of(a).is_zero, 0, refined), x));
}

Expr hypot(Expr x, Expr y) {
  // Scaled, so that the larger square neither overflows nor underflows.
  const double limit = std::ldexp(1, Format(x).bias / 3);
  const double factor = std::ldexp(1, Format(x).bias * 3 / 4);
  const Expr sum = abs(x) + abs(y);
  const auto scaled = [&](Expr value, double if_large) {
    return value * select(sum > limit, if_large, select(sum < 1 / limit, like(x, 1 / if_large), 1));
  };
  const auto square = [&](Expr value) { return scaled(value, 1 / factor) * scaled(value, 1 / factor); };
  const Expr length = select(is_nan(x) | is_nan(y), not_a_number, scaled(sqrt(square(x) + square(y)), factor));
  return select(is_infinite(x) | is_infinite(y), infinity, length);
}

}  // namespace weft::ir::math
