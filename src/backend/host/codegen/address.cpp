#include "backend/host/codegen/address.hpp"

#include "backend/host/call.hpp"

namespace weft::host {

Address::Address(Subgroup& subgroup, ir::Id access)
    : s_(subgroup),
      id_(access),
      node_(subgroup.module[access]),
      mask_(s_.e.both(s_.mask(), s_.vector(node_.operands[ir::guard_operand]))) {}

Ref Address::at(Ref index, Ref lane) const {
  Emitter& e = s_.e;
  Ref cell = e.resize(index, 64);
  if (s_.module.operand(node_, ir::memory_operand).code == ir::Code::local_array) {
    cell = e.binary(LLVMAdd, e.binary(LLVMMul, cell, s_.plan.lanes), e.resize(lane, 64));
  }
  Ref start = e.offset(s_.held(node_.operands[ir::memory_operand]), constant(e.integer(64), node_.access.offset));
  return e.offset(start, cell, node_.access.stride);
}

Ref Address::of_all_lanes() const {
  return at(s_.vector(node_.operands[ir::index_operand]), Emitter::ramp(vector_of(s_.e.integer(32), s_.plan.lanes), 1));
}

void Address::for_each_lane(FunctionRef<void(Ref, Ref)> body) const {
  Emitter& e = s_.e;
  const ir::Id index = node_.operands[ir::index_operand];
  if (s_.shape(index).kind == Shape::linear) {
    e.for_each_lane(mask_, [&](Ref lane) { body(at(s_.in_lane(index, lane), lane), lane); });
    return;
  }
  const Type type = s_.module[index].type;
  Ref indices = e.spill(s_.held(index), 0);
  e.for_each_lane(
      mask_, [&](Ref lane) { body(at(e.load(e.scalar(type), e.offset(indices, lane, type.size())), lane), lane); });
}

void Address::report() const {
  if (!s_.plan.observed) return;
  if (s_.module.operand(node_, ir::memory_operand).code == ir::Code::shared_array) {
    Ref indices = s_.vector(node_.operands[ir::index_operand]);
    s_.observe(id_, s_.e.select(mask_, indices, constant(type_of(indices), no_index)));
  } else if (node_.code == ir::Code::update) {
    s_.e.if_(s_.e.any(mask_), [&] { s_.observe(id_); });
  }
}

}  // namespace weft::host
