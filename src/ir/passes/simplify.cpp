#include <algorithm>
#include <utility>

#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// A branch of up to this many cheap nodes costs less to run on both sides than to jump over.
constexpr std::size_t max_flattened_nodes = 16;

bool is_cheap(const Node& node) {
  if (node.code == Code::compute) return node.op <= Op::round && node.op != Op::div && node.op != Op::rem;
  return node.code == Code::variable || node.code == Code::load || node.code == Code::store || node.code == Code::if_ ||
         node.code == Code::builtin || node.code == Code::argument || node.code == Code::in_bounds ||
         node.code == Code::read || node.code == Code::write;
}

class Simplify : public Rewriter {
 public:
  explicit Simplify(const Module& module) : Rewriter(module), known_(module.nodes.size()) {}

 private:
  Id rewrite(Id id, const Node& node) override {
    switch (node.code) {
      case Code::variable: remember(id, 0); return copy(node);
      case Code::load: return load(node.operands[0]);
      case Code::store: store(node.operands[0], operand(node, 1)); return 0;
      case Code::in_bounds: return guarded(node, 3);
      case Code::read:
      case Code::write: return guarded(node, guard_operand);
      case Code::if_:
        if (operand(node, 0).constant()) return copy(node);
        if (!can_flatten(node)) return rewrite_blocks(node, b.add_if(operand(node, 0)));
        flatten(node);
        return 0;
      case Code::loop:
        for (const BlockId block : node.blocks) forget_stored(block);
        return rewrite_blocks(node, b.add_loop());
      default: return copy(node);
    }
  }

  /// With no branch between them, a thread's loads can all be in flight at once.
  Id guarded(const Node& node, std::size_t guard) {
    Node flat = translated(node);
    for (const Side& side : sides_) flat.operands[guard] = side.taken & b[flat.operands[guard]];
    return b.add(std::move(flat));
  }

  Expr load(Id variable) {
    if (known_[variable] == 0) remember(variable, b.load(map(variable)));
    return b[known_[variable]];
  }

  void store(Id variable, Expr value) {
    // Only the flattened branches that the variable is declared outside of can skip the store.
    for (auto side = sides_.rbegin(); side != sides_.rend() && variable < side->branch; ++side) {
      value = select(side->taken, value, load(variable));
    }
    b.store(map(variable), value);
    remember(variable, value);
  }

  Id rewrite_blocks(const Node& node, Id owner) {
    for (std::size_t which = 0; which < 2; ++which) {
      const std::size_t mark = undo_.size();
      b.inside(owner, which, [&] { rewrite_block(node.blocks[which]); });
      for (; undo_.size() > mark; undo_.pop_back()) known_[undo_.back().first] = undo_.back().second;
    }
    for (const BlockId block : node.blocks) {
      const bool falls_through = in.blocks[block].empty() || !is_jump(in[in.blocks[block].back()].code);
      if (falls_through) forget_stored(block);
    }
    return owner;
  }

  bool can_flatten(const Node& branch) const {
    std::size_t cost = 0;
    for (const BlockId block : branch.blocks) {
      walk(in, block, [&](Id, const Node& node) { cost += is_cheap(node) ? 1 : max_flattened_nodes + 1; });
    }
    return cost <= max_flattened_nodes;
  }

  void flatten(const Node& branch) {
    const auto id = static_cast<Id>(&branch - in.nodes.data());
    const Expr condition = operand(branch, 0);
    for (std::size_t which = 0; which < 2; ++which) {
      sides_.push_back({id, which == 0 ? condition : ~condition});
      rewrite_block(branch.blocks[which]);
      sides_.pop_back();
    }
  }

  void remember(Id variable, Id value) { undo_.emplace_back(variable, std::exchange(known_[variable], value)); }

  void forget_stored(BlockId block) {
    walk(in, block, [&](Id, const Node& node) {
      if (node.code == Code::store) remember(node.operands[0], 0);
    });
  }

  struct Side {
    Id branch;
    Expr taken;
  };

  std::vector<Id> known_;  // By variable of the input: what it holds now, or 0.
  std::vector<std::pair<Id, Id>> undo_;
  std::vector<Side> sides_;  // Of the branches being flattened.
};

}  // namespace

Module simplify(const Module& module) { return Simplify(module).run(); }

}  // namespace weft::ir
