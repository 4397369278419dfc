// Once NVIDIA 580 has branched on an unsigned comparison, it can take the signed comparison of the same numbers to go
// the same way. A bounds check on a signed index makes such a pair. So the signed one gets other operands.
#include <algorithm>
#include <optional>
#include <set>

#include "ir/passes/disguise.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// What an order comparison of integers compares, whatever their signs. The driver adjusts constants, so all are 0.
std::optional<std::pair<Id, Id>> compared_bits(const Module& module, const Node& node) {
  if (node.code != Code::compute || (node.op != Op::less && node.op != Op::less_equal)) return {};
  if (!module.operand(node, 0).type.is_integer()) return {};
  const auto bits = [&](Id id) -> Id {
    while (module[id].code == Code::compute && module[id].op == Op::bitcast) id = module[id].operands[0];
    if (module[id].code == Code::load) return module[id].operands[0];
    return module[id].code == Code::constant ? 0 : id;
  };
  return std::minmax({bits(node.operands[0]), bits(node.operands[1])});
}

class ComparisonSeparator : public Rewriter {
 public:
  explicit ComparisonSeparator(const Module& module) : Rewriter(module) {
    walk(module, root_block, [&](Id /*id*/, const Node& node) {
      const auto compared = compared_bits(module, node);
      if (compared && !module.operand(node, 0).type.is_signed()) unsigned_.insert(*compared);
    });
  }

 private:
  Id rewrite(Id /*id*/, const Node& node) override {
    const auto compared = compared_bits(in, node);
    if (!compared || !in.operand(node, 0).type.is_signed() || !unsigned_.contains(*compared)) return copy(node);
    Node separate = translated(node);
    Id& varying = separate.operands[b[separate.operands[0]].constant() ? 1 : 0];
    varying = disguised(b[varying]);
    return b.add(std::move(separate));
  }

  std::set<std::pair<Id, Id>> unsigned_;
};

}  // namespace

Module separate_comparisons(const Module& module) { return ComparisonSeparator(module).run(); }

}  // namespace weft::ir
