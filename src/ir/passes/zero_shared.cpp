#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"
#include "weft/function_ref.hpp"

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
    zero_each(length.node().value, node.type.part(0), [&](Expr i) { return b.element(array, i, Bounds::unchecked); });
    return array;
  }

  /// Shares out `count` objects among the threads; or their parts, if there are too few to go round.
  void zero_each(std::uint64_t count, Type type, FunctionRef<Expr(Expr)> place) {
    const std::uint32_t threads = in.layout.threads;
    if (count < threads && type.kind() == Type::array) {
      const std::uint32_t parts = type.parts();
      return zero_each(count * parts, type.part(0), [&](Expr i) {
        return count == 1 ? b.element(place(b.u32(0)), i, Bounds::unchecked)
                          : b.element(place(i / parts), i % parts, Bounds::unchecked);
      });
    }
    if (count < threads && type.kind() == Type::structure) {
      for (std::uint32_t part = 0; part < type.parts(); ++part) {
        zero_each(count, type.part(part), [&](Expr i) { return b.member(place(i), part); });
      }
      return;
    }
    const auto zero = [&](Expr i) { b.store(place(i), b.constant(type, 0)); };
    const Expr thread = b.builtin(Builtin::thread_index);
    const std::uint64_t rounds = count / threads;
    if (rounds > 4) {
      b.for_(b.u32(0), b.u32(rounds), 1, [&](Expr round) { zero((round * threads) + thread); });
    } else {
      for (std::uint64_t round = 0; round < rounds; ++round) zero(thread + (round * threads));
    }
    b.if_(thread < count % threads, [&] { zero(thread + (rounds * threads)); });
  }
};

}  // namespace

Module zero_shared(const Module& module) { return ZeroShared(module).run(); }

}  // namespace weft::ir
