// Where a thread is, and what it exchanges with its subgroup.
#include "trace/tracer.hpp"
#include "weft/lang/collective.hpp"

namespace weft {

using Count = Val<std::uint32_t>;
using Count3 = Val<Vec<std::uint32_t, 3>>;

namespace trace {

Value builtin(Builtin builtin, std::uint32_t axis) {
  const bool is_of_items = builtin == Builtin::item_id || builtin == Builtin::items;
  if (is_of_items != builder().module().per_item) {
    builder().fail(is_of_items
                       ? "a group kernel has no items"
                       : "an item kernel has no groups or subgroups; take a weft::Thread and Globals to use them");
  }
  return as_value(builder().builtin(builtin, axis));
}

Value assume_uniform(Value value) {
  return as_value(map_scalars(use(value), [](ir::Expr x) {
    return builder().add({.code = ir::Code::uniform, .type = x.type(), .operands = {x}});
  }));
}

Value ballot(Value condition) {
  std::array<Value, 4> words;
  for (std::uint32_t i = 0; i < words.size(); ++i) {
    words[i] = as_value(
        builder().add({.code = ir::Code::ballot, .type = Type::u32, .operands = {use(condition)}, .value = i}));
  }
  return compose(type_of<Vec<std::uint32_t, 4>>(), words);
}

Value shuffle(Value value, Value subgroup_thread) {
  return as_value(map_scalars(use(value), [&](ir::Expr x) {
    return builder().add({.code = ir::Code::shuffle, .type = x.type(), .operands = {x, use(subgroup_thread)}});
  }));
}

Value shuffle_up(Value value, std::uint32_t distance) {
  return as_value(map_scalars(use(value), [&](ir::Expr x) {
    return builder().add({.code = ir::Code::shuffle_up, .type = x.type(), .operands = {x}, .value = distance});
  }));
}

Value broadcast_first(Value value) {
  return as_value(map_scalars(use(value), [](ir::Expr x) {
    return builder().add({.code = ir::Code::broadcast_first, .type = x.type(), .operands = {x}});
  }));
}

Value subgroup_collective(Collective collective, Op op, Value value) {
  return as_value(map_scalars(use(value), [&](ir::Expr x) {
    return builder().add(
        {.code = ir::Code::collective, .type = x.type(), .operands = {x}, .op = op, .collective = collective});
  }));
}

}  // namespace trace

namespace {

Count scalar(Builtin builtin) { return Count(trace::builtin(builtin)); }

Count3 by_axis(Builtin builtin) {
  const std::array axes{trace::builtin(builtin, 0), trace::builtin(builtin, 1), trace::builtin(builtin, 2)};
  return Count3(trace::compose(type_of<Vec<std::uint32_t, 3>>(), axes));
}

Count volume(const Count3& size) { return size.x * size.y * size.z; }

}  // namespace

Count ItemIndex::item_id() const { return scalar(Builtin::item_id); }
Count ItemIndex::items() const { return scalar(Builtin::items); }

Count Thread::global_id() const { return (group_id() * threads()) + thread_id(); }
Count Thread::global_threads() const { return groups() * threads(); }
Count Thread::group_id() const { return Count(trace::as_value(ir::linear_group_id(trace::builder()))); }
Count Thread::groups() const { return volume(groups3()); }
Count Thread::thread_id() const { return scalar(Builtin::thread_index); }
Count Thread::threads() const { return volume(threads3()); }

Count3 Thread::global_id3() const { return (group_id3() * threads3()) + thread_id3(); }
Count3 Thread::global_threads3() const { return groups3() * threads3(); }
Count3 Thread::group_id3() const { return by_axis(Builtin::group_id); }
Count3 Thread::groups3() const { return by_axis(Builtin::groups); }
Count3 Thread::thread_id3() const { return by_axis(Builtin::thread_id); }
Count3 Thread::threads3() const { return by_axis(Builtin::threads); }

Count Thread::subgroup_id() const { return scalar(Builtin::subgroup_id); }
Count Thread::subgroups() const { return (threads() + subgroup_threads() - 1) / subgroup_threads(); }
Count Thread::subgroup_thread_id() const { return scalar(Builtin::subgroup_thread_id); }
Count Thread::subgroup_threads() const { return scalar(Builtin::subgroup_threads); }

Val<bool> subgroup_any(const Val<bool>& condition) { return subgroup_reduce(condition, ops::bit_or); }
Val<bool> subgroup_all(const Val<bool>& condition) { return subgroup_reduce(condition, ops::bit_and); }

Val<Vec<std::uint32_t, 4>> subgroup_ballot(const Val<bool>& condition) {
  return Val<Vec<std::uint32_t, 4>>(trace::ballot(untyped(condition)));
}

}  // namespace weft
