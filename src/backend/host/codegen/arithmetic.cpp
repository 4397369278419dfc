#include "backend/host/codegen/arithmetic.hpp"

#include <fmt/format.h>

#include "ir/ir.hpp"
#include "weft/error.hpp"

namespace weft::host {
namespace {

Ref convert(Emitter& e, Ref a, Type from, Type to) {
  if (to == Type::boolean) {
    return from.is_float() ? e.compare(LLVMRealUNE, a, zero(type_of(a))) : e.compare(LLVMIntNE, a, zero(type_of(a)));
  }
  if (from.is_float() && to.is_float()) return e.cast(to == Type::f64 ? LLVMFPExt : LLVMFPTrunc, a, e.scalar(to));
  if (to.is_float()) return e.cast(from.is_signed() ? LLVMSIToFP : LLVMUIToFP, a, e.scalar(to));
  // An inactive lane may be out of range.
  if (from.is_float()) return e.freeze(e.cast(to.is_signed() ? LLVMFPToSI : LLVMFPToUI, a, e.scalar(to)));
  return e.resize(a, to.bits(), from.is_signed());
}

/// CPUs divide vectors of floats only, and a double's quotient of two 32-bit integers truncates to the exact one.
Ref divide(Emitter& e, Type type, Ref a, Ref b) {
  if (!is_vector(a) || type.size() > 4 || WEFT_LLVM(IsConstant)(b) != 0) {
    return e.binary(type.is_signed() ? LLVMSDiv : LLVMUDiv, a, b);
  }
  Ref quotient = e.binary(LLVMFDiv, convert(e, a, type, Type::f64), convert(e, b, type, Type::f64));
  return convert(e, quotient, Type::f64, type);
}

Ref multiply_high(Emitter& e, Type type, Ref a, Ref b) {
  const std::size_t bits = type.bits();
  Ref product = e.binary(LLVMMul, e.resize(a, 2 * bits, type.is_signed()), e.resize(b, 2 * bits, type.is_signed()));
  return e.resize(e.binary(LLVMLShr, product, bits), bits);
}

Ref integer_operation(Emitter& e, Op op, Type type, Ref a, Ref b) {
  const bool is_signed = type.is_signed();
  Ref no_poison = zero(e.integer(1));
  switch (op) {
    case Op::add: return e.binary(LLVMAdd, a, b);
    case Op::sub: return e.binary(LLVMSub, a, b);
    case Op::mul: return e.binary(LLVMMul, a, b);
    case Op::div: return divide(e, type, a, b);
    case Op::rem: return e.binary(LLVMSub, a, e.binary(LLVMMul, divide(e, type, a, b), b));
    case Op::negate: return e.binary(LLVMSub, zero(type_of(a)), a);
    case Op::abs: return is_signed ? e.intrinsic("abs", {a, no_poison}) : a;
    case Op::min: return e.intrinsic(is_signed ? "smin" : "umin", {a, b});
    case Op::max: return e.intrinsic(is_signed ? "smax" : "umax", {a, b});
    case Op::bit_and: return e.binary(LLVMAnd, a, b);
    case Op::bit_or: return e.binary(LLVMOr, a, b);
    case Op::bit_xor: return e.binary(LLVMXor, a, b);
    case Op::bit_not: return e.invert(a);
    case Op::shift_left: return e.binary(LLVMShl, a, b);
    case Op::shift_right: return e.binary(is_signed ? LLVMAShr : LLVMLShr, a, b);
    case Op::mul_high: return multiply_high(e, type, a, b);
    case Op::popcount: return e.intrinsic("ctpop", {a});
    case Op::reverse_bits: return e.intrinsic("bitreverse", {a});
    case Op::leading_zeros: return e.intrinsic("ctlz", {a, no_poison});
    case Op::trailing_zeros: return e.intrinsic("cttz", {a, no_poison});
    case Op::equal: return e.compare(LLVMIntEQ, a, b);
    case Op::less: return e.compare(is_signed ? LLVMIntSLT : LLVMIntULT, a, b);
    case Op::less_equal: return e.compare(is_signed ? LLVMIntSLE : LLVMIntULE, a, b);
    case Op::unpack_f16: return e.cast(LLVMFPExt, e.cast(LLVMBitCast, e.resize(a, 16), e.half()), e.scalar(Type::f32));
    default: return nullptr;
  }
}

/// With no instruction for it, LLVM would call the C library for each lane. Adding the power of two from which all
/// floats are whole rounds to nearest, and one step corrects that.
Ref round_by_adding(Emitter& e, Op op, Type type, Ref a) {
  Ref whole = constant(type_of(a), std::uint64_t{1} << (type == Type::f32 ? 23 : 52));
  Ref size = e.intrinsic("fabs", {a});
  Ref rounded = e.binary(LLVMFSub, e.binary(LLVMFAdd, size, whole), whole);
  if (op != Op::round) {
    Ref target = op == Op::trunc ? size : a;
    if (op != Op::trunc) rounded = e.intrinsic("copysign", {rounded, a});
    Ref overshot = e.compare(op == Op::ceil ? LLVMRealOLT : LLVMRealOGT, rounded, target);
    rounded = e.select(overshot, e.binary(op == Op::ceil ? LLVMFAdd : LLVMFSub, rounded, 1), rounded);
  }
  return e.select(e.compare(LLVMRealOLT, size, whole), e.intrinsic("copysign", {rounded, a}), a);
}

Ref float_operation(Emitter& e, const Isa& isa, Op op, Type type, std::span<const Ref> operands) {
  Ref a = operands.front();
  Ref b = operands.back();
  switch (op) {
    case Op::add: return e.binary(LLVMFAdd, a, b);
    case Op::sub: return e.binary(LLVMFSub, a, b);
    case Op::mul: return e.binary(LLVMFMul, a, b);
    case Op::div: return e.binary(LLVMFDiv, a, b);
    case Op::negate: return e.negate(a);
    case Op::abs: return e.intrinsic("fabs", {a});
    case Op::min: return e.intrinsic("minnum", {a, b});
    case Op::max: return e.intrinsic("maxnum", {a, b});
    case Op::equal: return e.compare(LLVMRealOEQ, a, b);
    case Op::less: return e.compare(LLVMRealOLT, a, b);
    case Op::less_equal: return e.compare(LLVMRealOLE, a, b);
    case Op::is_nan: return e.compare(LLVMRealUNO, a, a);
    case Op::fma: return e.intrinsic(isa.modern_floats ? "fma" : "fmuladd", {a, operands[1], b});
    case Op::sqrt: return e.intrinsic("sqrt", {a});
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
    case Op::round:
      if (!isa.modern_floats) return round_by_adding(e, op, type, a);
      return e.intrinsic(op == Op::round ? "roundeven" : ir::traits(op).name, {a});
    case Op::pack_f16: return e.resize(e.cast(LLVMBitCast, e.cast(LLVMFPTrunc, a, e.half()), e.integer(16)), 32);
    default: return nullptr;
  }
}

}  // namespace

Ref emit_operation(Emitter& e, const Isa& isa, Op op, Type type, Type result, std::span<const Ref> operands) {
  if (op == Op::select) return e.select(operands[0], operands[1], operands[2]);
  if (op == Op::bitcast) return e.cast(LLVMBitCast, operands[0], e.scalar(result));
  if (op == Op::convert) return convert(e, operands[0], type, result);
  Ref value = type.is_float() ? float_operation(e, isa, op, type, operands)
                              : integer_operation(e, op, type, operands.front(), operands.back());
  if (value == nullptr) throw Error(fmt::format("{} of {} was not lowered", ir::traits(op).name, type.name()));
  return value;
}

}  // namespace weft::host
