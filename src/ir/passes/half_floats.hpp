#pragma once

#include "ir/formula.hpp"

namespace weft::ir {

/// Conversions of f16 and bf16, which are given as their bits in a u32.
struct HalfFloats {
  bool native_f16 = false;

  /// To an f32, exactly.
  Expr widen(Expr bits, Type type) const;
  /// From any other scalar, to nearest with ties to even.
  Expr round(Expr x, Type type) const;
};

}  // namespace weft::ir
