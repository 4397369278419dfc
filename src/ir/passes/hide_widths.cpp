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

/// Disguises what is shifted into the upper part of a 64-bit integer, unless it is plainly one whole word.
Expr disguised_piece(Expr x) {
  if (!computes(x.node(), Op::convert)) return disguised(x);
  const Expr word = (*x.builder)[x.node().operands[0]];
  const bool is_whole = word.node().code != Code::compute && word.node().code != Code::load;
  return is_whole || !word.type().is_integer() ? x : convert(disguised(word), x.type());
}

Id hide_longs(Builder& b, Node node) {
  const Expr x = b[node.operands[0]];
  const std::optional<std::uint64_t> constant = b[node.operands.back()].constant();
  // It tests the lowest bit of a 64-bit number with a mask whose upper half is any rubbish.
  if (node.op == Op::bit_and && node.type.is_integer() && constant == 1 && comes_of_a_long(x))
    node.operands[1] = disguised(b[node.operands[1]]);
  // It mixes up the 16-bit pieces that are packed into 64 bits.
  if (node.op == Op::mul && is_long(node.type) && constant >= 1ULL << 32 && std::has_single_bit(*constant))
    node.operands[0] = disguised_piece(x);
  // If it needs only the lower half of a float's 64-bit value, it converts to 32 bits, which saturates.
  const bool converts_float = node.op == Op::convert && x.type().is_float() && is_long(node.type);
  const Expr result = b.add(std::move(node));
  return converts_float ? result ^ ((result >> 32) & hidden_zero(b, result.type())) : result;
}

/// Marks each integer that is computed from a read of 1 or 2 bytes, and each variable that may hold one.
std::vector<bool> narrow_origins(const Module& module) {
  std::vector<bool> narrow(module.nodes.size());
  for (bool changed = true; std::exchange(changed, false);) {
    walk(module, root_block, [&](Id id, const Node& node) {
      const Id target = node.code == Code::store ? node.operands[0] : id;
      const bool passes_on = node.code == Code::store ||
                             ((node.code == Code::compute || node.code == Code::load) && node.type.is_integer());
      const bool is_narrow = passes_on ? std::ranges::any_of(node.operands, [&](Id x) -> bool { return narrow[x]; })
                                       : node.code == Code::read && node.access.size < 4;
      if (is_narrow && !narrow[target]) narrow[target] = changed = true;
    });
  }
  return narrow;
}

class WidthHider : public Rewriter {
 public:
  explicit WidthHider(const Module& module)
      : Rewriter(module),
        narrow_(narrow_origins(module)),
        may_swap_bytes_(std::ranges::any_of(module.nodes, [&](const Node& node) {
          return computes(node, Op::shift_right) && module.operand(node, 1).code == Code::constant &&
                 module.operand(node, 1).value == 8;
        })) {}

 private:
  Id rewrite(Id id, const Node& given) override {
    if (has_blocks(given.code)) return copy(given);
    Node node = translated(given);
    // It takes a swap of two bytes for an instruction that it lacks, and emits nothing.
    if (may_swap_bytes_ && node.code == Code::write && node.access.size == 2)
      node.operands[value_operand] = disguised(b[node.operands[value_operand]]);
    // It counts the bits of an 8- or 16-bit number with its sign extended.
    if (computes(node, Op::popcount) && narrow_[id]) node.operands[0] = disguised(b[node.operands[0]]);
    return node.code == Code::compute ? hide_longs(b, std::move(node)) : Id{b.add(std::move(node))};
  }

  std::vector<bool> narrow_;
  bool may_swap_bytes_;
};

}  // namespace

Module hide_widths(const Module& module) { return WidthHider(module).run(); }

}  // namespace weft::ir
