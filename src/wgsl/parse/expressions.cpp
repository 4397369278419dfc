#include <algorithm>

#include "wgsl/limits.hpp"
#include "wgsl/parse/parser.hpp"

namespace weft::wgsl {
namespace {

bool is_comparison(const Token& token) {
  const Span text = token.text;
  return token.kind == Token::punctuation &&
         (text == "<" || text == ">" || text == "<=" || text == ">=" || text == "==" || text == "!=");
}

bool is_binary_operator(const Token& token) {
  const Span text = token.text;
  const bool is_single = text.size() == 1 && std::string_view("+-*/%&|^").contains(text[0]);
  return is_single || is_comparison(token) || text == "<<" || text == ">>" || text == "&&" || text == "||";
}

}  // namespace

Expression& Parser::new_expression(Expression::Kind kind, Span word, Span span, std::vector<Expression*> operands) {
  Expression& result = module_.expressions.emplace_back();
  result.kind = kind;
  result.word = word;
  result.span = span;
  result.operands = std::move(operands);
  for (const Expression* operand : result.operands) result.height = std::max(result.height, operand->height + 1);
  if (result.height > max_nesting) source_.fail(word, "this is nested over {} deep", max_nesting);
  return result;
}

Expression& Parser::binary(Span word, Expression& left, Expression& right) {
  const Expression::Kind kind = word == "&&" || word == "||" ? Expression::logical : Expression::arithmetic;
  return new_expression(kind, word, joined(left.span, right.span), {&left, &right});
}

std::vector<Expression*> Parser::template_list() {
  std::vector<Expression*> list;
  if (peek().kind != Token::template_start) return list;
  take();
  do {
    list.push_back(&expression());
  } while (accept(",") && peek().kind != Token::template_end);
  if (peek().kind != Token::template_end) fail_expecting("',' or '>'");
  take();
  return list;
}

Expression& Parser::elaborated_name(std::string_view what) {
  const auto local = locals_.find(peek().text);
  Symbol* const symbol = local != locals_.end() ? local->second : nullptr;
  const Span word = symbol != nullptr ? take() : identifier(what);
  Expression& name = new_expression(Expression::name, word, word);
  name.symbol = symbol;
  if (symbol == nullptr) mentions_.push_back(&name);
  name.templates = template_list();
  name.span = joined(word, previous());
  for (const Expression* argument : name.templates) name.height = std::max(name.height, argument->height + 1);
  return name;
}

Expression& Parser::expression() {
  Expression* left = &unary();
  Span word = peek().text;
  if (word == "&" || word == "|" || word == "^") {
    while (at(word)) {
      const Span own = take();
      left = &binary(own, *left, unary());
    }
  } else {
    left = &relational(*left);
    word = peek().text;
    while ((word == "&&" || word == "||") && at(word)) {
      const Span own = take();
      left = &binary(own, *left, relational(unary()));
    }
  }
  if (is_binary_operator(peek())) {
    const Expression* last = left;
    while (last->kind == Expression::logical && !at("&&") && !at("||") && last->operands[1]->operands.size() == 2) {
      last = last->operands[1];
    }
    source_.fail(peek().text, "'{}' after '{}' needs parentheses", peek().text, last->word);
  }
  return *left;
}

Expression& Parser::relational(Expression& first) {
  Expression& left = shift(first);
  if (!is_comparison(peek())) return left;
  const Span word = take();
  return binary(word, left, shift(unary()));
}

Expression& Parser::shift(Expression& first) {
  if (at("<<") || at(">>")) {
    const Span word = take();
    return binary(word, first, unary());
  }
  Expression* left = &product(first);
  while (at("+") || at("-")) {
    const Span word = take();
    left = &binary(word, *left, product(unary()));
  }
  return *left;
}

Expression& Parser::product(Expression& first) {
  Expression* left = &first;
  while (at("*") || at("/") || at("%")) {
    const Span word = take();
    left = &binary(word, *left, unary());
  }
  return *left;
}

Expression& Parser::unary() {
  const Level level(*this, expression_depth_);
  if (at("-") || at("!") || at("~") || at("*") || at("&")) {
    const Span word = take();
    Expression& operand = unary();
    const Expression::Kind kind =
        word == "*" ? Expression::dereference : (word == "&" ? Expression::address : Expression::arithmetic);
    return new_expression(kind, word, joined(word, operand.span), {&operand});
  }
  Expression* base = &primary();
  while (at("[") || at(".")) {
    const Span word = take();
    if (word == ".") {
      const Span member = any_word("a member or a swizzle");
      base = &new_expression(Expression::member, member, joined(base->span, member), {base});
    } else {
      Expression& index = expression();
      expect("]", "after the index");
      base = &new_expression(Expression::index, word, joined(base->span, previous()), {base, &index});
    }
  }
  return *base;
}

Expression& Parser::primary() {
  if (peek().kind == Token::number || at("true") || at("false")) {
    const Span word = take();
    return new_expression(Expression::literal, word, word);
  }
  if (at("(")) {
    const Span open = take();
    Expression& inner = expression();
    expect(")", "after the expression");
    inner.span = joined(open, previous());
    return inner;
  }
  Expression& name = elaborated_name("an expression");
  if (!accept("(")) return name;
  name.kind = Expression::call;
  list_until(")", [&] {
    name.operands.push_back(&expression());
    name.height = std::max(name.height, name.operands.back()->height + 1);
  });
  name.span = joined(name.word, previous());
  return name;
}

}  // namespace weft::wgsl
