#include <cmath>

#include "ir/evaluate.hpp"
#include "ir/passes/long_integers.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// On the bits, because drivers may assume that no float is a NaN.
Expr is_nan(Expr x) {
  const Expr bits = bits_of(x);
  return (bits & (highest_integer(bits.type()) >> 1)) > identity(Op::min, x.type());
}

/// Dividing by 1 instead gives the defined result in both cases that hardware leaves open.
Expr divide(Op op, Expr a, Expr b, const Target& target) {
  const Type type = a.type();
  const auto plainly = [&](Op which, Expr divisor) {
    return type.size() == 8 && !target.long_division ? long_divide(which, a, divisor) : apply(which, a, divisor);
  };
  if (!type.is_signed()) return plainly(op, max(b, 1));
  const Expr divisor = select(equal(b, 0) | (equal(b, -1) & equal(a, lowest_integer(type))), 1, b);
  const Expr quotient = plainly(Op::div, divisor);
  // Vulkan leaves the remainder of negative numbers undefined.
  return op == Op::div ? quotient : a - (quotient * divisor);
}

bool is_float_zero(Expr x) { return x.type().is_float() && x.constant() && to_double(x.type(), x.node().value) == 0; }

/// Drivers fold a product or a quotient with a constant zero as if no float were infinite or a NaN.
Expr with_constant_zero(Op op, Expr a, Expr b) {
  const Type type = a.type();
  const std::uint64_t infinity = identity(Op::min, type);
  const std::uint64_t all_but_sign = highest_integer(bits_of(a).type()) >> 1;
  const Expr other = bits_of(is_float_zero(b) ? a : b) & all_but_sign;
  const Expr is_invalid = op == Op::div ? equal(other, 0) | (other > infinity) : other >= infinity;
  const Expr sign = (bits_of(a) ^ bits_of(b)) & ~all_but_sign;
  return bitcast(select(is_invalid, all_but_sign, sign | (op == Op::div && is_float_zero(b) ? infinity : 0)), type);
}

Expr float_to_integer(Expr x, Type type) {
  const double lowest = to_double(type, lowest_integer(type));
  const double past_highest = std::ldexp(1.0, static_cast<int>(type.bits()) - (type.is_signed() ? 1 : 0));
  const Expr number = select(is_nan(x), 0, x);
  const Expr too_high = number >= past_highest;
  const Expr in_range = select(too_high, 0, select(number < lowest, lowest, number));
  return select(too_high, highest_integer(type), convert(in_range, type));
}

class DefineArithmetic : public Rewriter {
 public:
  DefineArithmetic(const Module& module, const Target& target) : Rewriter(module), target_(target) {}

 private:
  Id rewrite(Id /*id*/, const Node& node) override {
    if (node.code == Code::shuffle_up && !target_.shuffle_up) {
      const Expr from = (b.builtin(Builtin::subgroup_thread_id) - node.value) % in.layout.subgroup_size;
      return b.add({.code = Code::shuffle, .type = node.type, .operands = {operand(node, 0), from}});
    }
    if (node.code != Code::compute) return copy(node);
    const Expr x = operand(node, 0);
    const Expr y = map(node.operands.back());
    const Type type = y.type();
    if ((node.op == Op::mul || node.op == Op::div || node.op == Op::fma) && !in.fast_math && node.value == 0) {
      const Expr second = operand(node, 1);
      if (is_float_zero(x) || is_float_zero(second)) {
        const Expr result = with_constant_zero(node.op, x, second);
        return node.op == Op::fma ? result + y : result;
      }
    }
    switch (node.op) {
      case Op::div:
      case Op::rem: return type.is_float() ? copy(node) : Id{divide(node.op, x, y, target_)};
      case Op::shift_left:
      case Op::shift_right: return apply(node.op, x, y & (type.bits() - 1));
      case Op::is_nan: return is_nan(x);
      case Op::min:
      case Op::max:
        if (!type.is_float() || target_.min_max_ignore_nan || in.fast_math) return copy(node);
        return select(is_nan(x), y, select(is_nan(y), x, apply(node.op, x, y)));
      case Op::convert: return conversion(node, x);
      case Op::mul_high: return type.size() == 8 ? Id{long_mul_high(x, y)} : copy(node);
      case Op::popcount:
      case Op::reverse_bits:
      case Op::leading_zeros:
      case Op::trailing_zeros: return type.size() == 8 ? Id{long_bit_operation(node.op, x)} : copy(node);
      default: return copy(node);
    }
  }

  Id conversion(const Node& node, Expr x) {
    if (x.type() == Type::boolean) return select(x, b.number(node.type, 1), 0);
    if (node.type == Type::boolean) return x.type().is_float() ? is_nan(x) | not_equal(x, 0) : not_equal(x, 0);
    const bool may_overflow =
        x.type().is_float() && node.type.is_integer() && !is_clamped(in.operand(node, 0), node.type);
    return may_overflow ? Id{float_to_integer(x, node.type)} : copy(node);
  }

  /// Whether a float is min(max(x, low), high), with constants that the integer type can hold.
  bool is_clamped(const Node& node, Type integer) const {
    const auto is_limit = [&](const Node& limit, Op op) {
      if (limit.code != Code::compute || limit.op != op || in.operand(limit, 1).code != Code::constant) return false;
      const double bound = to_double(limit.type, in.operand(limit, 1).value);
      return bound >= to_double(integer, lowest_integer(integer)) &&
             bound < to_double(integer, highest_integer(integer));
    };
    return is_limit(node, Op::min) && is_limit(in.operand(node, 0), Op::max);
  }

  const Target& target_;
};

}  // namespace

Module define_arithmetic(const Module& module, const Target& target) { return DefineArithmetic(module, target).run(); }

}  // namespace weft::ir
