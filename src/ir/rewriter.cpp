#include "ir/rewriter.hpp"

namespace weft::ir {

Module Rewriter::run() {
  b.reserve(in.nodes.size());
  rewrite_kernel();
  return b.finish();
}

void Rewriter::rewrite_block(BlockId block) {
  for (const Id id : in.blocks[block]) {
    if (b.ended()) return;
    b.set_site(in[id].site);
    bind(id, rewrite(id, in[id]));
  }
}

Id Rewriter::copy(const Node& node) {
  if (!has_blocks(node.code)) return b.add(translated(node));
  if (node.code == Code::if_) {
    if (const auto known = operand(node, 0).constant()) {
      rewrite_block(node.blocks[*known != 0 ? 0 : 1]);
      return 0;
    }
  }
  const Id owner = node.code == Code::if_ ? b.add_if(operand(node, 0)) : b.add_loop();
  for (std::size_t which = 0; which < 2; ++which) b.inside(owner, which, [&] { rewrite_block(node.blocks[which]); });
  return owner;
}

Node Rewriter::translated(Node node) {
  for (Id& id : node.operands) id = map(id);
  return node;
}

Expr Rewriter::map(Id id) {
  if (mapped_[id] == 0 && in[id].code == Code::constant) mapped_[id] = rewrite_constant(in[id]);
  return b[mapped_[id]];
}

}  // namespace weft::ir
