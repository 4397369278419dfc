// Calls of the user's functions and of built-in ones, and operators.
#include <algorithm>

#include "wgsl/check/checker.hpp"
#include "wgsl/operations/overloads.hpp"

namespace weft::wgsl {
namespace {

std::string types_of(const std::vector<Expression*>& operands) {
  std::string text;
  for (const Expression* operand : operands) text.append(text.empty() ? "" : ", ").append(operand->type->name());
  return text;
}

unsigned use_of(const Symbol& function, const Symbol* root) {
  const auto found = function.uses.find(root);
  return found == function.uses.end() ? 0 : found->second;
}

}  // namespace

void Checker::call(Expression& node) {
  if (node.symbol != nullptr && node.symbol->kind == Symbol::function) return user_call(node);
  if (node.symbol == nullptr && node.word == "bitcast") return bitcast(node);
  const Type* made = find_type(node);
  if (made == nullptr && node.symbol != nullptr) source_.fail(node.word, "'{}' is not a function or a type", node.word);
  const Type* shape = made == nullptr ? shape_named(node.word) : nullptr;
  if (made != nullptr || shape != nullptr || node.word == "array") {
    for (Expression* operand : node.operands) value(*operand);
    return construct(node, made != nullptr ? *made : inferred_type(node, shape));
  }
  const Operation* builtin = find_operation(node.word, node.operands.size());
  if (builtin == nullptr) fail_unknown(node, "function");
  if (!node.templates.empty()) source_.fail(node.word, "'{}' takes no template arguments", node.word);
  operation(node, *builtin);
}

void Checker::user_call(Expression& node) {
  const Symbol& callee = *node.symbol;
  if (!node.templates.empty()) source_.fail(node.word, "'{}' takes no template arguments", node.word);
  if (callee.is_entry_point()) source_.fail(node.word, "'{}' is an entry point, and cannot be called", node.word);
  if (function_ == nullptr) source_.fail(node.word, "'{}' can be called only from a function", node.word);
  if (node.operands.size() != callee.members.size()) {
    source_.fail(node.word, "'{}' takes {} argument{}, not {}", node.word, callee.members.size(),
                 callee.members.size() == 1 ? "" : "s", node.operands.size());
  }
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    value(*node.operands[i]);
    convert(*node.operands[i], *callee.members[i]->type, "the argument");
  }
  check_aliases(node);
  source_.spend(node.word, callee.uses.size());
  for (const auto& [root, use] : callee.uses) {
    if (root->scope == 0) function_->uses[root] |= use;
  }
  node.type = callee.type;
}

void Checker::check_aliases(const Expression& call) {
  const Symbol& callee = *call.symbol;
  std::map<const Symbol*, unsigned> passed;
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    const Expression& argument = *call.operands[i];
    if (argument.type->kind != Type::pointer) continue;
    const unsigned use = use_of(callee, callee.members[i]);
    const auto [earlier, is_first] = passed.emplace(argument.root, use);
    if (!is_first && ((earlier->second | use) & writes) != 0) {
      source_.fail(argument.span, "two arguments point into '{}', and '{}' writes through one", argument.root->name,
                   callee.name);
    }
    const unsigned direct = use_of(callee, argument.root);
    if (use != 0 && direct != 0 && ((use | direct) & writes) != 0) {
      source_.fail(argument.span, "'{}' uses '{}' both by name and through this pointer, and writes to it", callee.name,
                   argument.root->name);
    }
    if (use != 0) note_use(*argument.root, use);
  }
}

void Checker::operation(Expression& node, const Operation& operation) {
  for (Expression* operand : node.operands) value(*operand);
  const std::optional<Overload> overload = resolve_overload(types_, operation, node.operands);
  if (!overload) {
    source_.fail(node.word, "'{}' cannot take ({}); it takes {}", node.word, types_of(node.operands),
                 describe_signatures(operation));
  }
  for (std::size_t i = 0; i < node.operands.size(); ++i)
    convert(*node.operands[i], *overload->parameters[i], "the argument");
  node.operation = &operation;
  node.type = overload->result;

  std::size_t components = 0;
  for (const Expression* operand : node.operands) components = std::max(components, operand->value.size());
  for (std::size_t i = 0; operation.rule != nullptr && i < std::max<std::size_t>(components, 1); ++i) {
    if (const char* problem = operation.rule({node, i})) source_.fail(node.span, "{}", problem);
  }

  const Nature nature = operation.nature;
  if (nature == Nature::pure) return evaluate(node);
  if (nature == Nature::atomic_load || nature == Nature::uniform_load) note_use(*node.operands[0]->root, reads);
  if (nature == Nature::atomic_update) note_use(*node.operands[0]->root, reads | writes);
  if (nature == Nature::barrier || nature == Nature::uniform_load) module_.has_barriers = true;
  if (nature < Nature::subgroup_wide) return;
  if (!module_.has_subgroup_calls && !is_enabled("subgroups")) {
    source_.report(Severity::warning, node.word, "outside wgpu, subgroups need 'enable subgroups;'");
  }
  module_.has_subgroup_calls = true;
  node.severity = subgroup_severity_;
}

void Checker::bitcast(Expression& node) {
  if (node.templates.size() != 1 || node.operands.size() != 1)
    source_.fail(node.word, "bitcast is written as bitcast<u32>(x)");
  const Type& to = type(*node.templates[0]);
  Expression& operand = *node.operands[0];
  const Type& given = value(operand);
  const bool stays_unsigned = given.scalar == Type::abstract_int && to.scalar == Type::u32;
  convert(operand, stays_unsigned ? types_.made_of(given, Type::u32) : types_.concrete(given), "the argument");
  const auto is_numeric = [](const Type& type) { return type.kind <= Type::vector && type.scalar > Type::boolean; };
  if (!is_numeric(to) || !is_numeric(*operand.type) || to.size != operand.type->size) {
    source_.fail(node.span, "{} cannot be bitcast to {}", operand.type->name(), to.name());
  }
  node.type = &to;
  node.operation = &reinterpretation();
  evaluate(node);
}

}  // namespace weft::wgsl
