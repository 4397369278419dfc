// The syntax tree. The parser builds it and resolves its names, and the checker fills in types and constants.
#pragma once

#include <array>
#include <deque>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "wgsl/source.hpp"
#include "wgsl/types.hpp"

namespace weft::wgsl {

struct Operation;
struct Statement;
struct Symbol;

/// When the value of an expression is first known.
enum class Stage : std::uint8_t { constant, pipeline, run };

/// The bits of every scalar of a value, as the IR's constants hold them. Empty if the value is not known.
using Constant = std::span<const std::uint64_t>;

struct Expression {
  enum Kind : std::uint8_t {
    literal,      ///< `word`
    name,         ///< `word`<templates>: a value, a type or an enumerant
    call,         ///< `word`<templates>(operands): of `operation`, of the function `symbol`, or else a constructor
    arithmetic,   ///< The operator `word` on one or two operands
    logical,      ///< && or ||
    address,      ///< &operand
    dereference,  ///< *operand
    index,        ///< operand[operand]
    member,       ///< operand.`word`, a swizzle included
    assigned      ///< What the target of a compound assignment holds
  };

  Kind kind = literal;
  Span span = {};
  Span word = {};
  std::vector<Expression*> operands = {};
  std::vector<Expression*> templates = {};
  Symbol* symbol = nullptr;  ///< What `word` names, unless it is predeclared.
  std::uint32_t height = 1;

  const Type* type = nullptr;  ///< After any automatic conversion. For a reference, what is stored.
  Stage stage = Stage::run;
  Constant value = {};
  const Type* view = nullptr;  ///< For a reference, the type of its address.
  Symbol* root = nullptr;      ///< The variable or parameter behind a reference or a pointer.
  const Operation* operation = nullptr;
  std::array<std::uint16_t, 4> parts = {};  ///< Those that `member` picks.
  Severity severity = Severity::error;      ///< Of a subgroup function outside uniform flow.
  bool decides_barrier = false;             ///< A condition that the uniformity analysis has required to be uniform.
};

struct Attribute {
  Span name;
  std::vector<Expression*> arguments;
};
using Attributes = std::vector<Attribute>;

/// Null if there is none of this name.
const Attribute* find(const Attributes& attributes, std::string_view name);

/// The ways in which control can leave a statement, as bits.
enum Behavior : std::uint8_t { goes_on = 1, returns = 2, breaks = 4, continues = 8 };

struct Statement {
  enum Kind : std::uint8_t {
    block,        ///< `list`
    declaration,  ///< `symbol`
    assignment,   ///< `target` = `value`; with no target, the value is dropped
    increment,    ///< An assignment that only integers allow
    call,         ///< `value`
    if_,          ///< `value`, `body`, and `second` as the else
    switch_,      ///< `value`, and clauses in `list`
    clause,       ///< `selectors`, where null is default, and `body`
    loop,         ///< `body`, and `second` as the continuing block
    for_loop,     ///< A loop whose continuing block cannot see into its body
    break_,
    break_if,      ///< `value`
    break_unless,  ///< `value`: the test of a for or a while
    continue_,
    return_,  ///< `value`, if any
    discard
  };

  Kind kind = block;
  Span span = {};  ///< Its first token.
  Attributes attributes = {};
  Expression* target = nullptr;
  Expression* value = nullptr;
  Symbol* symbol = nullptr;
  Statement* body = nullptr;
  Statement* second = nullptr;
  std::vector<Statement*> list = {};
  std::vector<Expression*> selectors = {};

  unsigned behavior = goes_on;
  std::size_t first_write = 0;  ///< Its range of Module::local_writes.
  std::size_t end_write = 0;
};

/// Whether a checked loop can come round to its start.
inline bool repeats(const Statement& loop) { return (loop.body->behavior & (goes_on | continues)) != 0; }

/// How a function uses memory, as bits.
enum Use : std::uint8_t { reads = 1, writes = 2 };

struct Symbol {
  enum Kind : std::uint8_t {
    constant,
    override_,
    let,
    variable,
    parameter,
    member,
    alias,
    structure,
    function,
    assertion
  };

  Kind kind = constant;
  Span name = {};
  std::uint32_t number = 0;  ///< Its place in Module::symbols.
  std::uint32_t scope = 0;   ///< How deep it is declared; 0 in the module.
  Attributes attributes = {};
  std::vector<Expression*> templates = {};  ///< Of a var.
  Expression* declared_type = nullptr;      ///< For a function, of its result.
  Expression* initializer = nullptr;
  std::vector<Symbol*> members = {};  ///< Or parameters.
  Attributes result_attributes = {};
  Statement* body = nullptr;
  std::vector<Expression*> mentions = {};  ///< The names in a module-scope declaration that are not local.
  Span graphics = {};                      ///< A mention, at any depth, of something that only graphics has.
  bool in_pipeline = false;                ///< The entry point that is being compiled mentions it, at any depth.

  const Type* type = nullptr;
  Constant value = {};
  const Type* view = nullptr;  ///< For a variable, the type of its address.
  Symbol* root = nullptr;      ///< For a pointer.
  std::uint32_t group = 0;
  std::uint32_t binding = 0;
  std::int32_t id = -1;  ///< Of an override.

  // Of a function.
  std::unordered_map<const Symbol*, unsigned> uses = {};  ///< Of module-scope variables and pointer parameters.
  std::vector<const Expression*> tables = {};             ///< Constant arrays that it indexes at run time.
  std::vector<std::pair<const Symbol*, const Symbol*>> inputs = {};  ///< Each parameter, with what has @builtin in it.
  std::array<std::uint32_t, 3> threads = {1, 1, 1};                  ///< 0 where an override has no value yet.

  bool has(std::string_view attribute) const { return find(attributes, attribute) != nullptr; }
  bool draws() const { return has("vertex") || has("fragment") || has("task") || has("mesh"); }
  bool is_entry_point() const { return kind == function && (has("compute") || draws()); }
  /// What belongs to graphics is only parsed.
  bool is_checked() const { return graphics.empty() && !(kind == function && draws()); }
  /// Of a root.
  bool is_in_function_memory() const { return (view != nullptr ? view : type)->space == Space::function; }
};

/// These are of checked expressions. A view is a reference or a pointer.
inline bool is_view(const Expression& node) { return node.view != nullptr || node.type->kind == Type::pointer; }
inline bool calls_function(const Expression& node) {
  return node.kind == Expression::call && node.symbol != nullptr && node.symbol->kind == Symbol::function;
}
inline bool is_wide_swizzle(const Expression& node) {
  const Type& base = *node.operands[0]->type;
  return node.kind == Expression::member && node.word.size() > 1 &&
         (base.kind == Type::pointer ? *base.element : base).kind == Type::vector;
}

struct Module {
  Module(std::string_view text, std::string name) : source(text, std::move(name)) {}

  /// Room for the scalars of a new constant, all zero.
  std::span<std::uint64_t> new_constant(Span where, std::uint64_t scalars);

  Source source;
  std::vector<Span> enabled;
  std::vector<Span> required;
  Attributes diagnostics;
  std::vector<Symbol*> globals;  ///< Each after all that it mentions, and otherwise in the source's order.

  std::vector<Symbol*> local_writes;  ///< The root of each write to function memory, in the source's order.
  bool has_barriers = false;
  bool has_subgroup_calls = false;

  Types types;
  std::deque<Symbol> symbols;
  std::deque<Statement> statements;
  std::deque<Expression> expressions;
  std::pmr::monotonic_buffer_resource constants;
};

/// The declaration and all that it mentions at any depth, in the order of Module::globals.
std::vector<Symbol*> mentioned_by(Module& module, const Symbol& declaration);

}  // namespace weft::wgsl
