// The float functions, built from arithmetic for both f32 and f64.
//
// None relies on a fused multiply-add, on denormals or on how a device compares NaNs, and a product may be fused into
// a sum anywhere. What one gives for a NaN is unspecified: expand_math passes NaNs around them.
#pragma once

#include "ir/formula.hpp"

namespace weft::ir::math {

Expr exp(Expr x);
Expr exp2(Expr x);
Expr expm1(Expr x);
/// e to the power of `high + low`, a sum that has more digits than one float.
Expr exp_of_sum(Expr high, Expr low);
Expr sinh(Expr x);
Expr cosh(Expr x);
Expr tanh(Expr x);

Expr log(Expr x);
Expr log2(Expr x);
Expr log1p(Expr x);
Expr asinh(Expr x);
Expr acosh(Expr x);
Expr atanh(Expr x);

Expr erf(Expr x);
Expr cbrt(Expr x);
/// These two handle NaNs themselves: pow(1, NaN) and pow(NaN, 0) are 1, and hypot(infinity, NaN) is infinite.
Expr pow(Expr x, Expr y);
Expr hypot(Expr x, Expr y);

/// The magnitude of an angle as whole quarter turns and a rest within an eighth of a turn.
struct Angle {
  Expr original;
  Expr quarters;  ///< An unsigned integer of the float's size. Only its two lowest bits count.
  Expr rest;      ///< NaN for an infinite angle.
};
Angle reduce_angle(Expr x);
Expr sin(const Angle& angle);
Expr cos(const Angle& angle);
Expr tan(const Angle& angle);

Expr asin(Expr x);
Expr acos(Expr x);
Expr atan2(Expr y, Expr x);

/// Exact.
Expr fmod(Expr x, Expr y);

}  // namespace weft::ir::math
