#include "ir/passes/long_integers.hpp"

#include "ir/bytes.hpp"

namespace weft::ir {
namespace {

/// Less than 2^64 / divisor, by under 2. Where the divisor is a constant, so is this.
Expr long_reciprocal(Expr divisor) {
  // The margin is more than the error of any device's division. Each step of Newton's doubles the bits that are right.
  Expr reciprocal = convert((0x1p64 - 0x1p44) / convert(divisor, Type::f32), Type::u64);
  for (int step = 0; step < 2; ++step)
    reciprocal = reciprocal + long_mul_high(reciprocal, apply(Op::negate, divisor) * reciprocal);
  return reciprocal;
}

}  // namespace

Expr long_mul_high(Expr a, Expr b) {
  const Expr x = bits_of(a);
  const Expr y = bits_of(b);
  const auto low = [](Expr v) { return v & 0xffffffffU; };
  const Expr middle = ((x >> 32) * low(y)) + ((low(x) * low(y)) >> 32);
  const Expr high = ((x >> 32) * (y >> 32)) + (middle >> 32) + ((low(middle) + (low(x) * (y >> 32))) >> 32);
  return bitcast(high - select(a < 0, y, 0) - select(b < 0, x, 0), a.type());
}

Expr long_bit_operation(Op op, Expr x) {
  const Expr low = apply(op, low_word(bits_of(x)));
  const Expr high = apply(op, high_word(bits_of(x)));
  switch (op) {
    case Op::reverse_bits: return bitcast(join_words(high, low), x.type());
    case Op::leading_zeros: return convert(select(high < 32, high, low + 32), x.type());
    case Op::trailing_zeros: return convert(select(low < 32, low, high + 32), x.type());
    default: return convert(low + high, x.type());
  }
}

Expr long_divide(Op op, Expr a, Expr divisor) {
  if (a.type().is_signed()) {
    const auto magnitude = [](Expr x) { return bits_of(apply(Op::abs, x)); };
    const Expr quotient = long_divide(op, magnitude(a), magnitude(divisor));
    return bitcast(select((a ^ divisor) < 0, apply(Op::negate, quotient), quotient), a.type());
  }
  Expr quotient = long_mul_high(a, long_reciprocal(divisor));
  Expr rest = a - (quotient * divisor);
  for (int step = 0; step < 2; ++step) {
    quotient = select(rest < divisor, quotient, quotient + 1);
    rest = select(rest < divisor, rest, rest - divisor);
  }
  return op == Op::div ? quotient : rest;
}

}  // namespace weft::ir
