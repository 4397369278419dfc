#include "backend/host/codegen/subgroup.hpp"

#include "backend/host/call.hpp"

namespace weft::host {

Subgroup::Subgroup(Emitter& emitter, const ir::Module& kernel, const Plan& kernel_plan, Ref frame)
    : e(emitter),
      module(kernel),
      plan(kernel_plan),
      origins(kernel.nodes.size()),
      frame_(frame),
      mask_(e.slot(mask_type())),
      values_(kernel.nodes.size()) {}

LLVMTypeRef Subgroup::held_type(ir::Id id) const {
  LLVMTypeRef type = module[id].code == ir::Code::buffer ? e.pointer() : e.scalar(module[id].type);
  return shape(id).kind == Shape::linear ? type : vector_of(type, plan.lanes);
}

Ref Subgroup::place_in_frame(ir::Id id) {
  const std::optional<std::uint64_t> offset = plan.scratch.offsets[id];
  if (!offset || is_ambient(module[id])) return nullptr;
  return e.offset(frame_, e.i64(static_cast<std::int64_t>(*offset)));
}

Ref Subgroup::constant_of(Type type, std::uint64_t bits) {
  if (!type.is_float()) return constant(e.scalar(type), bits);
  return e.cast(LLVMBitCast, constant(e.integer(type.bits()), bits), e.scalar(type));
}

Ref Subgroup::held(ir::Id id) {
  if (module[id].code == ir::Code::constant) return constant_of(module[id].type, module[id].value);
  Ref place = place_in_frame(id);
  return place != nullptr ? e.load(held_type(id), place) : values_[id];
}

Ref Subgroup::vector(ir::Id id) {
  if (shape(id).kind != Shape::linear) return held(id);
  Ref first = e.splat(held(id), plan.lanes);
  return shape(id).stride == 0 ? first : e.binary(LLVMAdd, first, Emitter::ramp(type_of(first), shape(id).stride));
}

Ref Subgroup::in_lane(ir::Id id, Ref lane) {
  if (shape(id).kind != Shape::linear) return e.extract(held(id), e.binary(LLVMAnd, lane, plan.lanes - 1));
  if (shape(id).stride == 0) return held(id);
  Ref steps = e.resize(lane, module[id].type.bits());
  return e.binary(LLVMAdd, held(id), e.binary(LLVMMul, steps, static_cast<std::uint64_t>(shape(id).stride)));
}

void Subgroup::define(ir::Id id, Ref value) {
  if (shape(id).kind == Shape::linear && is_vector(value)) value = e.extract(value, e.u32(0));
  if (Ref place = place_in_frame(id)) e.store(value, place);
  values_[id] = value;
}

Ref Subgroup::place_of(ir::Id variable) {
  Ref place = place_in_frame(variable);
  return place != nullptr ? place : values_[variable];
}

// LLVM may take an undefined lane to be anything at each use, which would spoil masks made from it.
void Subgroup::declare(ir::Id variable) {
  if (!plan.scratch.offsets[variable]) values_[variable] = e.slot(held_type(variable));
  e.store(zero(held_type(variable)), place_of(variable));
}

Ref Subgroup::load(ir::Id variable) { return e.load(held_type(variable), place_of(variable)); }

void Subgroup::store(ir::Id variable, ir::Id value, bool masked) {
  Ref stored = shape(variable).kind == Shape::linear ? held(value) : vector(value);
  e.store(masked ? e.select(mask(), stored, load(variable)) : stored, place_of(variable));
}

Ref Subgroup::mask() { return full_ ? ones(mask_type()) : e.load(mask_type(), mask_); }

void Subgroup::set_mask(Ref mask) {
  e.store(mask, mask_);
  full_ = is_full(mask);
}

Ref call_field(Emitter& e, LLVMTypeRef type, std::size_t offset) {
  return e.load(type, e.offset(e.parameter(0), e.i64(static_cast<std::int64_t>(offset))));
}

void Subgroup::observe(ir::Id id, Ref indices) {
  if (!plan.observed) return;
  Ref address = indices != nullptr ? e.spill(indices, 0) : zero(e.pointer());
  e.call(call_field(e, e.pointer(), offsetof(Call, observe)), nullptr,
         {call_field(e, e.pointer(), offsetof(Call, observer)), e.u32(id), address});
}

}  // namespace weft::host
