#include "algorithms/group.hpp"

namespace weft {
namespace algorithms {
namespace {

/// No thread reaches as far as `limit`, which is known by the time the kernel is compiled.
Value scan_by_shuffles(Value value, const Operator& op, const Count& reach, const Count& limit) {
  const Place sum = trace::variable(value);
  for (std::uint32_t distance = 1; distance < max_subgroup_size; distance *= 2) {
    if_(distance < limit, [&] {
      const Value own = sum.load();
      sum.store(op.apply_if(distance <= reach, trace::shuffle_up(own, distance), own, own));
    });
  }
  return sum.load();
}

/// An inclusive scan in place, by a group with at least as many threads as there are cells.
void scan_in_shared(Place cells, const Operator& op, Where where) {
  const Count count(cells.length());
  const Count i = min(Thread().thread_id(), count - 1);
  const Val<bool> owns_cell = Thread().thread_id() < count;
  Var<std::uint32_t> distance = 1;
  while_([&] { return distance < count; },
         [&] {
           const Value own = cells.element(untyped(i)).load();
           const Value earlier = cells.element(untyped(max(i, distance) - distance)).load();
           const Value sum = op.apply_if(owns_cell & (i >= distance), earlier, own, own);
           barrier(where);
           if_(owns_cell, [&] { cells.element(untyped(i)).store(sum); });
           barrier(where);
           distance *= 2;
         });
}

}  // namespace

Value subgroup_inclusive_scan(Value value, const Operator& op) {
  if (op.is_built_in()) return trace::subgroup_collective(Collective::inclusive_scan, op.built_in(), value);
  return subgroup_scan_within(value, op, Thread().subgroup_thread_id());
}

Value subgroup_scan_within(Value value, const Operator& op, const Count& reach) {
  return scan_by_shuffles(value, op, reach, Thread().subgroup_threads());
}

Count threads_since(const Val<bool>& condition) {
  const Count lane = Thread().subgroup_thread_id();
  const Value votes = trace::ballot(untyped(condition));
  Var<std::uint32_t> since = lane + 1;
  for (std::uint32_t first = 0; first < max_subgroup_size; first += 32) {
    if_(first < Thread().subgroup_threads(), [&] {
      const Count unseen = first + 31 - min(lane, first + 31);
      const Count seen = Count(votes.part(first / 32)) << unseen;
      if_((lane >= first) & (seen != 0), [&] { since = lane - min(lane, first + 31) + countl_zero(seen); });
    });
  }
  return since;
}

Count first_thread_where(const Val<bool>& condition) {
  const Value votes = trace::ballot(untyped(condition));
  Var<std::uint32_t> first = Thread().subgroup_threads();
  for (std::uint32_t word = max_subgroup_size / 32; word-- > 0;) {
    const Count bits(votes.part(word));
    first = weft::select(bits != 0, (32 * word) + countr_zero(bits), first);
  }
  return first;
}

Value subgroup_fold(Value value, const Operator& op) {
  if (op.is_built_in()) return trace::subgroup_collective(Collective::reduce, op.built_in(), value);
  return trace::shuffle(subgroup_inclusive_scan(value, op), untyped(Thread().subgroup_threads() - 1));
}

AcrossSubgroups scan_across_subgroups(Value total, const Operator& op, Where where) {
  const Thread t;
  const Count count = t.subgroups();
  const Count lane = t.subgroup_thread_id();
  const Place totals = trace::shared(total.type(), untyped(count), false, where);
  if_((lane == t.subgroup_threads() - 1) | (t.thread_id() == t.threads() - 1),
      [&] { totals.element(untyped(t.subgroup_id())).store(total); });
  barrier(where);

  const Count previous = max(t.subgroup_id(), 1) - 1;
  const Place before = trace::variable(total);
  const Place all = trace::variable(total);
  // Both sizes are constants by the time the kernel is compiled, so only one side is kept.
  if_((count <= t.subgroup_threads()) & (t.threads() % t.subgroup_threads() == 0), [&] {
    // The threads from `count` on hold nothing, and the operator never sees it.
    const Value scanned = scan_by_shuffles(totals.element(untyped(min(lane, count - 1))).load(), op,
                                           weft::select(lane < count, lane, 0), count);
    before.store(trace::shuffle(scanned, untyped(previous)));
    all.store(trace::shuffle(scanned, untyped(count - 1)));
  }).else_([&] {
    scan_in_shared(totals, op, where);
    before.store(totals.element(untyped(previous)).load());
    all.store(totals.element(untyped(count - 1)).load());
  });
  return {before.load(), trace::assume_uniform(all.load())};
}

}  // namespace algorithms

Value trace::group_broadcast(Value value, const Val<std::uint32_t>& thread, Where where) {
  const Thread t;
  const Place cell = trace::shared(value.type(), untyped(1U), false, where).element(untyped(0U));
  weft::check(thread < t.threads(), {"group_broadcast from thread {} of {}", where}, thread, t.threads());
  if_(t.thread_id() == thread, [&] { cell.store(value); });
  barrier(where);
  const Value result = cell.load();
  barrier(where);
  return assume_uniform(result);
}

Value trace::group_collective(Collective collective, const Operator& op, Value value, Value initial, Where where) {
  const Thread t;
  const Value within = algorithms::subgroup_inclusive_scan(value, op);
  const auto [before, total] = algorithms::scan_across_subgroups(within, op, where);
  barrier(where);
  if (collective == Collective::reduce) return total;
  if (collective == Collective::inclusive_scan) return op.apply_if(t.subgroup_id() != 0, before, within, within);
  const Value start = op.apply_if(t.subgroup_id() != 0, initial, before, initial);
  return op.apply_if(t.subgroup_thread_id() != 0, start, shuffle_up(within, 1), start);
}

}  // namespace weft
