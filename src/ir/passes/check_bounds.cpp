// A check guards its own accesses at once, but raises its fault only at the end of a run of straight code. So the
// run's loads can all be in flight together, and it has one cold branch rather than one for each.
#include <algorithm>

#include "ir/bytes.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/ranges.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// A check that waits keeps its index in a register.
constexpr std::size_t max_waiting_checks = 16;

Expr is_below(Expr index, Expr length) {
  const Expr limit = index.type() == Type::i32 ? min(length, 1U << 31) : length;
  return bits_of(index) < convert(limit, bits_of(index).type());
}

class CheckBounds : public Rewriter {
 public:
  explicit CheckBounds(const Module& module)
      : Rewriter(module),
        ranges_(module),
        may_stop_(module.layout.tile_items == 0 && !contains(module, root_block, [](const Node& node) {
                    return node.code == Code::barrier || is_subgroup_operation(node.code);
                  })) {}

 private:
  struct Check {
    Expr passes;
    const Node* node;
  };

  void rewrite_block(BlockId block) override {
    const std::size_t facts = ranges_.mark();
    const std::size_t checks = made_.size();
    Rewriter::rewrite_block(block);
    raise_waiting();
    ranges_.forget_since(facts);
    made_.resize(checks);
  }

  Id rewrite(Id /*id*/, const Node& node) override {
    if (node.code == Code::in_bounds) return check(node);
    if (has_blocks(node.code) || is_jump(node.code) || node.code == Code::fault) raise_waiting();
    if (node.code == Code::if_) return branch(node);
    if (node.code != Code::loop) return copy(node);
    const bool outer_can_jump = can_jump_;
    const Id loop = b.add_loop();
    for (std::size_t which = 0; which < 2; ++which) {
      can_jump_ = which == 0;
      b.inside(loop, which, [&] { rewrite_block(node.blocks[which]); });
    }
    can_jump_ = outer_can_jump;
    return loop;
  }

  Id branch(const Node& node) {
    const Id branch = b.add_if(operand(node, 0));
    for (std::size_t which = 0; which < 2; ++which) {
      const std::size_t facts = ranges_.mark();
      ranges_.assume(node.operands[0], which == 0);
      b.inside(branch, which, [&] { rewrite_block(node.blocks[which]); });
      ranges_.forget_since(facts);
    }
    for (std::size_t which = 0; which < 2; ++which) {
      const std::vector<Id>& side = in.blocks[node.blocks[which]];
      if (!side.empty() && is_jump(in[side.back()].code)) ranges_.assume(node.operands[0], which != 0);
    }
    return branch;
  }

  Id check(const Node& node) {
    if (ranges_.is_below(node.operands[0], node.operands[1])) return b.truth(true);
    const Expr passes = is_below(operand(node, 0), operand(node, 1));
    if (node.bounds != Bounds::fault || passes.constant() == 1 || std::ranges::count(made_, passes.id) != 0)
      return passes;
    if (waiting_.size() == max_waiting_checks) raise_waiting();
    made_.push_back(passes);
    waiting_.push_back({passes, &node});
    return passes;
  }

  void raise_waiting() {
    if (waiting_.empty()) return;
    Expr all_pass = b.truth(true);
    for (const Check& check : waiting_) all_pass = all_pass & check.passes;
    b.if_(~all_pass, [&] {
      std::vector<Id> first_failure = fault_operands(*waiting_.back().node);
      for (auto check = waiting_.rbegin() + 1; check != waiting_.rend(); ++check) {
        const std::vector<Id> own = fault_operands(*check->node);
        for (std::size_t i = 0; i < own.size(); ++i)
          first_failure[i] = select(check->passes, b[first_failure[i]], b[own[i]]);
      }
      b.add({.code = Code::fault, .operands = first_failure});
      // A loop that searches the zeros past the end would never finish.
      if (may_stop_ && can_jump_) b.jump(Code::return_);
    });
    waiting_.clear();
  }

  std::vector<Id> fault_operands(const Node& check) {
    const Expr index = convert(operand(check, 0), Type::u64);
    return {b.u32(check.value), operand(check, 2), low_word(index), high_word(index), operand(check, 1)};
  }

  Ranges ranges_;
  bool may_stop_;          // No other thread waits for this one.
  bool can_jump_ = false;  // In the body of a loop.
  std::vector<Check> waiting_;
  std::vector<Id> made_;  // Conditions whose fault is raised on every path to here.
};

}  // namespace

Module check_bounds(const Module& module) { return CheckBounds(module).run(); }

}  // namespace weft::ir
