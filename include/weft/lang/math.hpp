// Math and bit functions, named as in <cmath> and <bit>. On vectors they work element by element.
// None promotes: the result has the type of the operands. docs/kernels.md gives the accuracy of each.
#pragma once

#include <numbers>

#include "weft/lang/convert.hpp"
#include "weft/lang/operators.hpp"

namespace weft {
namespace trace {
Value copysign(Value magnitude, Value sign);
Value is_finite(Value x);
Value rotate_left(Value x, Value count);
}  // namespace trace

namespace detail {

template <class X>
concept TracedNumber = Traced<X> && Number<ScalarOf<X>>;
template <class X>
concept TracedReal = Traced<X> && Real<ScalarOf<X>>;
template <class X>
concept TracedInteger = Traced<X> && Integer<ScalarOf<X>>;
template <class A, class B>
concept NumberOperands = Operands<A, B> && Number<CommonScalar<A, B>>;
template <class A, class B>
concept RealOperands = Operands<A, B> && Real<CommonScalar<A, B>>;
template <class A, class B>
concept IntegerOperands = Operands<A, B> && Integer<CommonScalar<A, B>>;

}  // namespace detail

#define WEFT_UNARY(name, op, Operand)                                     \
  template <detail::Operand X>                                            \
  auto name(const X& x) {                                                 \
    return Val<detail::ValueType<X>>(trace::compute(Op::op, untyped(x))); \
  }
#define WEFT_BINARY(name, op, Operands)                                                                     \
  template <class A, class B>                                                                               \
    requires detail::Operands<A, B>                                                                         \
  auto name(const A& a, const B& b) {                                                                       \
    using S = detail::CommonScalar<A, B>;                                                                   \
    return Val<detail::Common<A, B>>(trace::compute(Op::op, detail::operand<S>(a), detail::operand<S>(b))); \
  }

WEFT_UNARY(abs, abs, TracedNumber)
WEFT_BINARY(min, min, NumberOperands)  // A NaN loses to a number, as in std::fmin.
WEFT_BINARY(max, max, NumberOperands)

WEFT_UNARY(floor, floor, TracedReal)
WEFT_UNARY(ceil, ceil, TracedReal)
WEFT_UNARY(trunc, trunc, TracedReal)
WEFT_UNARY(rint, round, TracedReal)  // Ties go to even.
WEFT_UNARY(sqrt, sqrt, TracedReal)
WEFT_UNARY(rsqrt, rsqrt, TracedReal)
WEFT_UNARY(exp, exp, TracedReal)
WEFT_UNARY(exp2, exp2, TracedReal)
WEFT_UNARY(log, log, TracedReal)
WEFT_UNARY(log2, log2, TracedReal)
WEFT_UNARY(sin, sin, TracedReal)
WEFT_UNARY(cos, cos, TracedReal)
WEFT_UNARY(tan, tan, TracedReal)
WEFT_UNARY(asin, asin, TracedReal)
WEFT_UNARY(acos, acos, TracedReal)
WEFT_UNARY(atan, atan, TracedReal)
WEFT_UNARY(sinh, sinh, TracedReal)
WEFT_UNARY(cosh, cosh, TracedReal)
WEFT_UNARY(tanh, tanh, TracedReal)
WEFT_UNARY(asinh, asinh, TracedReal)
WEFT_UNARY(acosh, acosh, TracedReal)
WEFT_UNARY(atanh, atanh, TracedReal)
WEFT_UNARY(expm1, expm1, TracedReal)
WEFT_UNARY(log1p, log1p, TracedReal)
WEFT_UNARY(cbrt, cbrt, TracedReal)
WEFT_UNARY(erf, erf, TracedReal)
WEFT_BINARY(hypot, hypot, RealOperands)
WEFT_BINARY(atan2, atan2, RealOperands)
WEFT_BINARY(pow, pow, RealOperands)
WEFT_BINARY(fmod, rem, RealOperands)

WEFT_UNARY(popcount, popcount, TracedInteger)
WEFT_UNARY(countl_zero, leading_zeros, TracedInteger)
WEFT_UNARY(countr_zero, trailing_zeros, TracedInteger)
WEFT_UNARY(reverse_bits, reverse_bits, TracedInteger)
WEFT_BINARY(mul_high, mul_high, IntegerOperands)  // The upper half of the full product.

#undef WEFT_BINARY
#undef WEFT_UNARY

template <detail::TracedNumber X, class Low, class High>
auto clamp(const X& x, const Low& low, const High& high) {
  return weft::min(weft::max(x, low), high);
}

/// -1, 0 or 1; 0 for a NaN.
template <detail::TracedNumber X>
auto sign(const X& x) {
  return cast<detail::ScalarOf<X>>(cast<int>(x > 0) - cast<int>(x < 0));
}

/// a * b + c, rounded once on a device that can.
template <class A, class B, class C>
  requires detail::Operands<A, B, C>
auto fma(const A& a, const B& b, const C& c) {
  using Product =
      std::conditional_t<detail::Traced<A> || detail::Traced<B>, Val<detail::Common<A, B>>, detail::Common<A, B>>;
  using S = detail::CommonScalar<Product, C>;
  static_assert(detail::Real<S>, "weft: fma needs floats");
  return Val<detail::Common<Product, C>>(
      trace::compute(Op::fma, detail::operand<S>(a), detail::operand<S>(b), detail::operand<S>(c)));
}

template <class A, class B>
  requires detail::RealOperands<A, B>
auto copysign(const A& magnitude, const B& sign) {
  using S = detail::CommonScalar<A, B>;
  return Val<detail::Common<A, B>>(trace::copysign(detail::operand<S>(magnitude), detail::operand<S>(sign)));
}

/// Ties go away from zero.
template <detail::TracedReal X>
auto round(const X& x) {
  const auto whole = weft::trunc(x);
  return weft::select(weft::abs(x - whole) >= 0.5, whole + weft::copysign(1, x), whole);
}

template <detail::TracedReal X>
auto fract(const X& x) {
  return x - weft::floor(x);
}

template <detail::TracedReal X>
auto log10(const X& x) {
  return weft::log(x) * std::numbers::log10e;
}

/// From `a` at t = 0 to `b` at t = 1.
template <class A, class B, class T>
  requires detail::Operands<A, B, T>
auto lerp(const A& a, const B& b, const T& t) {
  return (a * (1 - t)) + (b * t);
}

template <class Low, class High, detail::TracedReal X>
auto smoothstep(const Low& low, const High& high, const X& x) {
  const auto t = weft::clamp((x - low) / (high - low), 0, 1);
  return t * t * (3 - (2 * t));
}

template <detail::TracedReal X>
auto isnan(const X& x) {
  return Val<detail::Reshaped<X, bool>>(trace::compute(Op::is_nan, untyped(x)));
}
template <detail::TracedReal X>
auto isfinite(const X& x) {
  return Val<detail::Reshaped<X, bool>>(trace::is_finite(untyped(x)));
}
template <detail::TracedReal X>
auto isinf(const X& x) {
  return !(weft::isfinite(x) | weft::isnan(x));
}

template <detail::TracedInteger X, class Count>
auto rotl(const X& x, const Count& count) {
  static_assert(detail::Integer<detail::ScalarOf<Count>>, "weft: a rotation needs integers");
  return Val<detail::Common<X, Count, detail::ScalarOf<X>>>(trace::rotate_left(untyped(x), untyped(count)));
}
template <detail::TracedInteger X, class Count>
auto rotr(const X& x, const Count& count) {
  return weft::rotl(x, 0 - count);
}

}  // namespace weft
