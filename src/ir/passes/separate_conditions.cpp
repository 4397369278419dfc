// NVIDIA 580 makes one instruction of `a & b` and `a | b`. Where a whole subgroup agrees on both, it runs that on a
// scalar unit, whose form of it always gives false for `a | b`. The driver moves negations freely, so no such operation
// is left with the same operands as another. That includes those with no partner to be seen here: scans by key of
// 24-byte elements were wrong where such ones were left alone.
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"
#include "ir/uniformity.hpp"

namespace weft::ir {
namespace {

class ConditionSeparator : public Rewriter {
 public:
  explicit ConditionSeparator(const Module& module) : Rewriter(module), spreads_(analyze_uniformity(module).value) {}

 private:
  Id rewrite(Id id, const Node& node) override {
    const bool combines = node.op == Op::bit_and || node.op == Op::bit_or || node.op == Op::select;
    if (node.code != Code::compute || node.type != Type::boolean || !combines || spreads_[id] == Spread::thread)
      return copy(node);
    // False, since there is always a group. But the driver can neither tell that, nor match it with another node's.
    const Expr never = equal(b.builtin(Builtin::groups) | (b.builtin(Builtin::group_id) ^ id), 0);
    Node separate = translated(node);
    separate.operands[0] = b[separate.operands[0]] ^ never;
    return b.add(std::move(separate));
  }

  std::vector<Spread> spreads_;
};

}  // namespace

Module separate_conditions(const Module& module) { return ConditionSeparator(module).run(); }

}  // namespace weft::ir
