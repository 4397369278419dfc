// From a checked entry point to the IR's source form, with every call inlined.
#pragma once

#include <map>

#include "wgsl/operations/operation.hpp"

namespace weft::wgsl {

/// The IR's parameters for a variable that the host supplies.
struct Parameters {
  const Symbol* variable;
  std::uint32_t main;  ///< The whole variable, or the elements of its run-time array.
  std::uint32_t head;  ///< The members before a run-time array, if there are any.
};

/// `used` is what the entry point mentions. Throws CompileError past a limit.
ir::Module lower(Module& module, std::span<Symbol* const> used, ir::Interface interface,
                 std::span<const Parameters> parameters);

class Lowering {
 public:
  Lowering(Module& module, ir::Interface interface)
      : b_(std::move(interface)), source_(module.source), values_(module.symbols.size()) {}
  ir::Module run(std::span<Symbol* const> used, std::span<const Parameters> parameters);

 private:
  /// A struct that ends in a run-time array is two places, since the IR has no such type.
  struct Place {
    Expr whole;
    Expr open_end = {};
  };

  /// One level of recursion, and one step towards the limits.
  class Level {
   public:
    Level(Lowering& lowering, Span where);
    ~Level() { --depth_; }

   private:
    std::size_t& depth_;
  };

  /// Where the IR has no jump for one of WGSL's, it sets flags, and the statements that it skips test them. So a
  /// function or a switch needs no loop around it, which would hide from the IR that its barriers are uniform.
  struct Context {
    unsigned skipping = 0;  ///< The kinds of Behavior that work by flags here.
    bool in_loop = false;   ///< Of this function.
    bool is_entry = false;
    Expr result = {};              ///< The variable for the function's result.
    std::size_t return_flags = 0;  ///< The first of `flags_` that each jump sets.
    std::size_t break_flags = 0;
    std::size_t continue_flags = 0;
  };

  // variables.cpp
  void bind_parameters(const Parameters& parameters);
  void declare(const Symbol& symbol);
  /// Gives a let or a parameter its value.
  void bind(const Symbol& symbol, Scalars scalars);
  Expr variable_holding(const Type& type, const Scalars& scalars);
  Expr& table(const Expression& constant);
  void store(Expr place, std::span<const Expr> scalars);

  // expressions.cpp
  Scalars value(const Expression& node);
  Scalars constant(const Expression& node);
  /// Of a reference, a pointer, or a value for which `has_place` holds.
  Place place(const Expression& node);
  bool has_place(const Expression& node) const;
  Scalars part(const Expression& node);
  Expr condition(const Expression& node);
  Expr logical(const Expression& node);
  Scalars call(const Expression& node);

  // statements.cpp
  Scalars function_body(const Symbol& function);
  void statements(std::span<Statement* const> list);
  void statement(const Statement& node);
  /// Gives whether the statement was left by a jump.
  Expr flagged(const Statement& node);
  void switch_statement(const Statement& node);
  void loop(const Statement& node);
  void jump(Behavior kind);
  void set_line(Span where);

  ir::Builder b_;
  Source& source_;
  std::vector<Scalars> values_;  // By symbol. For a variable, or a value that holds an array, its place.
  std::map<std::pair<const Type*, std::string_view>, Expr> tables_;
  Context context_;
  std::vector<Expr> flags_;
  Place assigned_;
  std::size_t depth_ = 0;
  std::map<std::uint32_t, std::uint32_t> sites_;  // By line.
};

}  // namespace weft::wgsl
