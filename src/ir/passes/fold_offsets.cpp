// An index may wrap and an address does not, so a driver must work out the addresses of x[i] and x[i + 32] apart. But
// where all valid indices are below 2^31, i taken as signed is never more than the constant short of one.
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

bool indexes_a_global(const Module& module, const Node& memory, const Access& access) {
  if (memory.code != Code::buffer || memory.value >= module.parameters.size()) return false;
  const Parameter& parameter = module.parameters[memory.value];
  return parameter.kind == ParameterKind::global && parameter.type.size() == access.stride;
}

}  // namespace

Module fold_offsets(const Module& module) {
  if (module.layout.huge_globals) return module;
  return rewrite_nodes(module, [&](Builder& b, Node node) -> Id {
    if (!is_access(node.code) || !indexes_a_global(module, b[node.operands[memory_operand]].node(), node.access))
      return b.add(std::move(node));
    const Expr index = b[node.operands[index_operand]];
    const bool is_sum = index.type() == Type::u32 && index.node().code == Code::compute && index.node().op == Op::add;
    const std::uint64_t constant = is_sum ? index.operand(1).constant().value_or(huge_length) : huge_length;
    if (constant < huge_length) {
      node.operands[index_operand] = bits_of(convert(bitcast(index.operand(0), Type::i32), Type::i64));
      node.access.offset += constant * node.access.stride;
    }
    return b.add(std::move(node));
  });
}

}  // namespace weft::ir
