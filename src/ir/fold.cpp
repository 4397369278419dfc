#include "ir/fold.hpp"

#include <algorithm>
#include <bit>

#include "ir/evaluate.hpp"
#include "ir/formula.hpp"
#include "ir/ranges.hpp"

namespace weft::ir {
namespace {

bool commutes(Op op) {
  return op == Op::add || op == Op::mul || op == Op::min || op == Op::max || op == Op::bit_and || op == Op::bit_or ||
         op == Op::bit_xor || op == Op::equal;
}

bool ends_in_constant(Expr a, Op op) { return a.is(op) && a.operand(1).constant(); }

/// (x + c) / 2^n and (x + c) % 2^n need no new division when c is a multiple of 2^n, as in an unrolled loop.
bool adds_multiple(Expr sum, std::uint64_t mask) {
  return ends_in_constant(sum, Op::add) && std::has_single_bit(mask + 1) && (sum.operand(1).node().value & mask) == 0;
}

Id fold_shift_right(Expr a, std::uint64_t count) {
  if (count == 0) return a;
  if (!adds_multiple(a, (std::uint64_t{1} << count) - 1)) return 0;
  const std::uint64_t half = highest_integer(a.type()) / 2;
  const bool cannot_wrap =
      a.operand(1).node().value <= half && Ranges(a.builder->module()).highest(a.operand(0)) <= half;
  return cannot_wrap ? Id{(a.operand(0) >> count) + (a.operand(1) >> count)} : 0;
}

Id fold_with_constant(Op op, Expr a, Expr c) {
  const Type type = a.type();
  const std::uint64_t k = c.node().value;
  const bool is_unsigned = !type.is_signed();
  if (commutes(op) && op != Op::equal) {
    if (k == identity(op, type)) return a;
    if (ends_in_constant(a, op)) return apply(op, a.operand(0), apply(op, a.operand(1), c));
  }
  switch (op) {
    case Op::sub: return a + -c;
    case Op::mul:
      if (k == 0) return c;
      return ends_in_constant(a, Op::add) ? Id{(a.operand(0) * c) + (a.operand(1) * c)} : 0;
    case Op::div:
      if (k <= 1) return a;
      return is_unsigned && std::has_single_bit(k) ? Id{a >> std::countr_zero(k)} : 0;
    case Op::rem:
      if (k <= 1) return like(a, 0);
      return is_unsigned && std::has_single_bit(k) ? Id{a & (k - 1)} : 0;
    case Op::bit_and:
      if (k == 0) return c;
      return adds_multiple(a, k) ? Id{a.operand(0) & c} : 0;
    case Op::bit_or: return k == wrap(type, ~std::uint64_t{0}) ? c.id : 0;
    case Op::shift_left: return a * (std::uint64_t{1} << k % type.bits());
    case Op::shift_right: return fold_shift_right(a, k % type.bits());
    case Op::less: return k == lowest_integer(type) ? Id{a.builder->truth(false)} : 0;
    default: return 0;
  }
}

Id fold_integers(Op op, Expr a, Expr b) {
  if (b.constant()) return fold_with_constant(op, a, b);
  if (a.id == b.id) {
    if (op == Op::bit_and || op == Op::bit_or || op == Op::min || op == Op::max) return a;
    if (op == Op::sub || op == Op::bit_xor) return like(a, 0);
    if (op == Op::equal || op == Op::less_equal || op == Op::less) return a.builder->truth(op != Op::less);
  }
  if (op == Op::add || op == Op::sub) {
    if (ends_in_constant(a, Op::add)) return apply(op, a.operand(0), b) + a.operand(1);
    if (ends_in_constant(b, Op::add)) return apply(op, apply(op, a, b.operand(0)), b.operand(1));
  }
  if (op == Op::less_equal && a.constant() == lowest_integer(a.type())) return a.builder->truth(true);
  return 0;
}

/// Whether a value is zero wherever the condition is false, because it was read under that guard.
bool is_read_under(Expr value, Expr condition) {
  if (value.is(Op::bitcast)) value = value.operand(0);
  if (value.node().code != Code::read) return false;
  const Expr guard = value.operand(guard_operand);
  return guard.id == condition.id || (guard.is(Op::bit_and) && guard.operand(0).id == condition.id);
}

Id fold_select(Expr condition, Expr a, Expr b) {
  if (const auto known = condition.constant()) return *known != 0 ? a : b;
  if (a.id == b.id || (b.constant() == 0 && is_read_under(a, condition))) return a;
  if (condition.is(Op::bit_not)) return select(condition.operand(0), b, a);
  if (a.is(Op::select) && a.operand(0).id == condition.id) return select(condition, a.operand(1), b);
  if (b.is(Op::select) && b.operand(0).id == condition.id) return select(condition, a, b.operand(2));
  if (a.type() != Type::boolean) return 0;
  if (b.constant() == 0 || b.id == condition.id) return condition & a;
  if (a.constant() == 1 || a.id == condition.id) return condition | b;
  return 0;
}

Id fold_not(Expr a) {
  if (a.is(Op::bit_not)) return a.operand(0);
  if (!(a.is(Op::less) || a.is(Op::less_equal)) || !a.operand(0).type().is_integer()) return 0;
  return apply(a.is(Op::less) ? Op::less_equal : Op::less, a.operand(1), a.operand(0));
}

Id fold_cast(Op op, Expr a, Type type) {
  if (a.type() == type) return a;
  if (op == Op::bitcast) return a.is(Op::bitcast) ? Id{bitcast(a.operand(0), type)} : 0;
  if (!a.type().is_integer() || !type.is_integer()) return 0;
  if (a.type().size() == type.size()) return bitcast(a, type);
  const bool undoes_widening = a.is(Op::convert) && a.operand(0).type() == type && a.type().size() > type.size();
  return undoes_widening ? a.operand(0).id : 0;
}

Id fold_compute(Builder& builder, Node& node) {
  std::vector<Id>& operands = node.operands;
  if (std::ranges::all_of(operands, [&](Id id) { return builder[id].constant().has_value(); })) {
    std::array<std::uint64_t, 3> bits{};
    std::ranges::transform(operands, bits.begin(), [&](Id id) { return builder[id].node().value; });
    const Type type = builder[operands.back()].type();
    if (const auto result = evaluate(node.op, type, node.type, std::span(bits).first(operands.size()))) {
      return builder.constant(node.type, *result);
    }
  }
  if (commutes(node.op) && builder[operands[0]].constant()) std::swap(operands[0], operands[1]);

  const Expr a = builder[operands.front()];
  const Expr b = builder[operands.back()];
  if (node.op == Op::select) return fold_select(a, builder[operands[1]], b);
  if (node.op == Op::bit_not) return fold_not(a);
  if (node.op == Op::convert || node.op == Op::bitcast) return fold_cast(node.op, a, node.type);
  if (operands.size() != 2) return 0;
  if (!a.type().is_float()) return fold_integers(node.op, a, b);
  // Drivers may assume that x == x, so say what it asks.
  return node.op == Op::equal && a.id == b.id ? Id{~apply(Op::is_nan, a)} : 0;
}

}  // namespace

Id fold(Builder& builder, Node& node) {
  switch (node.code) {
    case Code::compute: return fold_compute(builder, node);
    case Code::extract: {
      const Node& aggregate = builder[node.operands[0]].node();
      if (aggregate.code == Code::constant) return builder.constant(node.type, 0);
      return aggregate.code == Code::compose ? aggregate.operands[node.value] : 0;
    }
    case Code::element: {
      const Expr place = builder[node.operands[0]];
      const Expr index = builder[node.operands[1]];
      const auto part = index.constant();
      if (!part || *part >= place.type().parts() || *part > highest_integer(index.type())) return 0;
      return builder.member(place, static_cast<std::uint32_t>(*part));
    }
    case Code::length: {
      const Expr place = builder[node.operands[0]];
      if (place.node().code == Code::shared) return place.operand(0);
      return place.type().parts() != 0 ? Id{builder.u32(place.type().parts())} : 0;
    }
    case Code::uniform:
    case Code::shuffle:
    case Code::shuffle_up:
    case Code::broadcast_first: return builder[node.operands[0]].constant() ? node.operands[0] : 0;
    default: return 0;
  }
}

}  // namespace weft::ir
