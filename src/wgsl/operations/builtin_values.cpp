#include "wgsl/operations/builtin_values.hpp"

#include <algorithm>

#include "ir/formula.hpp"

namespace weft::wgsl {
namespace {

using ir::Builder;
using ir::Expr;
using ir::Spread;

template <Builtin builtin>
Expr plain(Builder& b, std::uint32_t axis) {
  return b.builtin(builtin, axis);
}

Expr global_id(Builder& b, std::uint32_t axis) {
  return (b.builtin(Builtin::group_id, axis) * b.builtin(Builtin::threads, axis)) + b.builtin(Builtin::thread_id, axis);
}

Expr global_index(Builder& b, std::uint32_t /*axis*/) {
  Expr index = global_id(b, 2);
  for (const std::uint32_t axis : {1U, 0U}) {
    index = (index * b.builtin(Builtin::groups, axis) * b.builtin(Builtin::threads, axis)) + global_id(b, axis);
  }
  return index;
}

Expr subgroups(Builder& b, std::uint32_t /*axis*/) {
  const Expr threads = b.builtin(Builtin::threads, 0) * b.builtin(Builtin::threads, 1) * b.builtin(Builtin::threads, 2);
  return ((threads - 1) / b.builtin(Builtin::subgroup_threads)) + 1;
}

constexpr std::array<BuiltinValue, 11> values{
    {{"local_invocation_id", 3, Spread::thread, plain<Builtin::thread_id>},
     {"local_invocation_index", 1, Spread::thread, plain<Builtin::thread_index>},
     {"global_invocation_id", 3, Spread::thread, global_id},
     {"global_invocation_index", 1, Spread::thread, global_index},
     {"workgroup_id", 3, Spread::group, plain<Builtin::group_id>},
     {"workgroup_index", 1, Spread::group, [](Builder& b, std::uint32_t) { return linear_group_id(b); }},
     {"num_workgroups", 3, Spread::group, plain<Builtin::groups>},
     {"subgroup_invocation_id", 1, Spread::thread, plain<Builtin::subgroup_thread_id>},
     {"subgroup_size", 1, Spread::group, plain<Builtin::subgroup_threads>},
     {"subgroup_id", 1, Spread::subgroup, plain<Builtin::subgroup_id>},
     {"num_subgroups", 1, Spread::group, subgroups}}};

}  // namespace

const BuiltinValue* find_builtin_value(std::string_view name) {
  const auto* found = std::ranges::find(values, name, &BuiltinValue::name);
  return found == values.end() ? nullptr : found;
}

}  // namespace weft::wgsl
