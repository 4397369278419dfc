#include <unordered_map>

#include "ir/math/floats.hpp"
#include "ir/math/functions.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

class ExpandMath : public Rewriter {
 public:
  ExpandMath(const Module& module, const Target& target) : Rewriter(module), target_(target) {}

 private:
  Id rewrite(Id /*id*/, const Node& node) override {
    if (node.code != Code::compute || !node.type.is_float() || left_to_device(node)) return copy(node);
    const Expr x = operand(node, 0);
    const Expr y = operand(node, node.operands.size() - 1);
    if (node.op == Op::rsqrt) return 1 / math::sqrt(x);
    if (node.op == Op::pow) return math::pow(x, y);
    if (node.op == Op::hypot) return math::hypot(x, y);
    const Expr result = expand(node.op, x, y);
    if (!result) return copy(node);
    return in.fast_math ? result : select(math::is_nan(x) | math::is_nan(y), math::not_a_number, result);
  }

  // For the others, Vulkan bounds only the absolute error, or only on a short range, or allows thousands of ulps.
  bool left_to_device(const Node& node) const {
    if (!target_.math_unit || node.type != Type::f32 || node.op == Op::rem || node.op > Op::atanh) return false;
    // A device's pow is undefined for a negative base, which is too common a case to lose even to fast math.
    return node.op == Op::rsqrt || node.op == Op::exp2 || ((in.fast_math || node.value != 0) && node.op != Op::pow);
  }

  /// Gives nothing for an operation that every device has.
  Expr expand(Op op, Expr x, Expr y) {
    switch (op) {
      case Op::rem: return math::fmod(x, y);
      case Op::exp2: return math::exp2(x);
      case Op::log2: return math::log2(x);
      case Op::exp: return math::exp(x);
      case Op::log: return math::log(x);
      case Op::sin: return math::sin(angle(x));
      case Op::cos: return math::cos(angle(x));
      case Op::tan: return math::tan(angle(x));
      case Op::asin: return math::asin(x);
      case Op::acos: return math::acos(x);
      case Op::atan: return math::atan2(x, like(x, 1));
      case Op::atan2: return math::atan2(x, y);
      case Op::sinh: return math::sinh(x);
      case Op::cosh: return math::cosh(x);
      case Op::tanh: return math::tanh(x);
      case Op::asinh: return math::asinh(x);
      case Op::acosh: return math::acosh(x);
      case Op::atanh: return math::atanh(x);
      case Op::expm1: return math::expm1(x);
      case Op::log1p: return math::log1p(x);
      case Op::cbrt: return math::cbrt(x);
      case Op::erf: return math::erf(x);
      default: return {};
    }
  }

  // The reduction has a branch, so the builder would not share it between the sine and the cosine of one angle.
  const math::Angle& angle(Expr x) {
    math::Angle& known = angles_[x.id];
    if (!known.rest || !b.is_visible(known.rest)) known = math::reduce_angle(x);
    return known;
  }

  const Target& target_;
  std::unordered_map<Id, math::Angle> angles_;
};

}  // namespace

Module expand_math(const Module& module, const Target& target) { return ExpandMath(module, target).run(); }

}  // namespace weft::ir
