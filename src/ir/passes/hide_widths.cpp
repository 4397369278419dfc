// NVIDIA 580 finds operations that it can do in fewer or more bits than were asked for, and gets some of them wrong.
// This hides from it where those are.
#include <algorithm>
#include <bit>
#include <utility>

#include "ir/passes/disguise.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

bool computes(const Node& node, Op op) { return node.code == Code::compute && node.op == op; }
bool is_long(Type type) { return type.is_integer() && type.size() == 8; }

/// Whether a 64-bit integer is among what `x` is computed from in a few steps.
bool comes_of_a_long(Expr x, int steps = 3) {
  if (is_long(x.type())) return true;
  return steps > 0 && x.node().code == Code::compute && x.type().is_integer() &&
         std::ranges::any_of(x.node().operands, [&](Id id) { return comes_of_a_long((*x.builder)[id], steps - 1); });
}

/// Disguises what is shifted into the upper part of a 64-bit integer, before it is widened.
Expr disguised_piece(Expr x) {
  if (!computes(x.node(), Op::convert)) return disguised(x);
  const Expr word = (*x.builder)[x.node().operands[0]];
  return word.type().is_integer() ? convert(disguised(word), x.type()) : x;
}

Id hide_longs(Builder& b, Node node, bool has_shorts) {
  const Expr x = b[node.operands[0]];
  const std::optional<std::uint64_t> constant = b[node.operands.back()].constant();
  // It tests the lowest bit of a 64-bit number with a mask whose upper half is any rubbish.
  if (node.op == Op::bit_and && node.type.is_integer() && constant == 1 && comes_of_a_long(x))
    node.operands[1] = disguised(b[node.operands[1]]);
  // It mixes up the 16-bit pieces that are packed into 64 bits.
  if (has_shorts && node.op == Op::mul && is_long(node.type) && constant >= 1ULL << 32 &&
      std::has_single_bit(*constant))
    node.operands[0] = disguised_piece(x);
  // If it needs only the lower half of a float's 64-bit value, it converts to 32 bits, which saturates.
  const bool converts_float = node.op == Op::convert && x.type().is_float() && is_long(node.type);
  const Expr result = b.add(std::move(node));
  return converts_float ? result ^ ((result >> 32) & hidden_zero(b, result.type())) : result;
}

/// Marks each origin, each integer that is computed from one, and each variable that may hold such an integer.
template <class IsOrigin>
std::vector<bool> marked_from(const Module& module, const IsOrigin& is_origin) {
  std::vector<bool> marked(module.nodes.size());
  for (bool changed = true; std::exchange(changed, false);) {
    walk(module, root_block, [&](Id id, const Node& node) {
      const Id target = node.code == Code::store ? node.operands[0] : id;
      const bool passes_on = node.code == Code::store ||
                             ((node.code == Code::compute || node.code == Code::load) && node.type.is_integer());
      const bool inherits = passes_on && std::ranges::any_of(node.operands, [&](Id x) -> bool { return marked[x]; });
      if (!marked[target] && (inherits || is_origin(node))) marked[target] = changed = true;
    });
  }
  return marked;
}

bool computes(const Module& module, const Node& node, Op op, std::uint64_t constant) {
  if (!computes(node, op) || !node.type.is_integer()) return false;
  return module.operand(node, 1).code == Code::constant && module.operand(node, 1).value == constant;
}

/// Whether it cuts out or moves a piece of 16 bits.
bool makes_short(const Module& module, const Node& node) {
  const auto is = [&](Op op, std::uint64_t constant) { return computes(module, node, op, constant); };
  return is(Op::bit_and, 0xffff) || is(Op::bit_and, 0xffff'0000) || is(Op::mul, 1U << 16) || is(Op::mul, 1ULL << 48) ||
         is(Op::shift_right, 16) || is(Op::shift_right, 48);
}

class WidthHider : public Rewriter {
 public:
  explicit WidthHider(const Module& module)
      : Rewriter(module),
        narrow_(marked_from(module, [](const Node& node) { return node.code == Code::read && node.access.size < 4; })),
        shorts_(marked_from(module, [&](const Node& node) { return makes_short(module, node); })),
        may_swap_bytes_(std::ranges::any_of(
            module.nodes, [&](const Node& node) { return computes(module, node, Op::shift_right, 8); })) {}

 private:
  Id rewrite(Id id, const Node& given) override {
    if (has_blocks(given.code)) return copy(given);
    Node node = translated(given);
    // It takes a swap of two bytes for an instruction that it lacks, and emits nothing.
    if (may_swap_bytes_ && node.code == Code::write && node.access.size == 2)
      node.operands[value_operand] = disguised(b[node.operands[value_operand]]);
    // It counts the bits of an 8- or 16-bit number with its sign extended.
    if (computes(node, Op::popcount) && narrow_[id]) node.operands[0] = disguised(b[node.operands[0]]);
    return node.code == Code::compute ? hide_longs(b, std::move(node), shorts_[id]) : Id{b.add(std::move(node))};
  }

  std::vector<bool> narrow_;
  std::vector<bool> shorts_;
  bool may_swap_bytes_;
};

}  // namespace

Module hide_widths(const Module& module) { return WidthHider(module).run(); }

}  // namespace weft::ir
