// How one scan serves many runs.
#pragma once

#include "algorithms/monoid.hpp"

namespace weft::algorithms {

/// The same operator, but one whose identity cannot show in a total. The minimum of NaNs and infinity is infinity, so
/// over floats `min` and `max` become functions, which are never given an identity.
inline AnyOperator hiding_identity(const AnyOperator& op, Type type) {
  Type scalar = type;
  while (scalar.is_aggregate()) scalar = scalar.part(0);
  if (!op.is_built_in() || !scalar.is_float() || (op.built_in() != Op::min && op.built_in() != Op::max)) return op;
  const auto apply = [&](std::span<const Value> x) { return trace::compute(op.built_in(), x[0], x[1]); };
  return AnyFunction({type, type}, apply, false);
}

/// Over pairs of the restarts that a stretch holds, as a count or a bool, and the total of what follows the last.
/// `totals` never combines values from either side of a restart.
inline Monoid restarting(const Monoid& totals, Type restarts) {
  const Value none = trace::zero(restarts);
  const auto combine = [=](Value a, Value b) {
    const Val<bool> goes_on(trace::compute(Op::equal, b.part(0), none));
    return tuple({trace::compute(restarts == Type::boolean ? Op::bit_or : Op::add, a.part(0), b.part(0)),
                  totals(select(goes_on, a.part(1), totals.identity()), b.part(1))});
  };
  const auto scan = [=](Value own) {
    const Count since = threads_since(!Val<bool>(trace::compute(Op::equal, own.part(0), none)));
    const Count lane = Thread().subgroup_thread_id();
    return tuple({restarts == Type::boolean ? untyped(since <= lane) : subgroup_inclusive_scan(own.part(0), Op::add),
                  subgroup_scan_within(own.part(1), totals, min(since, lane))});
  };
  return {tuple({none, totals.identity()}), combine, false, scan};
}

}  // namespace weft::algorithms
