#include <utility>

#include "wgsl/lower/lowering.hpp"

namespace weft::wgsl {

Scalars Lowering::value(const Expression& node) {
  const Level level(*this, node.span);
  source_.spend(node.span, node.type->scalars);
  if (!node.value.empty()) return constant(node);
  if (node.type->kind == Type::pointer) {
    const Place target = place(node);
    return {target.whole, target.open_end};
  }
  Scalars result;
  if (has_place(node)) {
    result.reserve(node.type->scalars);
    load_scalars(place(node).whole, result);
    return result;
  }
  switch (node.kind) {
    case Expression::name: return values_[node.symbol->number];
    case Expression::logical: return {logical(node)};
    case Expression::index:
    case Expression::member: return part(node);
    default: break;
  }
  if (calls_function(node)) return call(node);
  if (node.operation != nullptr) {
    Call made{b_, node, {}};
    made.arguments.reserve(node.operands.size());
    for (const Expression* operand : node.operands) made.arguments.push_back(value(*operand));
    if (node.operation->nature != Nature::pure) set_line(node.word);
    return node.operation->formula(made);
  }
  result.reserve(node.type->scalars);
  for (const Expression* operand : node.operands) {
    for (const Expr scalar : value(*operand)) result.push_back(scalar);
  }
  result.resize(node.type->scalars, Expr(result[0]));
  return result;
}

Scalars Lowering::constant(const Expression& node) {
  Scalars result;
  result.reserve(node.value.size());
  const auto append = [&](this const auto& self, const Type& type) -> void {
    if (type.is_scalar()) result.push_back(b_.constant(in_ir(type.kind), node.value[result.size()]));
    for (std::uint32_t i = 0; i < type.parts(); ++i) self(type.part(i));
  };
  append(*node.type);
  return result;
}

bool Lowering::has_place(const Expression& node) const {
  if (node.view != nullptr) return true;
  if (!node.value.empty()) return false;
  if (node.kind == Expression::name) return node.type->has_array;
  if (node.kind != Expression::index && node.kind != Expression::member) return false;
  const Expression& base = *node.operands[0];
  if (node.kind == Expression::member) return !is_wide_swizzle(node) && has_place(base);
  return base.type->has_array || (base.type->kind == Type::matrix && node.operands[1]->value.empty()) ||
         has_place(base);
}

Lowering::Place Lowering::place(const Expression& node) {
  const Level level(*this, node.span);
  if (node.kind == Expression::assigned) return assigned_;
  if (node.kind == Expression::name) {
    const Scalars& places = values_[node.symbol->number];
    return {places.front(), places.back()};
  }
  const Expression& base = *node.operands[0];
  if (node.kind == Expression::address || node.kind == Expression::dereference) return place(base);

  Place whole;
  if (is_view(base) || has_place(base)) {
    whole = place(base);
  } else {
    whole = {base.value.empty() ? variable_holding(*base.type, value(base)) : table(base)};
  }
  if (node.kind == Expression::index) return {b_.element(whole.whole, value(*node.operands[1])[0], Bounds::ignore)};
  return {node.type->is_open ? whole.open_end : b_.member(whole.whole, node.parts[0])};
}

Scalars Lowering::part(const Expression& node) {
  const Expression& base = *node.operands[0];
  Scalars result;
  if (is_wide_swizzle(node) && is_view(base)) {
    const Expr vector = place(base).whole;
    for (std::size_t i = 0; i < node.type->count; ++i) result.push_back(b_.load(b_.member(vector, node.parts[i])));
    return result;
  }
  const Scalars whole = value(base);
  if (is_wide_swizzle(node)) {
    for (std::size_t i = 0; i < node.type->count; ++i) result.push_back(whole[node.parts[i]]);
    return result;
  }
  std::uint32_t which = node.parts[0];
  if (node.kind == Expression::index) {
    const Expr index = value(*node.operands[1])[0];
    if (node.operands[1]->value.empty()) {
      Expr chosen = like(whole[0], 0);
      for (std::size_t i = 0; i < whole.size(); ++i) chosen = select(equal(index, i), whole[i], chosen);
      return {chosen};
    }
    which = static_cast<std::uint32_t>(node.operands[1]->value[0]);
  }
  const auto picked = std::span(whole).subspan(base.type->scalars_before(which), node.type->scalars);
  return {picked.begin(), picked.end()};
}

// The IR's own analysis does not follow a variable from one assignment to the next, so it is told what WGSL's found.
Expr Lowering::condition(const Expression& node) {
  const Expr x = value(node)[0];
  return node.decides_barrier ? b_.add({.code = ir::Code::uniform, .type = x.type(), .operands = {x}}) : x;
}

Expr Lowering::logical(const Expression& node) {
  const Expr left = condition(*node.operands[0]);
  const Expr goes_right = node.word == "&&" ? left : ~left;
  if (goes_right.constant() == 0) return left;
  const Expr result = b_.variable_holding(left);
  b_.if_(goes_right, [&] { b_.store(result, value(*node.operands[1])[0]); });
  return b_.load(result);
}

Scalars Lowering::call(const Expression& node) {
  const Symbol& callee = *node.symbol;
  std::vector<Scalars> arguments;
  for (const Expression* operand : node.operands) arguments.push_back(value(*operand));
  for (std::size_t i = 0; i < arguments.size(); ++i) bind(*callee.members[i], std::move(arguments[i]));
  const Context outer = std::exchange(context_, {.skipping = returns, .return_flags = flags_.size()});
  Scalars result = function_body(callee);
  context_ = outer;
  return result;
}

}  // namespace weft::wgsl
