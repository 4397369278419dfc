#include "ir/passes/half_floats.hpp"

namespace weft::ir {
namespace {

constexpr std::uint32_t f16_rebias = (127 - 15) << 23;
constexpr std::uint32_t f16_infinity = 0x7c00;
constexpr std::uint32_t f32_infinity = 0x7f800000;

/// Drops the low bits, rounding to nearest with ties to even.
Expr shift_rounding(Expr bits, unsigned count) {
  return (bits + ((bits >> count) & 1) + ((1U << (count - 1)) - 1)) >> count;
}

/// To an f32 whose last bit is set if any was lost, so that rounding it again is as good as rounding once.
Expr to_odd_float(Expr x, Type half) {
  const Type type = x.type();
  if (type == Type::f64) {
    const Expr nearest = convert(x, Type::f32);
    const Expr back = convert(nearest, Type::f64);
    const Expr overshot = apply(Op::abs, back) > apply(Op::abs, x);
    const Expr odd = bitcast((bits_of(nearest) - convert(overshot, Type::u32)) | 1, Type::f32);
    return select(equal(back, x) | apply(Op::is_nan, x), nearest, odd);
  }
  // An integer that an f32 cannot hold is infinite as an f16.
  if (!type.is_integer() || half == Type::f16) return convert(x, Type::f32);
  const Expr magnitude = bits_of(apply(Op::abs, x));
  const Expr lost_bits = max(type.bits() - apply(Op::leading_zeros, magnitude), 24) - 24;
  const Expr kept = (magnitude >> lost_bits) << lost_bits;
  const Expr odd = convert(kept | (convert(not_equal(kept, magnitude), kept.type()) << lost_bits), Type::f32);
  return select(x < 0, -odd, odd);
}

}  // namespace

Expr HalfFloats::widen(Expr bits, Type type) const {
  if (type == Type::bf16) return bitcast(bits << 16, Type::f32);
  if (native_f16) return bits.builder->compute(Op::unpack_f16, {bits}, Type::f32);
  const Expr magnitude = bits & 0x7fff;
  const Expr normal =
      select(magnitude >= f16_infinity, (magnitude << 13) | f32_infinity, (magnitude << 13) + f16_rebias);
  const Expr tiny = bits_of(convert(magnitude, Type::f32) * 0x1p-24);
  return bitcast(select(magnitude < 0x400, tiny, normal) | ((bits & 0x8000) << 16), Type::f32);
}

Expr HalfFloats::round(Expr x, Type type) const {
  x = to_odd_float(x, type);
  const Expr bits = bits_of(x);
  const Expr magnitude = bits & 0x7fffffff;
  const Expr is_nan = magnitude > f32_infinity;
  if (type == Type::bf16) return select(is_nan, (bits >> 16) | 0x40, shift_rounding(bits, 16));
  if (native_f16) return x.builder->compute(Op::pack_f16, {x}, Type::u32);
  const Expr normal = min(shift_rounding(magnitude - f16_rebias, 13), f16_infinity);
  const Expr tiny = convert(min(max(apply(Op::round, bitcast(magnitude, Type::f32) * 0x1p24), 0), 0x400), Type::u32);
  const Expr finite = select(magnitude < f16_rebias + (1U << 23), tiny, normal);
  return select(is_nan, 0x7e00, finite) | ((bits >> 16) & 0x8000);
}

}  // namespace weft::ir
