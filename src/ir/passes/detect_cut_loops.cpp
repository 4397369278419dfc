// lavapipe before Mesa 25 gives all loops of a subgroup 65,535 iterations between them, and after that runs each
// loop once. So a probe loop that should go round a few times tells whether the loop before it may have been cut.
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// The driver may count a round ahead, so one round of a cut loop can look like two.
constexpr std::uint32_t probe_rounds = 4;

class DetectCutLoops : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  Id rewrite(Id /*id*/, const Node& node) override {
    if (node.code != Code::loop) return copy(node);
    // Probes use up iterations too, so an inner loop has none unless a thread could return before the outer one's.
    const bool needs_probe = !probe_follows_;
    const bool returns = contains(in, node.blocks[0], [](const Node& inner) { return inner.code == Code::return_; });
    probe_follows_ = !returns;
    const Id loop = copy(node);
    probe_follows_ = !needs_probe;
    if (needs_probe) probe(node.site);
    return loop;
  }

  void probe(std::uint32_t site) {
    b.set_site(site);
    // The address is even, but the driver cannot know it, and so cannot unroll the probe.
    const Expr limit = (convert(b.argument(Input::report), Type::u32) & 1) + probe_rounds;
    const Expr rounds = b.variable_holding(b.u32(0));
    b.inside(b.add_loop(), 0, [&] {
      const Expr count = b.load(rounds) + 1;
      b.store(rounds, count);
      b.jump_if(count >= limit, Code::break_);
    });
    b.if_(b.load(rounds) < probe_rounds, [&] {
      const std::uint32_t message = b.add_message(
          "the driver ended this loop early: lavapipe before Mesa 25 allows 65,535 iterations for all loops of a "
          "subgroup",
          {});
      b.add({.code = Code::fault, .operands = {b.u32(message), b.builtin(Builtin::thread_index)}});
    });
  }

  bool probe_follows_ = false;
};

}  // namespace

Module detect_cut_loops(const Module& module) { return DetectCutLoops(module).run(); }

}  // namespace weft::ir
