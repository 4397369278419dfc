// The builder folds all that is exact. What it leaves to the device is worked out here, in doubles.
#include "wgsl/operations/evaluator.hpp"

#include <cmath>

#include "ir/evaluate.hpp"

namespace weft::wgsl {
namespace {

/// A builder that has grown past this is started afresh.
constexpr std::size_t max_scratch_nodes = 1 << 12;

double real_function(Op op, double a, double b, double c) {
  switch (op) {
    case Op::rem: return std::fmod(a, b);
    case Op::min: return std::fmin(a, b);
    case Op::max: return std::fmax(a, b);
    case Op::fma: return std::fma(a, b, c);
    case Op::rsqrt: return 1 / std::sqrt(a);
    case Op::exp2: return std::exp2(a);
    case Op::log2: return std::log2(a);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::pow: return std::pow(a, b);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::atan2: return std::atan2(a, b);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::tanh: return std::tanh(a);
    case Op::asinh: return std::asinh(a);
    case Op::acosh: return std::acosh(a);
    case Op::atanh: return std::atanh(a);
    default: return a;  // The conversion of a large integer, which WGSL lets round either way.
  }
}

std::uint64_t reversed(std::uint64_t bits, unsigned width) {
  std::uint64_t result = 0;
  for (unsigned i = 0; i < width; ++i) result |= ((bits >> i) & 1) << (width - 1 - i);
  return result;
}

}  // namespace

void Evaluator::evaluate(const Expression& expression, std::span<std::uint64_t> result) {
  if (!builder_ || builder_->module().nodes.size() > max_scratch_nodes) builder_ = std::make_unique<ir::Builder>();
  Call call{*builder_, expression, {}, true};
  for (const Expression* operand : expression.operands) {
    Scalars& scalars = call.arguments.emplace_back();
    for (const std::uint64_t bits : operand->value)
      scalars.push_back(call.b.constant(in_ir(operand->type->scalar), bits));
  }
  const Scalars scalars = expression.operation->formula(call);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = bits_of(scalars[i]);
}

std::uint64_t Evaluator::bits_of(ir::Id id) const {
  const ir::Module& module = builder_->module();
  const ir::Node& node = module[id];
  if (node.code == ir::Code::constant) return node.value;
  std::array<std::uint64_t, 3> bits{};
  for (std::size_t i = 0; i < node.operands.size(); ++i) bits[i] = bits_of(node.operands[i]);
  const IrType type = module[node.operands.back()].type;
  if (const auto exact = ir::evaluate(node.op, type, node.type, std::span(bits).first(node.operands.size()))) {
    return ir::wrap(node.type, *exact);
  }
  if (node.op == Op::reverse_bits) return reversed(bits[0], type.bits());
  const auto real = [&](std::size_t i) { return ir::to_double(type, bits[i]); };
  return ir::from_double(node.type, real_function(node.op, real(0), real(1), real(2)));
}

}  // namespace weft::wgsl
