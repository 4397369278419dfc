// The frame of every pass: it copies a module through a builder, and a pass says where to do otherwise.
#pragma once

#include "ir/formula.hpp"

namespace weft::ir {

class Rewriter {
 public:
  explicit Rewriter(const Module& module) : in(module), b(module), mapped_(module.nodes.size()) {}
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  Module run();

 protected:
  /// Emits the whole kernel.
  virtual void rewrite_kernel() { rewrite_block(root_block); }
  /// Emits a block's nodes into the current block. A block may be rewritten more than once.
  virtual void rewrite_block(BlockId block);
  /// Emits what stands for a node, and gives its value if it has one.
  virtual Id rewrite(Id /*id*/, const Node& node) { return copy(node); }
  virtual Id rewrite_constant(const Node& node) { return b.constant(node.type, node.value); }

  /// Emits the node as it is, with its blocks rewritten. Of a branch on a constant only one side is kept.
  Id copy(const Node& node);
  /// The node with its operands translated.
  Node translated(Node node);
  /// What stands for a node of the input.
  Expr map(Id id);
  Expr operand(const Node& node, std::size_t index) { return map(node.operands[index]); }
  void bind(Id id, Id replacement) { mapped_[id] = replacement; }

  const Module& in;
  Builder b;

 private:
  std::vector<Id> mapped_;
};

/// A pass that looks at one node at a time. `replace(builder, node)` gets each node without blocks, its operands
/// already translated, and gives what stands for it.
template <class Replace>
Module rewrite_nodes(const Module& module, const Replace& replace) {
  class Pass : public Rewriter {
   public:
    Pass(const Module& module, const Replace& replace) : Rewriter(module), replace_(replace) {}

   private:
    Id rewrite(Id /*id*/, const Node& node) override {
      return has_blocks(node.code) ? copy(node) : Id{replace_(b, translated(node))};
    }
    const Replace& replace_;
  };
  return Pass(module, replace).run();
}

}  // namespace weft::ir
