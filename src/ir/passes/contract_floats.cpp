#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

class ContractFloats : public Rewriter {
 public:
  explicit ContractFloats(const Module& module) : Rewriter(module), uses_(module.nodes.size()) {
    walk(module, root_block, [&](Id, const Node& node) {
      for (const Id operand : node.operands) ++uses_[operand];
    });
  }

 private:
  Id rewrite(Id /*id*/, const Node& node) override {
    const bool is_sum =
        node.code == Code::compute && node.type.is_float() && (node.op == Op::add || node.op == Op::sub);
    for (std::size_t side = 2; is_sum && side-- > 0;) {
      const Node& product = in.operand(node, side);
      if (product.code != Code::compute || product.op != Op::mul || uses_[node.operands[side]] != 1) continue;
      Expr factor = operand(product, 0);
      Expr addend = operand(node, 1 - side);
      if (node.op == Op::sub && side == 0) addend = -addend;
      if (node.op == Op::sub && side == 1) factor = -factor;
      return b.compute(Op::fma, {factor, operand(product, 1), addend});
    }
    return copy(node);
  }

  std::vector<std::uint32_t> uses_;
};

}  // namespace

Module contract_floats(const Module& module) { return ContractFloats(module).run(); }

}  // namespace weft::ir
