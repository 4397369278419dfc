// NVIDIA 580 makes one instruction of `a & b` and `a | b`. Where a whole subgroup agrees on both, it runs that on a
// scalar unit, whose form of it always gives false for `a | b`. The driver moves negations freely, so no such operation
// is left with the same operands as another.
#include <algorithm>
#include <map>

#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"
#include "ir/uniformity.hpp"

namespace weft::ir {
namespace {

/// Equal for conditions that are the same or opposite.
std::pair<Id, Id> origin_of(const Module& module, Id condition) {
  const Node& node = module[condition];
  if (node.code == Code::load) return {node.operands[0], 0};
  if (node.code != Code::compute || node.operands.size() > 2) return {condition, 0};
  if (node.op == Op::bit_not) return origin_of(module, node.operands[0]);
  return std::minmax(node.operands.front(), node.operands.back());
}

class ConditionSeparator : public Rewriter {
 public:
  explicit ConditionSeparator(const Module& module) : Rewriter(module), spreads_(analyze_uniformity(module).value) {
    walk(module, root_block, [&](Id id, const Node& node) {
      if (!combines_shared_conditions(id)) return;
      for (const Id operand : node.operands) ++uses_[origin_of(module, operand)];
    });
  }

 private:
  bool combines_shared_conditions(Id id) const {
    const Node& node = in[id];
    const bool combines = node.op == Op::bit_and || node.op == Op::bit_or || node.op == Op::select;
    return node.code == Code::compute && node.type == Type::boolean && combines && spreads_[id] != Spread::thread;
  }

  Id rewrite(Id id, const Node& node) override {
    const auto is_used_again = [&](Id operand) { return uses_.at(origin_of(in, operand)) > 1; };
    if (!combines_shared_conditions(id) || std::ranges::none_of(node.operands, is_used_again)) return copy(node);
    // False, since there is always a group. But the driver can neither tell that, nor match it with another node's.
    const Expr never = equal(b.builtin(Builtin::groups) | (b.builtin(Builtin::group_id) ^ id), 0);
    Node separate = translated(node);
    separate.operands[0] = b[separate.operands[0]] ^ never;
    return b.add(std::move(separate));
  }

  std::vector<Spread> spreads_;
  std::map<std::pair<Id, Id>, std::uint32_t> uses_;
};

}  // namespace

Module separate_conditions(const Module& module) { return ConditionSeparator(module).run(); }

}  // namespace weft::ir
