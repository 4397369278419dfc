// A constructor with no `operation` strings its operands' scalars together, repeats its one scalar, or gives zeros.
#include <algorithm>

#include "wgsl/check/checker.hpp"
#include "wgsl/limits.hpp"

namespace weft::wgsl {

const Type& Checker::inferred_type(Expression& node, const Type* shape) {
  if (node.operands.empty()) {
    if (shape == nullptr || shape->kind == Type::matrix)
      source_.fail(node.word, "'{}' needs a type or some values", node.word);
    return types_.made_of(*shape, Type::abstract_int);
  }
  const Type* common = node.operands[0]->type;
  for (const Expression* operand : node.operands) {
    const Type& own = *operand->type;
    if (shape != nullptr ? converts(common->scalar, own.scalar) : types_.converts(*common, own)) common = &own;
  }
  if (shape == nullptr) {
    if (!common->is_constructible) source_.fail(node.word, "an array cannot be made of {}", common->name());
    const Type& array = types_.array(*common, static_cast<std::uint32_t>(node.operands.size()));
    require_within_limits(node.word, array);
    return array;
  }
  if (!common->is_small() || (shape->kind == Type::matrix && !common->of_floats() && !common->is_abstract())) {
    source_.fail(node.word, "'{}' cannot be made of {}", node.word, common->name());
  }
  const bool needs_floats = shape->kind == Type::matrix && common->scalar == Type::abstract_int;
  return types_.made_of(*shape, needs_floats ? Type::abstract_float : common->scalar);
}

void Checker::construct(Expression& node, const Type& type) {
  const std::vector<Expression*>& operands = node.operands;
  if (!type.is_constructible) source_.fail(node.word, "{} cannot be constructed", type.name());
  if (type.scalars > max_constant_scalars) {
    source_.fail(node.word, "this value has {} scalars; the limit is {}", type.scalars, max_constant_scalars);
  }
  node.type = &type;
  if (type.is_small() && operands.size() == 1) {
    const Type& given = *operands[0]->type;
    if (given.is_small() && &types_.made_of(given, type.scalar) == &type) return convert_explicitly(node, type);
  }
  if (type.is_small() && !operands.empty()) {
    convert_components(node, type);
  } else if (!operands.empty()) {
    if (operands.size() != type.parts()) {
      source_.fail(node.word, "{} needs {} value{}, not {}", type.name(), type.parts(), type.parts() == 1 ? "" : "s",
                   operands.size());
    }
    for (std::uint32_t i = 0; i < type.parts(); ++i) convert(*operands[i], type.part(i), "this part");
  }
  if (!settle_stage(node)) return;
  const std::span bits = module_.new_constant(node.word, type.scalars);
  auto next = bits.begin();
  for (const Expression* operand : operands) next = std::ranges::copy(operand->value, next).out;
  std::fill(next, bits.end(), bits[0]);
  node.value = bits;
}

void Checker::convert_explicitly(Expression& node, const Type& type) {
  Expression& operand = *node.operands[0];
  if (types_.converts(*operand.type, type)) convert(operand, type, "the argument");
  node.operation = &conversion();
  evaluate(node);
}

void Checker::convert_components(Expression& node, const Type& type) {
  const bool by_columns = type.kind == Type::matrix && !node.operands[0]->type->is_scalar();
  std::uint64_t scalars = 0;
  for (Expression* operand : node.operands) {
    const bool may_be_vector = type.kind == Type::vector && operand->type->kind == Type::vector;
    const std::uint32_t length = by_columns ? type.element->count : (may_be_vector ? operand->type->count : 1);
    convert(*operand, types_.vector(type.scalar, length), "this part");
    scalars += length;
  }
  if (scalars != type.scalars && !(scalars == 1 && type.kind == Type::vector)) {
    source_.fail(node.span, "{} has {} component{}, not {}", type.name(), type.scalars, type.scalars == 1 ? "" : "s",
                 scalars);
  }
}

}  // namespace weft::wgsl
