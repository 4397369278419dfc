#include "backend/host/codegen/atomics.hpp"

#include <array>

#include "backend/host/codegen/address.hpp"
#include "backend/host/codegen/arithmetic.hpp"

namespace weft::host {
namespace {

/// One lane's update. The operands that it does not take are null.
struct Update {
  const ir::Node& node;
  Type type;
  Ref where;
  Ref operand;
  Ref expected;
};

struct Combination {
  Op op;
  LLVMAtomicRMWBinOp instruction;
};

Combination combination(AtomicOp op, Type type) {
  switch (op) {
    case AtomicOp::add: return {Op::add, type.is_float() ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd};
    case AtomicOp::min: return {Op::min, type.is_signed() ? LLVMAtomicRMWBinOpMin : LLVMAtomicRMWBinOpUMin};
    case AtomicOp::max: return {Op::max, type.is_signed() ? LLVMAtomicRMWBinOpMax : LLVMAtomicRMWBinOpUMax};
    case AtomicOp::bit_and: return {Op::bit_and, LLVMAtomicRMWBinOpAnd};
    case AtomicOp::bit_or: return {Op::bit_or, LLVMAtomicRMWBinOpOr};
    case AtomicOp::bit_xor: return {Op::bit_xor, LLVMAtomicRMWBinOpXor};
    default: return {Op::select, LLVMAtomicRMWBinOpXchg};
  }
}

LLVMAtomicOrdering ordering(MemoryOrder order) {
  constexpr std::array orderings{LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingAcquire, LLVMAtomicOrderingRelease,
                                 LLVMAtomicOrderingAcquireRelease};
  return orderings[static_cast<std::size_t>(order)];
}

Ref update_buffer(Emitter& e, const Update& u) {
  const LLVMAtomicOrdering order = ordering(u.node.order);
  if (u.node.atomic == AtomicOp::load || u.node.atomic == AtomicOp::store) {
    Ref access = u.operand != nullptr ? e.store(u.operand, u.where, u.type.size())
                                      : e.load(e.scalar(u.type), u.where, u.type.size());
    WEFT_LLVM(SetOrdering)(access, order);
    return u.operand != nullptr ? u.operand : access;
  }
  if (u.node.atomic == AtomicOp::compare_exchange) {
    const bool acquires = u.node.order == MemoryOrder::acquire || u.node.order == MemoryOrder::acquire_release;
    const LLVMAtomicOrdering on_failure = acquires ? LLVMAtomicOrderingAcquire : LLVMAtomicOrderingMonotonic;
    Ref outcome = WEFT_LLVM(BuildAtomicCmpXchg)(e.builder(), u.where, u.expected, u.operand, order, on_failure, 0);
    return WEFT_LLVM(BuildExtractValue)(e.builder(), outcome, 0, "");
  }
  const LLVMAtomicRMWBinOp instruction = combination(u.node.atomic, u.type).instruction;
  return WEFT_LLVM(BuildAtomicRMW)(e.builder(), instruction, u.where, u.operand, order, 0);
}

Ref update_shared(Emitter& e, const Isa& isa, const Update& u) {
  Ref before = e.load(e.scalar(u.type), u.where);
  if (u.node.atomic == AtomicOp::load) return before;
  Ref after = u.operand;
  if (u.node.atomic == AtomicOp::compare_exchange) {
    after = e.select(e.compare(LLVMIntEQ, before, u.expected), u.operand, before);
  } else if (u.node.atomic >= AtomicOp::add) {
    after =
        emit_operation(e, isa, combination(u.node.atomic, u.type).op, u.type, u.type, std::array{before, u.operand});
  }
  e.store(after, u.where);
  return before;
}

}  // namespace

void emit_update(Subgroup& s, ir::Id id) {
  Emitter& e = s.e;
  const ir::Node& node = s.module[id];
  const Type type = node.atomic == AtomicOp::load ? node.type : s.module.operand(node, ir::value_operand).type;
  const bool in_group = s.module.operand(node, ir::memory_operand).code == ir::Code::shared_array;
  LLVMTypeRef results_type = vector_of(e.scalar(type), s.plan.lanes);

  const auto spilled = [&](std::size_t operand, std::size_t place) -> Ref {
    if (operand >= node.operands.size() || s.shape(node.operands[operand]).is_uniform()) return nullptr;
    return e.spill(s.vector(node.operands[operand]), place);
  };
  const std::array spills{spilled(ir::value_operand, 1), spilled(ir::expected_operand, 2)};
  const auto in_lane = [&](std::size_t operand, Ref lane) -> Ref {
    if (Ref spill = spills[operand - ir::value_operand])
      return e.load(e.scalar(type), e.offset(spill, lane, type.size()));
    return operand < node.operands.size() ? s.held(node.operands[operand]) : nullptr;
  };

  const Address address(s, id);
  Ref results = s.plan.lifetimes.end[id] != 0 ? e.spill(zero(results_type), 3) : nullptr;
  address.for_each_lane([&](Ref where, Ref lane) {
    const Update update{node, type, where, in_lane(ir::value_operand, lane), in_lane(ir::expected_operand, lane)};
    Ref before = in_group ? update_shared(e, s.plan.isa, update) : update_buffer(e, update);
    if (results != nullptr) e.store(before, e.offset(results, lane, type.size()));
  });
  if (results != nullptr) s.define(id, e.load(results_type, results));
  address.report();
}

}  // namespace weft::host
