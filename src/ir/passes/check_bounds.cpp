// A check guards its own accesses at once, but raises its fault only at the end of a run of straight code. So the
// run's loads can all be in flight together, and it has one cold branch rather than one for each.
#include <algorithm>

#include "ir/bytes.hpp"
#include "ir/passes/passes.hpp"
#include "ir/ranges.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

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
    std::uint64_t message;
    Type index_type;
    Id length;
    Id culprit;

    friend bool operator==(const Check&, const Check&) = default;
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
    const std::size_t facts = ranges_.mark();
    ranges_.assume(node.operands[3], true);
    const bool is_proven = ranges_.is_below(node.operands[0], node.operands[1]);
    ranges_.forget_since(facts);
    if (is_proven) return b.truth(true);

    const Expr in_range = is_below(operand(node, 0), operand(node, 1));
    const Expr passes = in_range | ~operand(node, 3);
    if (node.bounds != Bounds::fault || passes.constant() == 1 || std::ranges::contains(made_, passes.id))
      return in_range;
    made_.push_back(passes);
    note(node, passes);
    return in_range;
  }

  /// Keeps the first failure as it goes, so that no check's index or condition has to stay in a register.
  void note(const Node& check, Expr passes) {
    const Expr index = bits_of(operand(check, 0));
    if (!waiting_.empty() && index.type() != failed_index_.type()) raise_waiting();
    if (waiting_.empty()) {
      all_pass_ = b.truth(true);
      failed_number_ = b.u32(0);
      failed_index_ = index;
    }
    // The checks of an unrolled loop differ only in their index.
    const Check kind{check.value, in.operand(check, 0).type, operand(check, 1), operand(check, 2)};
    if (waiting_.empty() || kind != waiting_.back()) {
      failed_number_ = select(all_pass_, waiting_.size(), failed_number_);
      waiting_.push_back(kind);
    }
    failed_index_ = select(all_pass_, index, failed_index_);
    all_pass_ = all_pass_ & passes;
  }

  void raise_waiting() {
    if (waiting_.empty()) return;
    b.if_(~all_pass_, [&] {
      std::vector<Id> fault = fault_operands(0);
      for (std::size_t number = 1; number < waiting_.size(); ++number) {
        const std::vector<Id> own = fault_operands(number);
        for (std::size_t i = 0; i < own.size(); ++i)
          fault[i] = select(equal(failed_number_, number), b[own[i]], b[fault[i]]);
      }
      b.add({.code = Code::fault, .operands = fault});
      // A loop that searches the zeros past the end would never finish.
      if (may_stop_ && can_jump_) b.jump(Code::return_);
    });
    waiting_.clear();
  }

  std::vector<Id> fault_operands(std::size_t number) {
    const Check& check = waiting_[number];
    const Expr index = convert(bitcast(failed_index_, check.index_type), Type::u64);
    return {b.u32(check.message), check.culprit, low_word(index), high_word(index), check.length};
  }

  Ranges ranges_;
  bool may_stop_;          // No other thread waits for this one.
  bool can_jump_ = false;  // In the body of a loop.
  std::vector<Check> waiting_;
  Expr all_pass_;
  Expr failed_number_;  // Among the waiting checks, of the first that failed.
  Expr failed_index_;
  std::vector<Id> made_;  // Conditions whose fault is raised on every path to here.
};

}  // namespace

Module check_bounds(const Module& module) { return CheckBounds(module).run(); }

}  // namespace weft::ir
