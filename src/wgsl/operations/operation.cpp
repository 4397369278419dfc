#include "wgsl/operations/operation.hpp"

#include <algorithm>
#include <unordered_map>

#include "ir/evaluate.hpp"

namespace weft::wgsl {
namespace {

template <class Combine>
Scalars map_components(const Call& call, const Combine& combine) {
  std::size_t count = 0;
  for (const Scalars& argument : call.arguments) count = std::max(count, argument.size());
  Scalars result(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::array<Expr, 4> x;
    for (std::size_t k = 0; k < call.arguments.size(); ++k) x[k] = call[k][call[k].size() == 1 ? 0 : i];
    result[i] = combine(Components{x[0], x[1], x[2], x[3], call.is_constant});
  }
  return result;
}

}  // namespace

Formula each(Expr (*formula)(const Components&)) {
  return [formula](const Call& call) { return map_components(call, formula); };
}

Formula each(Op op) {
  return [op](const Call& call) {
    return map_components(call, [&](const Components& x) {
      return x.c ? call.b.compute(op, {x.a, x.b, x.c}) : (x.b ? ir::apply(op, x.a, x.b) : ir::apply(op, x.a));
    });
  };
}

std::optional<std::int64_t> Known::integer(std::size_t argument) const {
  const Expression& operand = *expression.operands[argument];
  if (operand.value.empty() || !operand.type->of_integers()) return std::nullopt;
  const std::uint64_t bits = operand.value[component % operand.value.size()];
  const IrType type = in_ir(operand.type->scalar);
  return type.is_signed() ? ir::sign_extend(type, bits) : static_cast<std::int64_t>(bits);
}

std::optional<double> Known::real(std::size_t argument) const {
  const Expression& operand = *expression.operands[argument];
  if (operand.value.empty()) return std::nullopt;
  return ir::to_double(in_ir(operand.type->scalar), operand.value[component % operand.value.size()]);
}

const Operation* find_operation(std::string_view name, std::size_t operands) {
  static const auto& table = *[] {
    auto* all = new std::unordered_map<std::string_view, Operation>;
    for (const auto list : {operators, numeric_functions, bit_functions, thread_functions}) {
      for (Operation& operation : list()) all->emplace(operation.name, std::move(operation));
    }
    return all;
  }();
  const auto found = table.find(name == "-" && operands == 1 ? "unary -" : name);
  return found == table.end() ? nullptr : &found->second;
}

void load_scalars(Expr place, Scalars& scalars) {
  const IrType type = place.type();
  if (type.is_scalar()) scalars.push_back(place.builder->load(place));
  for (std::uint32_t i = 0; i < type.parts(); ++i) load_scalars(place.builder->member(place, i), scalars);
}

Expr dot(std::span<const Expr> a, std::span<const Expr> b) {
  Expr sum = a[0] * b[0];
  for (std::size_t i = 1; i < a.size(); ++i) sum = sum + (a[i] * b[i]);
  return sum;
}

}  // namespace weft::wgsl
