// A driver's scan must allow for any set of active threads. Where all of them are, a few plain shuffles do.
#include "ir/evaluate.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"
#include "ir/uniformity.hpp"

namespace weft::ir {
namespace {

class CollectiveExpander : public Rewriter {
 public:
  explicit CollectiveExpander(const Module& module) : Rewriter(module), flows_(analyze_uniformity(module).flow) {}

 private:
  Id rewrite(Id id, const Node& node) override {
    if (node.code != Code::collective || node.type == Type::boolean || flows_[id].spread == Spread::thread)
      return copy(node);
    const Expr lane = b.builtin(Builtin::subgroup_thread_id);
    Expr sum = operand(node, 0);
    for (std::uint32_t distance = 1; distance < in.layout.subgroup_size; distance *= 2) {
      if (node.collective == Collective::reduce) {
        sum =
            apply(node.op, sum, b.add({.code = Code::shuffle, .type = node.type, .operands = {sum, lane ^ distance}}));
      } else {
        sum = select(lane < distance, sum, apply(node.op, earlier(sum, distance), sum));
      }
    }
    if (node.collective != Collective::exclusive_scan) return sum;
    return select(equal(lane, 0), b.constant(node.type, identity(node.op, node.type)), earlier(sum, 1));
  }

  Expr earlier(Expr x, std::uint32_t distance) {
    return b.add({.code = Code::shuffle_up, .type = x.type(), .operands = {x}, .value = distance});
  }

  std::vector<Flow> flows_;
};

}  // namespace

Module expand_collectives(const Module& module) {
  const auto is_collective = [](const Node& node) { return node.code == Code::collective; };
  const bool applies =
      contains(module, root_block, is_collective) && module.layout.threads % module.layout.subgroup_size == 0;
  return applies ? CollectiveExpander(module).run() : module;
}

}  // namespace weft::ir
