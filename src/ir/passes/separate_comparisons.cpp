// Once NVIDIA 580 has branched on an unsigned comparison, it can take the signed comparison of the same numbers to go
// the same way. A bounds check on a signed index makes such a pair, and the driver makes an unsigned comparison of
// `x >= 0 && x < n`. So the signed one gets other operands.
#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "ir/evaluate.hpp"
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

bool tests_sign(const Module& module, const Node& comparison) {
  return std::ranges::any_of(comparison.operands, [&](Id id) {
    const Node& bound = module[id];
    return bound.code == Code::constant && (bound.value == 0 || sign_extend(bound.type, bound.value) == -1);
  });
}

class ComparisonSeparator : public Rewriter {
 public:
  explicit ComparisonSeparator(const Module& module) : Rewriter(module) {
    walk(module, root_block, [&](Id /*id*/, const Node& user) {
      for (const Id operand : user.operands) note_use(module[operand]);
    });
  }

 private:
  void note_use(const Node& node) {
    const auto compared = compared_bits(in, node);
    if (!compared) return;
    if (!in.operand(node, 0).type.is_signed()) {
      unsigned_.insert(*compared);
    } else if (tests_sign(in, node)) {
      signs_tested_.insert(compared->second);
    } else {
      ++signed_uses_[*compared];
    }
  }

  bool has_unsigned_twin(const Node& node) {
    const auto compared = compared_bits(in, node);
    if (!compared || !in.operand(node, 0).type.is_signed()) return false;
    // With one use, nothing is left of it once the driver has merged it with the test of the sign.
    const bool may_merge = signs_tested_.contains(compared->first) || signs_tested_.contains(compared->second);
    return unsigned_.contains(*compared) || (may_merge && !tests_sign(in, node) && signed_uses_[*compared] > 1);
  }

  Id rewrite(Id /*id*/, const Node& node) override {
    if (!has_unsigned_twin(node)) return copy(node);
    Node separate = translated(node);
    Id& varying = separate.operands[b[separate.operands[0]].constant() ? 1 : 0];
    varying = disguised(b[varying]);
    return b.add(std::move(separate));
  }

  std::set<std::pair<Id, Id>> unsigned_;
  std::map<std::pair<Id, Id>, std::uint32_t> signed_uses_;
  std::set<Id> signs_tested_;
};

}  // namespace

Module separate_comparisons(const Module& module) { return ComparisonSeparator(module).run(); }

}  // namespace weft::ir
