// NVIDIA 580 makes one instruction of `a & b` and `a | b`. Where a whole subgroup agrees on both, it runs that on a
// scalar unit, whose form of it always gives false for `a | b`. The driver moves negations freely, so no such operation
// is left with the same operands as another.
//
// Hiding them can cost 15% of a kernel's speed, so one where no two share an operand is left alone. In any other,
// all are hidden: it is not known to be enough to hide those that share one.
#include <algorithm>
#include <set>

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
    std::set<std::pair<Id, Id>> used;
    walk(module, root_block, [&](Id id, const Node& node) {
      if (!combines_shared_conditions(id)) return;
      for (const Id operand : node.operands) has_pair_ |= !used.insert(origin_of(module, operand)).second;
    });
  }

 private:
  bool combines_shared_conditions(Id id) const {
    const Node& node = in[id];
    const bool combines = node.op == Op::bit_and || node.op == Op::bit_or || node.op == Op::select;
    return node.code == Code::compute && node.type == Type::boolean && combines && spreads_[id] != Spread::thread;
  }

  Id rewrite(Id id, const Node& node) override {
    if (!has_pair_ || !combines_shared_conditions(id)) return copy(node);
    // False, since there is always a group. But the driver can neither tell that, nor match it with another node's.
    const Expr never = equal(b.builtin(Builtin::groups) | (b.builtin(Builtin::group_id) ^ id), 0);
    Node separate = translated(node);
    separate.operands[0] = b[separate.operands[0]] ^ never;
    return b.add(std::move(separate));
  }

  std::vector<Spread> spreads_;
  bool has_pair_ = false;
};

}  // namespace

Module separate_conditions(const Module& module) { return ConditionSeparator(module).run(); }

}  // namespace weft::ir
