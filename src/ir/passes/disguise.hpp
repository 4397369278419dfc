// Values that a driver's compiler cannot see through.
#pragma once

#include "ir/evaluate.hpp"
#include "ir/formula.hpp"

namespace weft::ir {

/// False, but the driver does not know that there is always a group.
inline Expr never(Builder& b) { return equal(b.builtin(Builtin::groups), 0); }

/// The same number, but the driver cannot work out any of its bits.
inline Expr disguised(Expr x) {
  const Expr bits = bits_of(x);
  return bitcast(bits ^ select(never(*x.builder), like(bits, highest_integer(bits.type())), 0), x.type());
}

}  // namespace weft::ir
