// A recursive-descent parser. It resolves local names as it goes, and notes the others in their declaration.
#pragma once

#include <unordered_map>

#include "wgsl/parse/lexer.hpp"
#include "wgsl/tree.hpp"

namespace weft::wgsl {

/// Builds the module's tree. Throws CompileError.
void parse(Module& module);

/// Resolves the names of module-scope declarations, orders them, and finds which need graphics. Refuses a cycle.
void order_globals(Module& module);

class Parser {
 public:
  explicit Parser(Module& module) : module_(module), source_(module.source), tokens_(tokenize(source_)) {}
  void translation_unit();

 private:
  /// One level of recursion.
  class Level {
   public:
    Level(Parser& parser, std::size_t& depth);
    ~Level() { --depth_; }

   private:
    std::size_t& depth_;
  };

  // parser.cpp
  const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  Span previous() const { return tokens_[next_ - 1].text; }
  Span take() { return tokens_[next_++].text; }
  bool at(std::string_view text) const { return tokens_[next_].text == text; }
  bool accept(std::string_view text) { return at(text) && ++next_ != 0; }
  void expect(std::string_view text, std::string_view where);
  [[noreturn]] void fail_expecting(std::string_view what) const;
  Span any_word(std::string_view what);
  Span identifier(std::string_view what);
  /// Calls `item` for each of a list that is separated by commas, and may end in one, and takes `close`.
  template <class Item>
  void list_until(std::string_view close, const Item& item) {
    while (!accept(close)) {
      item();
      if (!accept(",") && !at(close)) fail_expecting(fmt::format("',' or '{}'", close));
    }
  }
  /// Gives a mark for `close_scope`.
  std::size_t open_scope();
  void close_scope(std::size_t mark);
  void declare_local(Symbol& symbol);

  // declarations.cpp
  bool directive();
  Attribute attribute(Span name);
  Attributes attributes();
  Symbol& new_symbol(Symbol::Kind kind, Span name);
  Symbol& global_declaration();
  /// A var, let, const, override or const_assert, without its semicolon.
  Symbol& value_declaration();
  void typed_names(Symbol& owner, Symbol::Kind kind, std::string_view close);
  Symbol& function();

  // statements.cpp
  Statement& new_statement(Statement::Kind kind, Span span);
  Statement& block();
  /// After the opening brace, up to the closing one or to what may end a loop's blocks.
  void statements_into(Statement& owner);
  Statement& statement();
  Statement& control_statement();
  Statement& simple_statement();
  Statement& assignment(Expression& target);
  Statement& if_statement();
  Statement& switch_statement();
  Statement& loop_statement();
  Statement& for_statement();
  /// The loop that a for or a while stands for.
  Statement& tested_loop(Span span, Expression* condition, Statement* update);

  // expressions.cpp
  Expression& new_expression(Expression::Kind kind, Span word, Span span, std::vector<Expression*> operands = {});
  Expression& binary(Span word, Expression& left, Expression& right);
  std::vector<Expression*> template_list();
  Expression& elaborated_name(std::string_view what);
  Expression& expression();
  Expression& relational(Expression& first);
  Expression& shift(Expression& first);
  Expression& product(Expression& first);
  Expression& unary();
  Expression& primary();

  Module& module_;
  Source& source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t statement_depth_ = 0;
  std::size_t expression_depth_ = 0;
  std::uint32_t scope_ = 0;
  std::unordered_map<std::string_view, Symbol*> locals_;
  std::vector<std::pair<Span, Symbol*>> shadowed_;  // What each local declaration hid.
  std::vector<Expression*> mentions_;
  Span discard_;  // In the declaration that is being read.
};

}  // namespace weft::wgsl
