#include <cmath>

#include "ir/math/floats.hpp"
#include "ir/passes/disguise.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// floor, ceil, trunc or round, from the rounding that a sum does.
Expr round_by_adding(Op op, Expr x) {
  const Expr all_whole = like(x, std::ldexp(1, math::Format(x).fraction_bits));
  const Expr magnitude = math::abs(x);
  // Through an integer, so that fast math cannot cancel the sum.
  const Expr nearest = convert(bits_of(magnitude + all_whole) - bits_of(all_whole), x.type());
  const Expr inwards = select(nearest > magnitude, nearest - 1, nearest);
  const Expr outwards = select(nearest < magnitude, nearest + 1, nearest);
  Expr result = op == Op::round ? nearest : inwards;
  if (op == Op::floor) result = select(x < 0, outwards, inwards);
  if (op == Op::ceil) result = select(x < 0, inwards, outwards);
  return select(math::magnitude_bits(x) < bits_of(all_whole), math::times_sign(result, x), x);
}

Expr broadcast_by_shuffle(Builder& b, const Node& node) {
  const Expr first =
      b.add({.code = Code::broadcast_first, .type = Type::u32, .operands = {b.builtin(Builtin::subgroup_thread_id)}});
  return b.add({.code = Code::shuffle, .type = node.type, .operands = {node.operands[0], first}});
}

Expr extend_sign_by_arithmetic(Expr x, Type type) {
  constexpr std::uint32_t sign = 1U << 31;
  return convert(bits_of(x) ^ sign, type) - sign;
}

/// The same index, but for all that the driver knows each thread has another.
Expr seemingly_varying(Expr index) {
  Builder& b = *index.builder;
  return index ^ convert(b.builtin(Builtin::thread_index) & hidden_zero(b), index.type());
}

bool has_one_local_cell(const Node& memory) { return memory.code == Code::local_array && memory.value == 1; }

bool narrows_float(const Node& node, Type from) {
  return node.op == Op::pack_f16 || (node.op == Op::convert && from == Type::f64 && node.type == Type::f32);
}

bool is_nan_constant(Expr x) { return x.type().is_float() && x.constant() && apply(Op::is_nan, x).constant() == 1; }

/// Hides each constant NaN among the operands, and that a number is compared with itself.
void hide_nans(Builder& b, Node& node) {
  for (Id& operand : node.operands) {
    if (is_nan_constant(b[operand])) operand = disguised(b[operand]);
  }
  const bool compares = node.type == Type::boolean && node.operands.size() == 2;
  if (compares && node.operands[0] == node.operands[1] && b[node.operands[0]].type().is_float())
    node.operands[1] = disguised(b[node.operands[1]]);
}

}  // namespace

Module avoid_driver_faults(const Module& module, const DriverFaults& faults) {
  return rewrite_nodes(module, [&](Builder& b, Node node) -> Id {
    if (faults.broadcast && node.code == Code::broadcast_first) return broadcast_by_shuffle(b, node);
    if (faults.fences) node.order = MemoryOrder::relaxed;
    if (faults.single_cells && is_access(node.code) && has_one_local_cell(b[node.operands[memory_operand]].node()))
      node.operands[index_operand] = like(b[node.operands[index_operand]], 0);
    if (faults.uniform_reads && node.code == Code::read)
      node.operands[index_operand] = seemingly_varying(b[node.operands[index_operand]]);
    if (faults.atomic_doubles && node.code == Code::update && node.access.size == 8) {
      for (Id& operand : std::span(node.operands).subspan(value_operand)) operand = disguised(b[operand]);
    }
    if (node.code != Code::compute) return b.add(std::move(node));
    if (faults.zero_factors && !module.fast_math && node.value == 0 && node.type.is_float() &&
        (node.op == Op::mul || node.op == Op::div || node.op == Op::fma)) {
      for (Id& operand : std::span(node.operands).first(2)) {
        if (!b[operand].constant()) operand = disguised(b[operand]);
      }
    }
    if (faults.nan_comparisons) hide_nans(b, node);
    const Expr x = b[node.operands[0]];
    const bool negates = node.op == Op::negate || (node.op == Op::abs && node.type.is_signed()) ||
                         (node.op == Op::sub && x.constant() == 0);
    if (faults.negation && negates && node.type.is_integer()) return disguised(b.add(std::move(node)));
    if (faults.round_trips && narrows_float(node, x.type())) return disguised(b.add(std::move(node)));
    if (faults.rounding && node.op >= Op::floor && node.op <= Op::round) return round_by_adding(node.op, x);
    const bool extends_sign =
        node.op == Op::convert && x.type() == Type::i32 && node.type.is_integer() && node.type.size() == 8;
    return faults.sign_extension && extends_sign ? extend_sign_by_arithmetic(x, node.type) : b.add(std::move(node));
  });
}

}  // namespace weft::ir
