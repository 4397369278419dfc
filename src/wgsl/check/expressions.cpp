// Names, pointers, and the parts of composites.
#include <algorithm>
#include <utility>

#include "wgsl/check/checker.hpp"
#include "wgsl/limits.hpp"

namespace weft::wgsl {
namespace {

/// Whether one character's change, loss or gain, or a swap of two, makes one name the other.
bool is_typo(std::string_view a, std::string_view b) {
  for (; !a.empty() && !b.empty() && a.front() == b.front(); a.remove_prefix(1)) b.remove_prefix(1);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); a.remove_suffix(1)) b.remove_suffix(1);
  if (a.size() == 2 && b.size() == 2) return a[0] == b[1] && a[1] == b[0];
  return std::max(a.size(), b.size()) == 1;
}

}  // namespace

void Checker::expression(Expression& node) {
  switch (node.kind) {
    case Expression::literal: return literal(node);
    case Expression::name: return name(node);
    case Expression::call: return call(node);
    case Expression::arithmetic: return operation(node, *find_operation(node.word, node.operands.size()));
    case Expression::logical: return logical(node);
    case Expression::address: return address(node);
    case Expression::index: return index(node);
    case Expression::member: return member(node);
    case Expression::dereference: {
      const Type& pointer = value(*node.operands[0]);
      if (pointer.kind != Type::pointer) source_.fail(node.span, "'*' needs a pointer, not {}", pointer.name());
      node.view = &pointer;
      node.type = pointer.element;
      node.root = node.operands[0]->root;
      return;
    }
    case Expression::assigned:
      node.type = assigned_->type;
      node.view = assigned_->view;
      node.root = assigned_->root;
      return;
  }
}

const Type& Checker::value(Expression& node) {
  expression(node);
  if (node.type->kind == Type::none) source_.fail(node.word, "'{}' returns nothing", node.word);
  return load(node);
}

const Type& Checker::load(Expression& node) {
  const Type& type = *node.type;
  if (node.view == nullptr) return type;
  if (type.kind == Type::atomic) source_.fail(node.span, "an atomic cannot be read as a value; use atomicLoad");
  if (!type.is_constructible)
    source_.fail(node.span, "{} cannot be read as a whole; '&' gives a pointer to it", type.name());
  if (type.scalars > max_constant_scalars) {
    source_.fail(node.span, "this copies {} scalars at once; the limit is {}", type.scalars, max_constant_scalars);
  }
  note_use(*node.root, reads);
  return type;
}

void Checker::name(Expression& node) {
  Symbol* const symbol = node.symbol;
  const bool is_function =
      symbol != nullptr ? symbol->kind == Symbol::function : find_operation(node.word, 0) != nullptr;
  if (is_function) source_.fail(node.word, "'{}' is a function; call it with parentheses", node.word);
  if (find_type(node) != nullptr) source_.fail(node.span, "'{}' is a type, where a value is needed", node.span);
  if (symbol == nullptr) fail_unknown(node, "name");
  if (!node.templates.empty())
    source_.fail(node.span, "'{}' takes no template arguments; to compare, add parentheses", node.word);
  if (symbol->scope != 0) check_not_bypassed(node);
  node.type = symbol->type;
  node.view = symbol->view;
  node.root = symbol->kind == Symbol::variable ? symbol : symbol->root;
  if (symbol->kind != Symbol::constant && symbol->kind != Symbol::override_) return;
  node.stage = symbol->kind == Symbol::constant ? Stage::constant : Stage::pipeline;
  if (evaluation_ >= (node.stage == Stage::constant ? Evaluation::constants : Evaluation::overrides))
    node.value = symbol->value;
}

void Checker::fail_unknown(const Expression& node, std::string_view what) const {
  std::string hint;
  for (const Symbol& other : module_.symbols) {
    const bool is_near = other.scope == 0 || (function_ != nullptr && other.name.data() > function_->name.data() &&
                                              other.name.data() < node.word.data());
    if (is_near && other.kind != Symbol::member && node.word.size() > 2 && is_typo(other.name, node.word)) {
      hint = fmt::format("; did you mean '{}'?", other.name);
    }
  }
  source_.fail(node.word, "the {} '{}' is not declared{}", what, node.word, hint);
}

void Checker::logical(Expression& node) {
  Expression& left = *node.operands[0];
  Expression& right = *node.operands[1];
  condition(left);
  // While an override has no value, the right side may turn out never to be evaluated.
  const bool is_cut = left.stage != Stage::run && (left.value.empty() || (left.value[0] != 0) == (node.word == "||"));
  const Evaluation outer = std::exchange(evaluation_, is_cut ? Evaluation::nothing : evaluation_);
  condition(right);
  evaluation_ = outer;
  node.type = left.type;
  node.stage = std::max(left.stage, right.stage);
  if (node.stage != Stage::run) node.value = is_cut ? left.value : right.value;
}

void Checker::address(Expression& node) {
  Expression& target = *node.operands[0];
  expression(target);
  if (target.view == nullptr) source_.fail(node.span, "'&' needs a variable, or a part of one");
  if (target.kind == Expression::index || target.kind == Expression::member) {
    const Type& whole = *target.operands[0]->type;
    if ((whole.kind == Type::pointer ? *whole.element : whole).kind == Type::vector) {
      source_.fail(node.span, "a component of a vector has no address");
    }
  }
  node.type = target.view;
  node.root = target.root;
}

const Type& Checker::composite(Expression& node) {
  Expression& base = *node.operands[0];
  expression(base);
  const bool is_pointer = base.type->kind == Type::pointer;
  node.view = is_pointer ? base.type : base.view;
  node.root = base.root;
  return is_pointer ? *base.type->element : *base.type;
}

void Checker::pick(Expression& node, const Type& part) {
  node.type = &part;
  if (node.view != nullptr) node.view = &types_.pointer(node.view->space, part, node.view->writable);
}

void Checker::index(Expression& node) {
  Expression& base = *node.operands[0];
  Expression& position = *node.operands[1];
  const Type* whole = &composite(node);
  if (whole->kind < Type::vector || whole->kind > Type::array)
    source_.fail(base.span, "{} cannot be indexed", whole->name());
  const Type& given = value(position);
  if (!given.is_scalar() || !given.of_integers())
    source_.fail(position.span, "an index is an integer, not {}", given.name());
  if (given.is_abstract() && !position.value.empty() && integer_value(position) > 0x7fff'ffff) {
    convert(position, types_.scalar(Type::u32), "the index");
  }
  concretize(position);
  if (position.stage != Stage::constant && whole->is_abstract()) {
    concretize(base);
    whole = base.type;
  }
  pick(node, *whole->element);
  const bool is_known = settle_stage(node);
  if (position.value.empty()) {
    if (!base.value.empty() && function_ != nullptr) function_->tables.push_back(&base);
    return;
  }
  const std::int64_t number = integer_value(position);
  if (number < 0 || (whole->count != 0 && number >= whole->count)) {
    source_.fail(position.span, "index {} is out of range for {}", number, whole->name());
  }
  if (is_known)
    node.value = base.value.subspan(whole->scalars_before(static_cast<std::uint32_t>(number)), node.type->scalars);
}

void Checker::member(Expression& node) {
  const Type& whole = composite(node);
  if (whole.kind == Type::vector) return swizzle(node, whole);
  const auto found = std::ranges::find(whole.members, node.word, &Member::name);
  if (found == whole.members.end()) source_.fail(node.word, "{} has no member '{}'", whole.name(), node.word);
  node.parts[0] = static_cast<std::uint16_t>(found - whole.members.begin());
  source_.spend(node.word, node.parts[0] / 16);
  pick(node, *found->type);
  if (settle_stage(node))
    node.value = node.operands[0]->value.subspan(whole.scalars_before(node.parts[0]), node.type->scalars);
}

void Checker::swizzle(Expression& node, const Type& vector) {
  const Span word = node.word;
  const std::string_view letters = std::string_view("rgba").contains(word[0]) ? "rgba" : "xyzw";
  for (std::size_t i = 0; i < word.size(); ++i) {
    const std::size_t part = letters.find(word[i]);
    if (i == 4 || part >= vector.count) source_.fail(word, "'{}' is not a swizzle of {}", word, vector.name());
    node.parts[i] = static_cast<std::uint16_t>(part);
  }
  if (word.size() > 1 && node.view != nullptr) {
    note_use(*node.root, reads);
    node.view = nullptr;
  }
  pick(node, types_.vector(vector.scalar, static_cast<std::uint32_t>(word.size())));
  if (!settle_stage(node)) return;
  const std::span bits = module_.new_constant(word, word.size());
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = node.operands[0]->value[node.parts[i]];
  node.value = bits;
}

void Checker::note_use(Symbol& root, unsigned use) {
  if (function_ == nullptr) return;
  if (root.scope == 0 || root.kind == Symbol::parameter) function_->uses[&root] |= use;
  if ((use & writes) != 0 && root.is_in_function_memory()) module_.local_writes.push_back(&root);
}

}  // namespace weft::wgsl
