#include "backend/vulkan/spirv/operations.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/validate.hpp"

namespace weft::vulkan::spirv {
namespace {

/// The form of an instruction for each kind of operand.
template <class T>
T by_type(Type type, T if_float, T if_signed, T if_unsigned, T if_bool = {}) {
  if (type == Type::boolean) return if_bool;
  if (type.is_float()) return if_float;
  return type.is_signed() ? if_signed : if_unsigned;
}

/// OpNop if there is none.
spv::Op core_instruction(Op op, Type type) {
  using namespace spv;
  switch (op) {
    case weft::Op::add: return by_type(type, OpFAdd, OpIAdd, OpIAdd);
    case weft::Op::sub: return by_type(type, OpFSub, OpISub, OpISub);
    case weft::Op::mul: return by_type(type, OpFMul, OpIMul, OpIMul);
    case weft::Op::div: return by_type(type, OpFDiv, OpSDiv, OpUDiv);
    case weft::Op::rem: return by_type(type, OpNop, OpNop, OpUMod);
    case weft::Op::negate: return by_type(type, OpFNegate, OpSNegate, OpSNegate);
    case weft::Op::bit_and: return by_type(type, OpNop, OpBitwiseAnd, OpBitwiseAnd, OpLogicalAnd);
    case weft::Op::bit_or: return by_type(type, OpNop, OpBitwiseOr, OpBitwiseOr, OpLogicalOr);
    case weft::Op::bit_xor: return by_type(type, OpNop, OpBitwiseXor, OpBitwiseXor, OpLogicalNotEqual);
    case weft::Op::bit_not: return by_type(type, OpNop, OpNot, OpNot, OpLogicalNot);
    case weft::Op::shift_left: return OpShiftLeftLogical;
    case weft::Op::shift_right: return by_type(type, OpNop, OpShiftRightArithmetic, OpShiftRightLogical);
    case weft::Op::popcount: return OpBitCount;
    case weft::Op::reverse_bits: return OpBitReverse;
    case weft::Op::equal: return by_type(type, OpFOrdEqual, OpIEqual, OpIEqual, OpLogicalEqual);
    case weft::Op::less: return by_type(type, OpFOrdLessThan, OpSLessThan, OpULessThan);
    case weft::Op::less_equal: return by_type(type, OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual);
    case weft::Op::select: return OpSelect;
    default: return OpNop;
  }
}

/// GLSLstd450Bad if there is none.
GLSLstd450 glsl_instruction(Op op, Type type) {
  switch (op) {
    case Op::abs: return by_type(type, GLSLstd450FAbs, GLSLstd450SAbs, GLSLstd450Bad);
    case Op::min: return by_type(type, GLSLstd450NMin, GLSLstd450SMin, GLSLstd450UMin);
    case Op::max: return by_type(type, GLSLstd450NMax, GLSLstd450SMax, GLSLstd450UMax);
    case Op::fma: return GLSLstd450Fma;
    case Op::floor: return GLSLstd450Floor;
    case Op::ceil: return GLSLstd450Ceil;
    case Op::trunc: return GLSLstd450Trunc;
    case Op::round: return GLSLstd450RoundEven;
    case Op::sqrt: return GLSLstd450Sqrt;
    case Op::rsqrt: return GLSLstd450InverseSqrt;
    case Op::exp2: return GLSLstd450Exp2;
    case Op::log2: return GLSLstd450Log2;
    case Op::exp: return GLSLstd450Exp;
    case Op::log: return GLSLstd450Log;
    case Op::pow: return GLSLstd450Pow;
    case Op::sin: return GLSLstd450Sin;
    case Op::cos: return GLSLstd450Cos;
    case Op::tan: return GLSLstd450Tan;
    case Op::asin: return GLSLstd450Asin;
    case Op::acos: return GLSLstd450Acos;
    case Op::atan: return GLSLstd450Atan;
    case Op::atan2: return GLSLstd450Atan2;
    case Op::sinh: return GLSLstd450Sinh;
    case Op::cosh: return GLSLstd450Cosh;
    case Op::tanh: return GLSLstd450Tanh;
    case Op::asinh: return GLSLstd450Asinh;
    case Op::acosh: return GLSLstd450Acosh;
    case Op::atanh: return GLSLstd450Atanh;
    default: return GLSLstd450Bad;
  }
}

spv::Op conversion(Type from, Type to) {
  if (to.is_float()) return by_type(from, spv::OpFConvert, spv::OpConvertSToF, spv::OpConvertUToF);
  if (from.is_float()) return to.is_signed() ? spv::OpConvertFToS : spv::OpConvertFToU;
  return from.is_signed() ? spv::OpSConvert : spv::OpUConvert;
}

/// Through a pair of halves, which is the size of a word.
Word half_conversion(Writer& w, Op op, Word x) {
  const Word half = w.type(Type::f16);
  const Word pair = w.type(Type::array_of(Type::f16, 2));
  if (op == Op::unpack_f16) {
    const Word low = w.value(spv::OpCompositeExtract, half, {w.value(spv::OpBitcast, pair, {x}), 0});
    return w.value(spv::OpFConvert, w.type(Type::f32), {low});
  }
  const Word both = w.value(spv::OpCompositeConstruct, pair, {w.value(spv::OpFConvert, half, {x}), w.null(Type::f16)});
  return w.value(spv::OpBitcast, w.type(Type::u32), {both});
}

spv::Op collective_instruction(Op op, Type type) {
  using namespace spv;
  switch (op) {
    case weft::Op::add: return type.is_float() ? OpGroupNonUniformFAdd : OpGroupNonUniformIAdd;
    case weft::Op::mul: return type.is_float() ? OpGroupNonUniformFMul : OpGroupNonUniformIMul;
    case weft::Op::min: return by_type(type, OpGroupNonUniformFMin, OpGroupNonUniformSMin, OpGroupNonUniformUMin);
    case weft::Op::max: return by_type(type, OpGroupNonUniformFMax, OpGroupNonUniformSMax, OpGroupNonUniformUMax);
    case weft::Op::bit_and: return type.is_integer() ? OpGroupNonUniformBitwiseAnd : OpGroupNonUniformLogicalAnd;
    case weft::Op::bit_or: return type.is_integer() ? OpGroupNonUniformBitwiseOr : OpGroupNonUniformLogicalOr;
    default: return type.is_integer() ? OpGroupNonUniformBitwiseXor : OpGroupNonUniformLogicalXor;
  }
}

Word ballot(Writer& w, Word condition) {
  w.require(spv::CapabilityGroupNonUniformBallot);
  return w.value(spv::OpGroupNonUniformBallot, w.type(Type::array_of(Type::u32, 4)),
                 {w.u32(spv::ScopeSubgroup), condition});
}

}  // namespace

Word compute(Writer& w, const ir::Module& module, const ir::Node& node, const Words& operands) {
  const Type type = module[node.operands.back()].type;
  const Word result = w.type(node.type);
  const Word x = operands[0];
  switch (node.op) {
    case Op::bitcast: return result == w.type(type) ? x : w.value(spv::OpBitcast, result, {x});
    case Op::convert: return w.value(conversion(type, node.type), result, {x});
    case Op::pack_f16:
    case Op::unpack_f16: return half_conversion(w, node.op, x);
    case Op::leading_zeros: return w.value(spv::OpISub, result, {w.u32(31), w.glsl(GLSLstd450FindUMsb, result, {x})});
    case Op::trailing_zeros:
      return w.glsl(GLSLstd450UMin, result, {w.glsl(GLSLstd450FindILsb, result, {x}), w.u32(32)});
    case Op::mul_high: {
      const Word halves = w.declare_type(spv::OpTypeStruct, {result, result});
      const Word product = w.value(type.is_signed() ? spv::OpSMulExtended : spv::OpUMulExtended, halves, operands);
      return w.value(spv::OpCompositeExtract, result, {product, 1});
    }
    default: break;
  }
  if (node.op == Op::abs && !type.is_float() && !type.is_signed()) return x;

  const spv::Op core = core_instruction(node.op, type);
  const GLSLstd450 extended = glsl_instruction(node.op, type);
  if (core == spv::OpNop && extended == GLSLstd450Bad) {
    ir::throw_compile_error(module, node.site,
                            "lowering left an operation that Vulkan lacks: " + std::string(ir::traits(node.op).name));
  }
  const Word id = core != spv::OpNop ? w.value(core, result, operands) : w.glsl(extended, result, operands);
  // This is also what stops a driver from reassociating.
  const bool rounds = node.op <= Op::div || node.op == Op::fma;
  if (type.is_float() && rounds && !module.fast_math) w.decorate(id, spv::DecorationNoContraction);
  return id;
}

Word subgroup_operation(Writer& w, const ir::Node& node, const Words& operands) {
  const Word type = w.type(node.type);
  const Word scope = w.u32(spv::ScopeSubgroup);
  switch (node.code) {
    case ir::Code::ballot:
      return w.value(spv::OpCompositeExtract, type, {ballot(w, operands[0]), static_cast<Word>(node.value)});
    case ir::Code::shuffle:
      w.require(spv::CapabilityGroupNonUniformShuffle);
      return w.value(spv::OpGroupNonUniformShuffle, type, {scope, operands[0], operands[1]});
    case ir::Code::shuffle_up:
      w.require(spv::CapabilityGroupNonUniformShuffleRelative);
      return w.value(spv::OpGroupNonUniformShuffleUp, type, {scope, operands[0], w.u32(static_cast<Word>(node.value))});
    case ir::Code::broadcast_first:
      w.require(spv::CapabilityGroupNonUniformBallot);
      return w.value(spv::OpGroupNonUniformBroadcastFirst, type, {scope, operands[0]});
    default: break;
  }
  if (node.type == Type::boolean && node.collective == Collective::reduce && node.op != Op::bit_xor) {
    w.require(spv::CapabilityGroupNonUniformVote);
    return w.value(node.op == Op::bit_and ? spv::OpGroupNonUniformAll : spv::OpGroupNonUniformAny, type,
                   {scope, operands[0]});
  }
  w.require(spv::CapabilityGroupNonUniformArithmetic);
  constexpr std::array<Word, 3> kinds{spv::GroupOperationReduce, spv::GroupOperationInclusiveScan,
                                      spv::GroupOperationExclusiveScan};
  return w.value(collective_instruction(node.op, node.type), type,
                 {scope, kinds.at(static_cast<std::size_t>(node.collective)), operands[0]});
}

Word reduce_by_scan(Writer& w, ir::Node node, const Words& operands) {
  const Word active = ballot(w, w.constant(Type::boolean, 1));
  const Word last =
      w.value(spv::OpGroupNonUniformBallotFindMSB, w.type(Type::u32), {w.u32(spv::ScopeSubgroup), active});
  node.collective = Collective::inclusive_scan;
  const Word scanned = subgroup_operation(w, node, operands);
  node.code = ir::Code::shuffle;
  return subgroup_operation(w, node, {scanned, last});
}

}  // namespace weft::vulkan::spirv
