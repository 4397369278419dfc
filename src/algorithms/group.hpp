// Scans across a subgroup and across a group's subgroups, for any type, operator and subgroup size.
#pragma once

#include "weft/language.hpp"

namespace weft::algorithms {

using Count = Val<std::uint32_t>;

constexpr std::uint32_t max_subgroup_size = 128;

inline Value select(const Val<bool>& condition, Value a, Value b) {
  return trace::compute(Op::select, untyped(condition), a, b);
}

/// All threads of the subgroup must be active.
Value subgroup_inclusive_scan(Value value, const Operator& op);

/// The same, but each thread takes in only the `reach` threads before it. None reaches past where one of those does.
Value subgroup_scan_within(Value value, const Operator& op, const Count& reach);

/// How far back the nearest thread of the subgroup is where this holds, counting from 0 for this one. If there is
/// none, it is one more than this thread's number.
Count threads_since(const Val<bool>& condition);

/// The first thread of the subgroup where this holds, or the count of threads if there is none.
Count first_thread_where(const Val<bool>& condition);

/// As the scan, but each thread gets the total.
Value subgroup_fold(Value value, const Operator& op);

struct AcrossSubgroups {
  Value before;  ///< The totals of the earlier subgroups; unspecified in the first.
  Value total;   ///< Of the group.
};

/// `total` is read in the last thread of each subgroup. It has a barrier, and needs another before it runs again.
AcrossSubgroups scan_across_subgroups(Value total, const Operator& op, Where where = Where::current());

}  // namespace weft::algorithms
