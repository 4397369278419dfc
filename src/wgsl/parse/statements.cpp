#include "wgsl/parse/parser.hpp"

namespace weft::wgsl {

Statement& Parser::new_statement(Statement::Kind kind, Span span) {
  return module_.statements.emplace_back(Statement{.kind = kind, .span = span});
}

Statement& Parser::block() {
  Statement& result = new_statement(Statement::block, peek().text);
  result.attributes = attributes();
  expect("{", "to start a block");
  const std::size_t mark = open_scope();
  statements_into(result);
  close_scope(mark);
  expect("}", "to end the block");
  return result;
}

void Parser::statements_into(Statement& owner) {
  while (!at("}") && !at("continuing") && peek().kind != Token::end) {
    if (!accept(";")) owner.list.push_back(&statement());
  }
}

Statement& Parser::statement() {
  const Level level(*this, statement_depth_);
  if (at("@") || at("{") || at("if") || at("switch") || at("loop") || at("for") || at("while")) {
    Attributes before = attributes();
    Statement& result = control_statement();
    result.attributes = std::move(before);
    return result;
  }
  Statement* result = nullptr;
  if (at("return")) {
    result = &new_statement(Statement::return_, take());
    if (!at(";") && !at("}")) result->value = &expression();
  } else if (at("break")) {
    result = &new_statement(Statement::break_, take());
    if (accept("if")) {
      result->kind = Statement::break_if;
      result->value = &expression();
    }
  } else if (at("continue")) {
    result = &new_statement(Statement::continue_, take());
  } else if (at("discard")) {
    result = &new_statement(Statement::discard, take());
    discard_ = result->span;
  } else {
    result = &simple_statement();
  }
  expect(";", "after the statement");
  return *result;
}

Statement& Parser::control_statement() {
  if (at("if")) return if_statement();
  if (at("switch")) return switch_statement();
  if (at("loop")) return loop_statement();
  if (at("for")) return for_statement();
  if (!at("while")) return block();
  const Span span = take();
  return tested_loop(span, &expression(), nullptr);
}

Statement& Parser::simple_statement() {
  const Span first = peek().text;
  if (at("var") || at("let") || at("const") || at("const_assert")) {
    Statement& declaration = new_statement(Statement::declaration, first);
    declaration.symbol = &value_declaration();
    declare_local(*declaration.symbol);
    return declaration;
  }
  if (accept("_")) {
    expect("=", "after '_'");
    Statement& phony = new_statement(Statement::assignment, first);
    phony.value = &expression();
    return phony;
  }
  if (at("override")) source_.fail(first, "an override belongs outside any function");
  if (peek().kind != Token::word && !at("(") && !at("*") && !at("&")) fail_expecting("a statement");
  Expression& start = unary();
  if (start.kind != Expression::call || first == "(" || at("=")) return assignment(start);
  Statement& call = new_statement(Statement::call, first);
  call.value = &start;
  return call;
}

Statement& Parser::assignment(Expression& target) {
  const Span word = peek().text;
  const bool steps = word == "++" || word == "--";
  const bool compares = word == "==" || word == "!=" || word == "<=" || word == ">=";
  if (!steps && (!word.ends_with('=') || compares)) fail_expecting("'=' or another assignment");
  take();
  Statement& result = new_statement(steps ? Statement::increment : Statement::assignment, target.span);
  result.target = &target;
  result.value = steps ? &new_expression(Expression::literal, "1", word) : &expression();
  if (word != "=") {
    Expression& before = new_expression(Expression::assigned, target.span, target.span);
    result.value = &binary(word.substr(0, word.size() - 1), before, *result.value);
  }
  return result;
}

Statement& Parser::if_statement() {
  Statement& result = new_statement(Statement::if_, take());
  result.value = &expression();
  result.body = &block();
  if (!accept("else")) return result;
  const Level level(*this, statement_depth_);
  result.second = at("if") ? &if_statement() : &block();
  return result;
}

Statement& Parser::switch_statement() {
  Statement& result = new_statement(Statement::switch_, take());
  result.value = &expression();
  // A block of no statements, for the attributes that cover every clause.
  result.body = &new_statement(Statement::block, peek().text);
  result.body->attributes = attributes();
  expect("{", "to start the clauses");
  while (!accept("}")) {
    if (!at("case") && !at("default")) fail_expecting("'case', 'default' or '}'");
    Statement& clause = new_statement(Statement::clause, take());
    if (clause.span == "default") {
      clause.selectors.push_back(nullptr);
    } else {
      do {
        clause.selectors.push_back(accept("default") ? nullptr : &expression());
      } while (accept(",") && !at(":") && !at("{") && !at("@"));
    }
    accept(":");
    clause.body = &block();
    result.list.push_back(&clause);
  }
  return result;
}

Statement& Parser::loop_statement() {
  Statement& result = new_statement(Statement::loop, take());
  result.body = &new_statement(Statement::block, peek().text);
  result.body->attributes = attributes();
  expect("{", "to start the loop");
  const std::size_t mark = open_scope();
  statements_into(*result.body);
  if (accept("continuing")) result.second = &block();
  close_scope(mark);
  expect("}", "to end the loop");
  return result;
}

Statement& Parser::for_statement() {
  Statement& outer = new_statement(Statement::block, take());
  expect("(", "after 'for'");
  const std::size_t mark = open_scope();
  if (at("const_assert")) fail_expecting("a declaration, an assignment or a call");
  if (!at(";")) outer.list.push_back(&simple_statement());
  expect(";", "after the loop's first statement");
  Expression* condition = at(";") ? nullptr : &expression();
  expect(";", "after the loop's condition");
  if (at("var") || at("let") || at("const") || at("const_assert")) fail_expecting("an assignment or a call");
  Statement* update = at(")") ? nullptr : &simple_statement();
  expect(")", "after the loop's update");
  outer.list.push_back(&tested_loop(outer.span, condition, update));
  close_scope(mark);
  return outer;
}

Statement& Parser::tested_loop(Span span, Expression* condition, Statement* update) {
  Statement& loop = new_statement(Statement::for_loop, span);
  loop.body = &new_statement(Statement::block, span);
  if (condition != nullptr) {
    Statement& test = new_statement(Statement::break_unless, condition->span);
    test.value = condition;
    loop.body->list.push_back(&test);
  }
  loop.body->list.push_back(&block());
  if (update != nullptr) {
    loop.second = &new_statement(Statement::block, update->span);
    loop.second->list.push_back(update);
  }
  return loop;
}

}  // namespace weft::wgsl
