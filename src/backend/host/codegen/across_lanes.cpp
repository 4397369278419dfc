#include "backend/host/codegen/across_lanes.hpp"

#include <algorithm>
#include <array>

#include "backend/host/codegen/arithmetic.hpp"
#include "ir/evaluate.hpp"

namespace weft::host {
namespace {

Ref ballot(Subgroup& s, const ir::Node& node) {
  Emitter& e = s.e;
  if (32 * node.value >= s.plan.lanes) return e.u32(0);
  Ref votes = e.bits(e.both(s.mask(), s.vector(node.operands[0])));
  return e.resize(e.binary(LLVMLShr, votes, 32 * node.value), 32);
}

Ref shuffle(Subgroup& s, const ir::Node& node) {
  Emitter& e = s.e;
  const auto [value, lane] = std::pair(node.operands[0], node.operands[1]);
  if (s.shape(value).is_uniform()) return s.held(value);
  if (s.shape(lane).is_uniform()) return s.in_lane(value, s.held(lane));

  Ref source = s.vector(value);
  Ref picks = e.binary(LLVMAnd, s.vector(lane), s.plan.lanes - 1);
  if (s.plan.lanes > s.plan.isa.lanes && node.type != Type::boolean) {
    Ref addresses = e.offset(e.spill(source, 0), picks, node.type.size());
    return e.masked_load(type_of(source), addresses, ones(s.mask_type()));
  }
  // LLVM has no shuffle by a variable, but finds the CPU's in this pattern.
  Ref result = source;
  for (std::uint32_t i = 0; i < s.plan.lanes; ++i) {
    result = e.insert(result, e.extract(source, e.extract(picks, e.u32(i))), e.u32(i));
  }
  return result;
}

Ref collective(Subgroup& s, const ir::Node& node) {
  Emitter& e = s.e;
  const std::uint32_t lanes = s.plan.lanes;
  Ref identity = e.splat(s.constant_of(node.type, ir::identity(node.op, node.type)), lanes);
  const auto moved_up = [&](Ref values, unsigned distance) {
    std::vector<unsigned> picks(lanes);
    for (unsigned lane = 0; lane < lanes; ++lane) picks[lane] = lanes + lane - distance;
    return e.shuffle(identity, values, picks);
  };

  Ref totals = e.select(s.mask(), s.vector(node.operands[0]), identity);
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    totals =
        emit_operation(e, s.plan.isa, node.op, node.type, node.type, std::array{moved_up(totals, distance), totals});
  }
  if (node.collective == Collective::reduce) return e.extract(totals, e.u32(lanes - 1));
  return node.collective == Collective::inclusive_scan ? totals : moved_up(totals, 1);
}

}  // namespace

Ref emit_subgroup_operation(Subgroup& s, const ir::Node& node) {
  switch (node.code) {
    case ir::Code::ballot: return ballot(s, node);
    case ir::Code::shuffle: return shuffle(s, node);
    case ir::Code::collective: return collective(s, node);
    default: return s.in_lane(node.operands[0], s.e.first(s.mask()));
  }
}

}  // namespace weft::host
