#include <utility>

#include "wgsl/limits.hpp"
#include "wgsl/parse/parser.hpp"

namespace weft::wgsl {

void Parser::translation_unit() {
  while (directive()) expect(";", "after a directive");
  while (peek().kind != Token::end) {
    if (accept(";")) continue;
    Symbol& symbol = global_declaration();
    symbol.mentions = std::exchange(mentions_, {});
    symbol.graphics = std::exchange(discard_, {});
    module_.globals.push_back(&symbol);
  }
}

bool Parser::directive() {
  if (at("diagnostic")) {
    module_.diagnostics.push_back(attribute(take()));
    return true;
  }
  if (!at("enable") && !at("requires")) return false;
  std::vector<Span>& extensions = take() == "enable" ? module_.enabled : module_.required;
  do {
    extensions.push_back(any_word("the name of an extension"));
    if (extensions.size() > max_attributes) source_.fail(previous(), "the limit is {} of these", max_attributes);
  } while (accept(",") && !at(";"));
  return true;
}

Attribute Parser::attribute(Span name) {
  Attribute attribute{name, {}};
  if (!accept("(")) return attribute;
  const bool takes_words = name == "builtin" || name == "diagnostic" || name == "interpolate";
  list_until(")", [&] {
    if (!takes_words) return attribute.arguments.push_back(&expression());
    Span word = any_word("a name");
    if (accept(".")) word = joined(word, any_word("a name"));
    attribute.arguments.push_back(&new_expression(Expression::name, word, word));
  });
  return attribute;
}

Attributes Parser::attributes() {
  Attributes list;
  while (accept("@")) {
    if (list.size() == max_attributes) source_.fail(previous(), "the limit is {} of these", max_attributes);
    list.push_back(attribute(any_word("the name of an attribute")));
  }
  return list;
}

Symbol& Parser::new_symbol(Symbol::Kind kind, Span name) {
  return module_.symbols.emplace_back(
      Symbol{.kind = kind, .name = name, .number = static_cast<std::uint32_t>(module_.symbols.size())});
}

Symbol& Parser::global_declaration() {
  Attributes before = attributes();
  Symbol* symbol = nullptr;
  if (accept("fn")) {
    symbol = &function();
  } else if (accept("struct")) {
    symbol = &new_symbol(Symbol::structure, identifier("the name of the struct"));
    expect("{", "before the members");
    typed_names(*symbol, Symbol::member, "}");
  } else if (accept("alias")) {
    symbol = &new_symbol(Symbol::alias, identifier("the name of the alias"));
    expect("=", "after the name of the alias");
    symbol->declared_type = &elaborated_name("a type");
    expect(";", "after the declaration");
  } else if (at("var") || at("const") || at("override") || at("const_assert")) {
    symbol = &value_declaration();
    expect(";", "after the declaration");
  } else if (at("enable") || at("requires") || at("diagnostic")) {
    source_.fail(peek().text, "a directive must come before all declarations");
  } else if (at("let")) {
    source_.fail(peek().text, "'let' belongs in a function; use 'const' here");
  } else {
    fail_expecting("a declaration");
  }
  symbol->attributes = std::move(before);
  return *symbol;
}

Symbol& Parser::value_declaration() {
  const Span keyword = take();
  if (keyword == "const_assert") {
    Symbol& assertion = new_symbol(Symbol::assertion, keyword);
    assertion.initializer = &expression();
    return assertion;
  }
  std::vector<Expression*> templates;
  Symbol::Kind kind = keyword == "let" ? Symbol::let : (keyword == "const" ? Symbol::constant : Symbol::override_);
  if (keyword == "var") {
    kind = Symbol::variable;
    templates = template_list();
  }
  Symbol& symbol = new_symbol(kind, identifier("a name"));
  symbol.templates = std::move(templates);
  if (accept(":")) symbol.declared_type = &elaborated_name("a type");
  if (accept("=")) {
    symbol.initializer = &expression();
  } else if (kind == Symbol::let || kind == Symbol::constant) {
    fail_expecting("'=' and a value");
  } else if (symbol.declared_type == nullptr) {
    fail_expecting("':' and a type, or '=' and a value");
  }
  return symbol;
}

void Parser::typed_names(Symbol& owner, Symbol::Kind kind, std::string_view close) {
  list_until(close, [&] {
    Attributes before = attributes();
    Symbol& symbol = new_symbol(kind, identifier(kind == Symbol::member ? "a member" : "a parameter"));
    symbol.attributes = std::move(before);
    expect(":", "before the type");
    symbol.declared_type = &elaborated_name("a type");
    if (owner.members.size() == max_members) source_.fail(symbol.name, "the limit is {} of these", max_members);
    owner.members.push_back(&symbol);
  });
}

Symbol& Parser::function() {
  Symbol& symbol = new_symbol(Symbol::function, identifier("the name of the function"));
  expect("(", "before the parameters");
  typed_names(symbol, Symbol::parameter, ")");
  if (accept("->")) {
    symbol.result_attributes = attributes();
    symbol.declared_type = &elaborated_name("a type");
  }
  Attributes before = attributes();
  const std::size_t mark = open_scope();
  for (Symbol* parameter : symbol.members) declare_local(*parameter);
  expect("{", "to start the body");
  symbol.body = &new_statement(Statement::block, previous());
  symbol.body->attributes = std::move(before);
  statements_into(*symbol.body);
  expect("}", "to end the body");
  close_scope(mark);
  return symbol;
}

}  // namespace weft::wgsl
