#include "wgsl/parse/parser.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "wgsl/limits.hpp"

namespace weft::wgsl {
namespace {

std::unordered_set<std::string_view> words_of(std::string_view text) {
  std::unordered_set<std::string_view> words;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    words.insert(text.substr(start, end - start));
  }
  return words;
}

bool is_keyword(std::string_view word) {
  static const auto keywords = words_of(
      "_ alias break case const const_assert continue continuing default diagnostic discard else enable false fn for "
      "if let loop override requires return struct switch true var while");
  return keywords.contains(word);
}

bool is_reserved(std::string_view word) {
  static const auto reserved = words_of(
      "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become cast catch "
      "class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast "
      "consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum "
      "explicit export extends extern external fallthrough filter final finally friend from fxgroup get goto "
      "groupshared highp impl implements import inline instanceof interface layout lowp macro macro_rules match "
      "mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent "
      "noncoherent noperspective null nullptr of operator package packoffset partition pass patch pixelfragment "
      "precise precision premerge priv protected pub public readonly ref regardless register reinterpret_cast require "
      "resource restrict self set shared sizeof smooth snorm static static_assert static_cast std subroutine super "
      "target template this thread_local throw trait try type typedef typeid typename typeof union unless unorm "
      "unsafe unsized use using varying virtual volatile wgsl where with writeonly yield");
  return reserved.contains(word);
}

}  // namespace

void parse(Module& module) {
  Parser(module).translation_unit();
  order_globals(module);
}

Parser::Level::Level(Parser& parser, std::size_t& depth) : depth_(depth) {
  if (++depth > max_nesting) parser.source_.fail(parser.peek().text, "this is nested over {} deep", max_nesting);
}

void Parser::fail_expecting(std::string_view what) const {
  if (peek().kind == Token::end) {
    source_.fail(previous().substr(previous().size()), "expected {}, but the source ends", what);
  }
  source_.fail(peek().text, "expected {}, found '{}'", what, peek().text);
}

void Parser::expect(std::string_view text, std::string_view where) {
  if (accept(text)) return;
  // The line to fix is the one that lacks its end, not the next.
  if (text == ";" && source_.line(peek().text) != source_.line(previous())) {
    source_.fail(previous().substr(previous().size()), "expected ';' {}", where);
  }
  fail_expecting(fmt::format("'{}' {}", text, where));
}

Span Parser::any_word(std::string_view what) {
  if (peek().kind != Token::word) fail_expecting(what);
  return take();
}

Span Parser::identifier(std::string_view what) {
  if (is_keyword(peek().text)) fail_expecting(what);
  const Span word = any_word(what);
  if (is_reserved(word)) source_.fail(word, "'{}' is a reserved word, and cannot be a name", word);
  if (word.starts_with("__")) source_.fail(word, "a name cannot start with two underscores");
  return word;
}

std::size_t Parser::open_scope() {
  ++scope_;
  return shadowed_.size();
}

void Parser::close_scope(std::size_t mark) {
  --scope_;
  for (; shadowed_.size() > mark; shadowed_.pop_back()) locals_[shadowed_.back().first] = shadowed_.back().second;
}

void Parser::declare_local(Symbol& symbol) {
  symbol.scope = scope_;
  if (symbol.kind == Symbol::assertion) return;
  Symbol*& known = locals_[symbol.name];
  if (known != nullptr && known->scope == scope_) {
    source_.fail(symbol.name, "'{}' is already declared, on line {}", symbol.name, source_.line(known->name));
  }
  shadowed_.emplace_back(symbol.name, std::exchange(known, &symbol));
}

}  // namespace weft::wgsl
