#include <algorithm>
#include <utility>

#include "wgsl/lower/lowering.hpp"

namespace weft::wgsl {

Scalars Lowering::function_body(const Symbol& function) {
  const std::span<Statement* const> list = function.body->list;
  if (function.declared_type == nullptr) {
    statement(*function.body);
    return {};
  }
  const auto before = list.first(list.size() - 1);
  if (list.back()->kind == Statement::return_ &&
      std::ranges::all_of(before, [](const Statement* s) { return s->behavior == goes_on; })) {
    for (const Statement* node : before) statement(*node);
    return value(*list.back()->value);
  }
  context_.result = b_.variable_holding(b_.constant(function.type->in_ir(), 0));
  statement(*function.body);
  Scalars result;
  load_scalars(context_.result, result);
  return result;
}

void Lowering::statements(std::span<Statement* const> list) {
  for (std::size_t i = 0; i < list.size(); ++i) {
    const Statement& node = *list[i];
    if ((node.behavior & goes_on) == 0) return statement(node);
    if ((node.behavior & context_.skipping) == 0 || i + 1 == list.size()) {
      statement(node);
      continue;
    }
    const Level level(*this, node.span);
    const auto rest = [&] { statements(list.subspan(i + 1)); };
    // An early exit needs no flag.
    if (node.kind == Statement::if_ && node.second == nullptr && (node.body->behavior & goes_on) == 0) {
      return b_.if_(condition(*node.value), [&] { statement(*node.body); }, rest);
    }
    return b_.if_(~flagged(node), rest);
  }
}

Expr Lowering::flagged(const Statement& node) {
  const Expr flag = flags_.emplace_back(b_.variable_holding(b_.truth(false)));
  statement(node);
  flags_.pop_back();
  return b_.load(flag);
}

void Lowering::statement(const Statement& node) {
  const Level level(*this, node.span);
  switch (node.kind) {
    case Statement::block: return statements(node.list);
    case Statement::declaration: return declare(*node.symbol);
    case Statement::assignment:
    case Statement::increment:
    case Statement::call: {
      const Place target = assigned_ = node.target != nullptr ? place(*node.target) : Place();
      const Scalars given = value(*node.value);
      if (node.target != nullptr) store(target.whole, given);
      return;
    }
    case Statement::if_:
      return b_.if_(
          condition(*node.value), [&] { statement(*node.body); },
          [&] {
            if (node.second != nullptr) statement(*node.second);
          });
    case Statement::switch_: return switch_statement(node);
    case Statement::loop:
    case Statement::for_loop: return loop(node);
    case Statement::break_: return jump(breaks);
    case Statement::break_if: return b_.if_(condition(*node.value), [&] { jump(breaks); });
    case Statement::break_unless: return b_.if_(~condition(*node.value), [&] { jump(breaks); });
    case Statement::continue_: return jump(continues);
    default:
      if (node.value != nullptr) {
        const Scalars result = value(*node.value);
        store(context_.result, result);
      }
      return jump(returns);
  }
}

// The clauses stand one after another, so that their number adds no depth.
void Lowering::switch_statement(const Statement& node) {
  const Expr selector = condition(*node.value);
  const Context outer = context_;
  context_.skipping |= breaks;
  context_.break_flags = flags_.size();
  Expr matched = b_.truth(false);
  const Statement* fallback = nullptr;
  for (const Statement* clause : node.list) {
    if (std::ranges::contains(clause->selectors, nullptr)) {
      fallback = clause;
      continue;
    }
    Expr matches = b_.truth(false);
    for (const Expression* number : clause->selectors) matches = matches | equal(selector, value(*number)[0]);
    b_.if_(matches, [&] { statement(*clause->body); });
    matched = matched | matches;
  }
  b_.if_(~matched, [&] { statement(*fallback->body); });
  context_ = outer;
}

void Lowering::loop(const Statement& node) {
  const Context outer = context_;
  if (!repeats(node)) {
    context_.skipping |= breaks;
    context_.break_flags = flags_.size();
    statement(*node.body);
    context_ = outer;
    return;
  }
  // A return leaves the loops of an inlined function one by one.
  const bool passes_return = (node.behavior & returns) != 0 && outer.in_loop && !outer.is_entry;
  if (passes_return) flags_.push_back(b_.variable_holding(b_.truth(false)));

  // The IR's step sees nothing of the body and cannot break, so a continuing block goes at the end of the body.
  const bool has_continuing = node.kind == Statement::loop && node.second != nullptr;
  context_.skipping = has_continuing ? unsigned{continues} : 0;
  context_.in_loop = true;
  context_.continue_flags = flags_.size();
  set_line(node.span);
  const ir::Id made = b_.add_loop();
  b_.inside(made, 0, [&] {
    statement(*node.body);
    if (has_continuing) statement(*node.second);
  });
  if (!has_continuing && node.second != nullptr) b_.inside(made, 1, [&] { statement(*node.second); });
  context_ = outer;

  if (!passes_return) return;
  b_.jump_if(b_.load(flags_.back()), ir::Code::break_);
  flags_.pop_back();
}

void Lowering::jump(Behavior kind) {
  if (kind == returns && context_.is_entry) return b_.jump(ir::Code::return_);
  const bool skips = (context_.skipping & kind) != 0;
  if (skips || kind == returns) {
    const std::size_t first =
        kind == returns ? context_.return_flags : (kind == breaks ? context_.break_flags : context_.continue_flags);
    for (const Expr flag : std::span(flags_).subspan(first)) b_.store(flag, b_.truth(true));
  }
  if (!skips) b_.jump(kind == continues ? ir::Code::continue_ : ir::Code::break_);
}

void Lowering::set_line(Span where) {
  std::vector<ir::Site>& sites = b_.module().sites;
  const auto [entry, is_new] = sites_.emplace(source_.line(where), sites.size());
  if (is_new) sites.push_back({source_.name(), entry->first});
  b_.set_site(entry->second);
}

}  // namespace weft::wgsl
