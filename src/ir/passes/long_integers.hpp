// Operations on 64-bit integers, from simpler ones.
#pragma once

#include "ir/formula.hpp"

namespace weft::ir {

Expr long_mul_high(Expr a, Expr b);

/// `op` is div or rem, and only div if they are signed. The divisor is not 0.
Expr long_divide(Op op, Expr a, Expr divisor);

/// A popcount, a count of zeros or a reversal, which Vulkan does only on 32 bits.
Expr long_bit_operation(Op op, Expr x);

}  // namespace weft::ir
