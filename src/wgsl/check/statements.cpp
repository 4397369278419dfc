#include <algorithm>
#include <set>

#include "wgsl/check/checker.hpp"
#include "wgsl/limits.hpp"

namespace weft::wgsl {

unsigned Checker::statement(Statement& node) {
  const Severity outer = subgroup_severity_;
  attributes(node.attributes, "diagnostic ", "a statement");
  node.first_write = module_.local_writes.size();
  node.behavior = behavior_of(node);
  node.end_write = module_.local_writes.size();
  subgroup_severity_ = outer;
  return node.behavior;
}

unsigned Checker::behavior_of(Statement& node) {
  switch (node.kind) {
    case Statement::block: {
      unsigned behavior = goes_on;
      for (Statement* inner : node.list) {
        const unsigned own = statement(*inner);
        if ((behavior & goes_on) != 0) behavior = (behavior & ~unsigned{goes_on}) | own;
      }
      return behavior;
    }
    case Statement::declaration: declaration(*node.symbol); return goes_on;
    case Statement::assignment:
    case Statement::increment: assignment(node); return goes_on;
    case Statement::call: call_statement(*node.value); return goes_on;
    case Statement::if_: {
      condition(*node.value);
      const unsigned taken = statement(*node.body);
      return taken | (node.second != nullptr ? statement(*node.second) : unsigned{goes_on});
    }
    case Statement::switch_: return switch_statement(node);
    case Statement::clause: return statement(*node.body);
    case Statement::loop:
    case Statement::for_loop: return loop(node);
    case Statement::return_: return_statement(node); return returns;
    default: return jump(node);
  }
}

void Checker::assignment(Statement& node) {
  if (node.target == nullptr) {
    value(*node.value);
    return concretize(*node.value);
  }
  Expression& target = *node.target;
  expression(target);
  if (target.view == nullptr) {
    const Expression* base = &target;
    while (base->kind == Expression::member || base->kind == Expression::index) base = base->operands[0];
    if (base->kind == Expression::name && base->view == nullptr && base->type->kind != Type::pointer) {
      source_.fail(target.span, "'{}' cannot be changed, since it is not declared with var", base->word);
    }
    if (target.type->kind == Type::pointer)
      source_.fail(target.span, "a pointer cannot be changed; write '*' before it");
    source_.fail(target.span, "{} cannot be assigned to",
                 target.kind == Expression::member ? "a swizzle of several components" : "this value");
  }
  if (!target.view->writable) {
    source_.fail(target.span, "'{}' is read-only{}", target.root->name,
                 target.view->space == Space::storage ? "; declare it read_write" : "");
  }
  if (!target.type->is_constructible) {
    source_.fail(target.span, "{} cannot be assigned to{}", target.type->name(),
                 target.type->kind == Type::atomic ? "; use atomicStore" : "");
  }
  if (node.kind == Statement::increment && !(target.type->is_scalar() && target.type->of_integers())) {
    source_.fail(target.span, "++ and -- need an integer, not {}", target.type->name());
  }
  assigned_ = &target;
  value(*node.value);
  convert(*node.value, *target.type, "the assigned value");
  note_use(*target.root, writes);
}

void Checker::call_statement(Expression& node) {
  call(node);
  const Operation* builtin = node.operation;
  const bool has_effect =
      builtin != nullptr
          ? builtin->nature >= Nature::atomic_load && builtin->nature <= Nature::barrier
          : node.symbol != nullptr && node.symbol->kind == Symbol::function && !node.symbol->has("must_use");
  if (!has_effect && node.type->kind != Type::none) {
    source_.fail(node.word, "the result of '{}' must be used; write '_ =' before it to drop it", node.word);
  }
}

void Checker::condition(Expression& test) {
  value(test);
  convert(test, types_.scalar(Type::boolean), "the condition");
}

unsigned Checker::switch_statement(Statement& node) {
  const Type* common = &value(*node.value);
  if (!common->is_scalar() || !common->of_integers()) {
    source_.fail(node.value->span, "a switch needs an integer, not {}", common->name());
  }
  attributes(node.body->attributes, "diagnostic ", "a statement");
  std::vector<Expression*> cases;
  const Statement* fallback = nullptr;
  for (const Statement* clause : node.list) {
    for (Expression* selector : clause->selectors) {
      if (selector == nullptr && fallback != nullptr) source_.fail(clause->span, "this switch already has a default");
      if (selector == nullptr) {
        fallback = clause;
        continue;
      }
      if (cases.size() == max_members) source_.fail(selector->span, "the limit is {} of these", max_members);
      integer(*selector, Stage::constant, "a case");
      if (common->is_abstract()) common = selector->type;
      cases.push_back(selector);
    }
  }
  if (fallback == nullptr) source_.fail(node.span, "a switch needs a default");
  convert(*node.value, types_.concrete(*common), "the selector");
  std::set<std::uint64_t> seen;
  for (Expression* selector : cases) {
    convert(*selector, *node.value->type, "this case");
    if (!seen.insert(selector->value[0]).second)
      source_.fail(selector->span, "there is already a case {}", integer_value(*selector));
  }

  constructs_.push_back({&node});
  unsigned behavior = 0;
  for (Statement* clause : node.list) behavior |= statement(*clause);
  constructs_.pop_back();
  return (behavior & breaks) != 0 ? (behavior & ~unsigned{breaks}) | goes_on : behavior;
}

unsigned Checker::loop(Statement& node) {
  constructs_.push_back({&node});
  unsigned behavior = statement(*node.body);
  if (node.second != nullptr) {
    constructs_.back().in_continuing = true;
    attributes(node.body->attributes, "diagnostic ", "a statement");
    const unsigned after = statement(*node.second);
    if (behavior != returns) behavior |= after;
  }
  constructs_.pop_back();
  if ((behavior & (breaks | returns)) == 0) source_.fail(node.span, "this loop never ends: it has no break or return");
  return (behavior & returns) | ((behavior & breaks) != 0 ? unsigned{goes_on} : 0);
}

unsigned Checker::jump(Statement& node) {
  if (node.value != nullptr) condition(*node.value);
  if (node.kind == Statement::break_unless) return goes_on | breaks;
  auto target = constructs_.rbegin();
  while (node.kind == Statement::continue_ && target != constructs_.rend() &&
         target->statement->kind == Statement::switch_)
    ++target;
  const bool has_target = target != constructs_.rend();
  if (node.kind == Statement::break_if) {
    if (!has_target || !target->in_continuing || target->statement->second->list.back() != &node) {
      source_.fail(node.span, "'break if' must be the last statement of a continuing block");
    }
    return goes_on | breaks;
  }
  if (!has_target) source_.fail(node.span, "'{}' is outside any loop", node.span);
  if (target->in_continuing) source_.fail(node.span, "'{}' cannot leave a continuing block; 'break if' can", node.span);
  if (node.kind == Statement::break_) return breaks;
  if (target->first_continue.empty()) target->first_continue = node.span;
  return continues;
}

void Checker::return_statement(Statement& node) {
  if (std::ranges::any_of(constructs_, &Construct::in_continuing)) {
    source_.fail(node.span, "'return' cannot leave a continuing block");
  }
  if (function_->declared_type == nullptr) {
    if (node.value != nullptr) source_.fail(node.value->span, "'{}' returns nothing", function_->name);
    return;
  }
  if (node.value == nullptr) source_.fail(node.span, "'{}' must return {}", function_->name, function_->type->name());
  value(*node.value);
  convert(*node.value, *function_->type, "the result");
}

void Checker::check_not_bypassed(const Expression& name) const {
  const char* const declared = name.symbol->name.data();
  for (const Construct& around : constructs_) {
    if (!around.in_continuing || around.first_continue.empty() || around.statement->kind != Statement::loop) continue;
    if (declared < around.first_continue.data() || declared > around.statement->second->span.data()) continue;
    source_.fail(name.word, "the continue on line {} skips the declaration of '{}'",
                 source_.line(around.first_continue), name.word);
  }
}

}  // namespace weft::wgsl
