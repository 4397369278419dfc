// Scans across a subgroup and across a group's subgroups, for any type, operator and subgroup size.
#pragma once

#include "weft/language.hpp"

namespace weft::algorithms {

using Count = Val<std::uint32_t>;

inline Value select(const Val<bool>& condition, Value a, Value b) {
  return trace::compute(Op::select, untyped(condition), a, b);
}

/// All threads of the subgroup must be active.
Value subgroup_inclusive_scan(Value value, const Operator& op);

/// The same, but each thread gets the total.
Value subgroup_fold(Value value, const Operator& op);

struct AcrossSubgroups {
  Value before;  ///< The totals of the earlier subgroups; unspecified in the first.
  Value total;   ///< Of the group.
};

/// `total` is read in the last thread of each subgroup. It has a barrier, and needs another before it runs again.
AcrossSubgroups scan_across_subgroups(Value total, const Operator& op, Where where = Where::current());

}  // namespace weft::algorithms
