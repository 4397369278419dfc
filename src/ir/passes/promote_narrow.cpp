// A narrow integer is held extended to 32 bits, by its own signedness. An f16 or a bf16 is held as its bits in a u32,
// and each operation on it is done in f32 and rounded back.
#include "ir/evaluate.hpp"
#include "ir/passes/half_floats.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

bool is_narrow(Type type) { return type.is_scalar() && type != Type::boolean && type.size() < 4; }
bool is_half(Type type) { return is_narrow(type) && type.is_float(); }
Type held_as(Type type) { return is_narrow(type) ? Type::integer(4, type.is_signed()) : type; }

/// The low bits of a 32-bit integer, as the narrow type holds them.
Expr narrow(Expr x, Type type) {
  const unsigned spare = 32 - type.bits();
  x = bitcast(x, held_as(type));
  return type.is_signed() ? (x << spare) >> spare : x & (~0U >> spare);
}

Expr integer_operation(Op op, Type type, Expr a, Expr b) {
  const unsigned width = type.bits();
  const Expr bits = narrow(a, Type::integer(type.size(), false));
  switch (op) {
    case Op::shift_left:
    case Op::shift_right: return narrow(apply(op, a, b & (width - 1)), type);
    case Op::mul_high: return (a * b) >> width;
    case Op::popcount: return narrow(apply(op, bits), type);
    case Op::leading_zeros: return narrow(apply(op, bits) - (32 - width), type);
    case Op::trailing_zeros: return narrow(apply(op, bits | (1U << width)), type);
    case Op::reverse_bits: return narrow(apply(op, bits) >> (32 - width), type);
    case Op::min:
    case Op::max:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::equal:
    case Op::less:
    case Op::less_equal: return apply(op, a, b);
    default: return narrow(traits(op).operands == 1 ? apply(op, a) : apply(op, a, b), type);
  }
}

class PromoteNarrow : public Rewriter {
 public:
  PromoteNarrow(const Module& module, const Target& target) : Rewriter(module), halves_{target.f16_conversions} {}

 private:
  Id rewrite_constant(const Node& node) override { return held_constant(node.type, node.value); }

  Expr held_constant(Type type, std::uint64_t bits) {
    return b.constant(held_as(type), type.is_signed() ? static_cast<std::uint64_t>(sign_extend(type, bits)) : bits);
  }

  Id rewrite(Id /*id*/, const Node& node) override {
    if (node.code == Code::compute && node.op != Op::select) {
      const Type type = in.operand(node, 0).type;
      if (is_narrow(type) || is_narrow(node.type)) return compute(node, type);
    }
    if (!is_narrow(node.type)) return copy(node);
    Node held = translated(node);
    held.type = held_as(node.type);
    return node.code == Code::collective ? collective(held, node.type) : b.add(std::move(held));
  }

  Expr compute(const Node& node, Type type) {
    const Expr a = operand(node, 0);
    if (node.op == Op::bitcast) return narrow(a, node.type);
    if (node.op == Op::convert) return convert_held(a, type, node.type);
    if (type.is_integer()) return integer_operation(node.op, type, a, map(node.operands.back()));
    if (node.op == Op::negate) return a ^ 0x8000;
    if (node.op == Op::abs) return a & 0x7fff;
    std::vector<Id> floats;
    for (const Id id : node.operands) floats.push_back(halves_.widen(map(id), type));
    const Expr result = b.compute(node.op, std::move(floats));
    return node.type == Type::boolean ? result : halves_.round(result, type);
  }

  Expr convert_held(Expr x, Type from, Type to) const {
    if (is_half(from)) x = halves_.widen(x, from);
    if (is_half(to)) return halves_.round(x, to);
    if (!is_narrow(to)) return convert(x, to);
    if (!x.type().is_float()) return narrow(convert(x, held_as(to)), to);
    if (to.is_signed()) x = select(apply(Op::is_nan, x), 0, x);
    return convert(min(max(x, to_double(to, lowest_integer(to))), to_double(to, highest_integer(to))), held_as(to));
  }

  Expr collective(Node held, Type type) {
    if (is_half(type)) {
      held.operands[0] = halves_.widen(b[held.operands[0]], type);
      held.type = Type::f32;
      return halves_.round(b.add(held), type);
    }
    const Expr result = b.add(held);
    // An exclusive scan starts from the identity of the wider type.
    const bool picks = held.op == Op::min || held.op == Op::max;
    return picks ? apply(held.op, result, held_constant(type, identity(held.op, type))) : narrow(result, type);
  }

  HalfFloats halves_;
};

}  // namespace

Module promote_narrow(const Module& module, const Target& target) { return PromoteNarrow(module, target).run(); }

}  // namespace weft::ir
