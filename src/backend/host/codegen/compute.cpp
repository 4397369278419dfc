#include "backend/host/codegen/compute.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "backend/host/codegen/arithmetic.hpp"

namespace weft::host {
namespace {

using ir::Code;
using ir::Id;

/// If something else needs the fields one by one, their steps are done twice.
constexpr std::size_t max_interleaved_steps = 48;

/// How many low bits of an integer may be set, rounded up to a size that vectors have.
unsigned narrowest_bits(const ir::Module& module, Id id, int depth = 3) {
  const ir::Node& node = module[id];
  const auto of_operand = [&](std::size_t i) { return narrowest_bits(module, node.operands[i], depth - 1); };
  const auto fitting = [](std::uint64_t bits) {
    return static_cast<unsigned>(std::bit_ceil(std::max<std::uint64_t>(bits, 8)));
  };
  if (node.code == Code::constant) return fitting(static_cast<unsigned>(std::bit_width(node.value)));
  if (node.code == Code::read) return 8 * node.access.size;
  if (node.code != Code::compute || depth == 0) return node.type.bits();
  switch (node.op) {
    case Op::bitcast: return of_operand(0);
    case Op::bit_and: return std::min(of_operand(0), of_operand(1));
    case Op::min:
    case Op::max: return std::max(of_operand(0), of_operand(1));
    case Op::shift_right:
      if (node.type.is_signed() || module.operand(node, 1).code != Code::constant) return node.type.bits();
      return fitting(node.type.bits() - module.operand(node, 1).value);
    default: return node.type.bits();
  }
}

/// Does on `operands` what each of the nodes does. LLVM narrows most arithmetic on promoted bytes, but not min and max.
Ref apply(Subgroup& s, std::span<const Id> nodes, std::vector<Ref> operands) {
  const ir::Node& node = s.module[nodes[0]];
  const Type type = s.module[node.operands.back()].type;
  unsigned bits = 0;
  if (type.is_integer() && (node.op == Op::min || node.op == Op::max)) {
    for (const Id id : nodes) bits = std::max(bits, narrowest_bits(s.module, id));
  }
  if (bits == 0 || bits >= 32 || !is_vector(operands[0]))
    return emit_operation(s.e, s.plan.isa, node.op, type, node.type, operands);
  for (Ref& operand : operands) operand = s.e.resize(operand, bits);
  const Type narrow = Type::integer(bits / 8, false);
  return s.e.resize(emit_operation(s.e, s.plan.isa, node.op, narrow, narrow, operands), type.bits());
}

class Interleaver {
 public:
  explicit Interleaver(Subgroup& subgroup) : s_(subgroup) {}

  Ref of(const std::vector<Id>& fields) {
    if (const auto known = done_.find(fields); known != done_.end()) return known->second;
    if (++steps_ > max_interleaved_steps) return nullptr;
    const ir::Node& first = s_.module[fields[0]];
    const auto all = [&](const auto& holds) { return std::ranges::all_of(fields, holds); };
    Ref result = nullptr;
    if (all([&](Id id) { return s_.shape(id).is_uniform(); })) {
      result = repeated(fields);
    } else if (Ref span = s_.origins[fields[0]].span; span && all([&](Id id) { return s_.origins[id].span == span; })) {
      const auto place = [&](std::size_t field, unsigned lane) { return s_.origins[fields[field]].places[lane]; };
      result = s_.e.resize(picked(span, fields.size(), place), first.type.bits());
    } else if (all([&](Id id) { return takes_same_step(s_.module[id], first); })) {
      result = computed(fields);
    }
    return done_[fields] = result;
  }

 private:
  bool takes_same_step(const ir::Node& a, const ir::Node& b) const {
    return a.code == Code::compute && b.code == Code::compute && a.op == b.op && a.type == b.type &&
           s_.module[a.operands.back()].type == s_.module[b.operands.back()].type;
  }

  Ref picked(Ref from, std::size_t fields, FunctionRef<unsigned(std::size_t, unsigned)> place) {
    std::vector<unsigned> picks;
    for (unsigned lane = 0; lane < s_.plan.lanes; ++lane) {
      for (std::size_t field = 0; field < fields; ++field) picks.push_back(place(field, lane));
    }
    return s_.e.shuffle(from, from, picks);
  }

  Ref repeated(const std::vector<Id>& fields) {
    Ref one_lane = s_.e.splat(s_.held(fields[0]), fields.size());
    for (std::size_t i = 1; i < fields.size(); ++i) one_lane = s_.e.insert(one_lane, s_.held(fields[i]), s_.e.u32(i));
    return picked(one_lane, fields.size(), [](std::size_t field, unsigned) { return static_cast<unsigned>(field); });
  }

  Ref computed(const std::vector<Id>& fields) {
    std::vector<Ref> operands;
    for (std::size_t i = 0; i < s_.module[fields[0]].operands.size(); ++i) {
      std::vector<Id> column(fields.size());
      std::ranges::transform(fields, column.begin(), [&](Id id) { return s_.module[id].operands[i]; });
      if (operands.emplace_back(of(column)) == nullptr) return nullptr;
    }
    return apply(s_, fields, std::move(operands));
  }

  Subgroup& s_;
  std::map<std::vector<Id>, Ref> done_;
  std::size_t steps_ = 0;
};

}  // namespace

Ref emit_compute(Subgroup& s, Id id) {
  const bool scalar = s.shape(id).kind == Shape::linear;
  std::vector<Ref> operands;
  for (const Id operand : s.module[id].operands) operands.push_back(scalar ? s.held(operand) : s.vector(operand));
  return apply(s, {&id, 1}, std::move(operands));
}

bool holds_up_to_a_lane(const Subgroup& s, Id condition) {
  const ir::Node& node = s.module[condition];
  return node.code == Code::compute && node.op == Op::less && cannot_wrap(s.shape(node.operands[0]), s.plan.lanes) &&
         s.shape(node.operands[1]).is_uniform();
}

Ref holds_in_all_lanes(Subgroup& s, Id condition) {
  const ir::Node& node = s.module[condition];
  if (s.plan.scratch.cut || !holds_up_to_a_lane(s, condition)) return s.e.all(s.vector(condition));
  return apply(s, {&condition, 1}, {s.in_lane(node.operands[0], s.e.u32(s.plan.lanes - 1)), s.held(node.operands[1])});
}

// The steps may be from before a barrier, and only their results are kept across it.
Ref compute_interleaved(Subgroup& s, const std::vector<Id>& fields) {
  return s.plan.scratch.cut ? nullptr : Interleaver(s).of(fields);
}

}  // namespace weft::host
