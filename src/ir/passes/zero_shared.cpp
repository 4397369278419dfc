#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

bool is_zeroed(const Node& node) { return node.code == Code::shared && node.value != 0; }

/// An array declared outside any loop is zeroed as the kernel starts, so its declaration may be in divergent flow.
/// One in a loop is zeroed each time round, like a local variable.
class ZeroShared : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_kernel() override {
    if (zero_outside_loops(root_block)) b.barrier();
    rewrite_block(root_block);
  }

  bool zero_outside_loops(BlockId block) {
    bool any = false;
    for (const Id id : in.blocks[block]) {
      const Node& node = in[id];
      if (node.code == Code::if_) {
        for (const BlockId side : node.blocks) any = zero_outside_loops(side) || any;
      } else if (is_zeroed(node)) {
        bind(id, declare_zeroed(node));
        any = true;
      }
    }
    return any;
  }

  Id rewrite(Id id, const Node& node) override {
    if (node.code == Code::shared && !operand(node, 0).constant())
      b.fail("the length of this Shared is not a constant");
    if (!is_zeroed(node)) return copy(node);
    if (const Expr declared = map(id)) return declared;
    b.barrier();
    const Id array = declare_zeroed(node);
    b.barrier();
    return array;
  }

  Id declare_zeroed(const Node& node) {
    b.set_site(node.site);
    const Expr length = operand(node, 0);
    if (!length.constant()) b.fail("the length of this Shared is not a constant");
    const Id array = copy(node);
    const std::uint32_t threads = in.layout.threads;
    const auto zero = [&](Expr i) {
      b.store(b.element(array, i, Bounds::unchecked), b.constant(node.type.part(0), 0));
    };
    const Expr thread = b.builtin(Builtin::thread_index);
    const std::uint64_t rounds = length.node().value / threads;
    if (rounds > 4) {
      b.for_(b.u32(0), b.u32(rounds), 1, [&](Expr round) { zero((round * threads) + thread); });
    } else {
      for (std::uint64_t round = 0; round < rounds; ++round) zero(thread + (round * threads));
    }
    b.if_(thread < length % threads, [&] { zero(thread + (rounds * threads)); });
    return array;
  }
};

}  // namespace

Module zero_shared(const Module& module) { return ZeroShared(module).run(); }

}  // namespace weft::ir
