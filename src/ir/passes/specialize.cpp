#include "ir/evaluate.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

Expr thread_id(Builder& b, const std::array<std::uint32_t, 3>& threads, std::uint64_t axis) {
  if (threads[axis] == 1) return b.u32(0);
  std::uint32_t before = 1;
  std::uint32_t after = 1;
  for (std::size_t other = 0; other < 3; ++other) {
    if (other != axis) (other < axis ? before : after) *= threads[other];
  }
  const Expr id = b.builtin(Builtin::thread_index) / before;
  return after == 1 ? id : id % threads[axis];
}

/// What a subgroup operation comes to when each thread is a subgroup of its own.
Expr alone(Builder& b, const Node& node) {
  const Expr x = b[node.operands[0]];
  if (node.code == Code::ballot) return convert(x, Type::u32);
  const bool is_exclusive = node.code == Code::collective && node.collective == Collective::exclusive_scan;
  return is_exclusive ? b.constant(node.type, identity(node.op, node.type)) : x;
}

Expr specialize_builtin(Builder& b, const Node& node, const Variant& variant, std::uint32_t subgroup_size) {
  switch (node.builtin) {
    case Builtin::threads: return b.u32(variant.threads[node.value]);
    case Builtin::thread_id: return thread_id(b, variant.threads, node.value);
    case Builtin::subgroup_threads: return b.u32(subgroup_size);
    case Builtin::subgroup_id: return subgroup_size == 1 ? b.builtin(Builtin::thread_index) : b.add(node);
    case Builtin::subgroup_thread_id: return subgroup_size == 1 ? b.u32(0) : b.add(node);
    default: return b.add(node);
  }
}

}  // namespace

Module specialize(const Module& module, const Variant& variant, const Target& target) {
  const std::uint32_t subgroup_size = target.subgroup_size;
  Module result = rewrite_nodes(module, [&](Builder& b, Node node) -> Id {
    if (node.code == Code::spec) return b.constant(node.type, variant.bindings[node.value].spec);
    if (node.code == Code::builtin) return specialize_builtin(b, node, variant, subgroup_size);
    if (node.code == Code::ballot && node.value * 32 >= subgroup_size) return b.u32(0);
    if (subgroup_size == 1 && is_subgroup_operation(node.code)) return alone(b, node);
    if (subgroup_size == 1 && node.code == Code::barrier && node.scope == Scope::subgroup) return 0;
    if (node.code == Code::shuffle) node.operands[1] = b[node.operands[1]] % subgroup_size;
    return b.add(std::move(node));
  });
  result.layout.threads = variant.threads[0] * variant.threads[1] * variant.threads[2];
  result.layout.subgroup_size = subgroup_size;
  result.layout.huge_globals = variant.huge_globals;
  return result;
}

}  // namespace weft::ir
