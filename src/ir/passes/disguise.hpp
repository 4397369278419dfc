// Values that a driver's compiler cannot see through.
#pragma once

#include "ir/formula.hpp"

namespace weft::ir {

/// Zero, but the driver does not know that there is always a group. It is not made from a condition, since the driver
/// would then be free to work it out in fewer bits.
inline Expr hidden_zero(Builder& b, Type type = Type::u32) {
  const Expr groups = bitcast(b.builtin(Builtin::groups), Type::i32);
  return convert(apply(Op::bit_not, (groups | apply(Op::negate, groups)) >> 31), type);
}

/// The same number, but the driver cannot work out any of its bits.
inline Expr disguised(Expr x) { return bitcast(bits_of(x) ^ hidden_zero(*x.builder, bits_of(x).type()), x.type()); }

}  // namespace weft::ir
