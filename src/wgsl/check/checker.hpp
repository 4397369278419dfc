// Gives every expression its type and, where it is known, its value, and applies the rules of the language.
#pragma once

#include <map>

#include "wgsl/operations/evaluator.hpp"

namespace weft::wgsl {

using OverrideValues = std::map<const Symbol*, double>;

/// Checks all of a parsed module but what belongs to graphics. Override expressions are worked out only in the
/// declarations that are `in_pipeline`. Throws CompileError, or InvalidArgument for an override's value.
void check(Module& module, const OverrideValues& overrides);

class Checker {
 public:
  Checker(Module& module, const OverrideValues& overrides)
      : module_(module), source_(module.source), types_(module.types), overrides_(overrides) {}
  void run();

 private:
  /// What is worked out. Each level includes the one before.
  enum class Evaluation : std::uint8_t { nothing, constants, overrides };

  /// A loop or a switch that is being checked.
  struct Construct {
    const Statement* statement;
    bool in_continuing = false;
    Span first_continue = {};
  };

  // attributes.cpp
  void directives();
  bool is_enabled(std::string_view extension) const;
  /// `allowed` is a list of names, each followed by a space.
  void attributes(const Attributes& list, std::string_view allowed, std::string_view place);
  void apply_filters(const Attributes& list);
  std::uint32_t attribute_number(const Attribute& attribute);
  void entry_point(Symbol& function);
  void entry_input(const Symbol& input, std::vector<Span>& seen);
  void workgroup_size(Symbol& function);

  // declarations.cpp
  void declaration(Symbol& symbol);
  /// Sets the symbol's type from its declared type and its initializer, which must be known by `latest`.
  void initializer(Symbol& symbol, Stage latest);
  void override_declaration(Symbol& symbol);
  void give_value(Symbol& symbol, double number);
  void variable(Symbol& symbol);
  void check_store_type(Span where, const Type& type, Space space, bool writable);
  void check_uniform_layout(Span where, const Type& type);
  void structure(Symbol& symbol);
  void function(Symbol& symbol);

  // type_names.cpp
  const Type& type(Expression& name);
  /// Null if the name is not that of a whole type.
  const Type* find_type(Expression& name);
  /// The shape of `vec3` or `mat2x4`, made of f32; null for another name.
  const Type* shape_named(std::string_view word);
  const Type& shaped_type(Expression& name, const Type& shape);
  const Type& array_type(Expression& name);
  const Type& pointer_type(Expression& name);
  void require_within_limits(Span where, const Type& type) const;
  void require_f16(Span where) const;
  Space address_space(const Expression& name) const;
  bool is_writable(Space space, const Expression* access) const;

  // statements.cpp
  unsigned statement(Statement& node);
  unsigned behavior_of(Statement& node);
  void assignment(Statement& node);
  void call_statement(Expression& call);
  void condition(Expression& test);
  unsigned switch_statement(Statement& node);
  unsigned loop(Statement& node);
  unsigned jump(Statement& node);
  void return_statement(Statement& node);
  void check_not_bypassed(const Expression& name) const;

  // expressions.cpp
  /// It may be left a reference.
  void expression(Expression& node);
  /// Loads it if it is a reference.
  const Type& value(Expression& node);
  const Type& load(Expression& node);
  void name(Expression& node);
  [[noreturn]] void fail_unknown(const Expression& node, std::string_view what) const;
  void logical(Expression& node);
  void address(Expression& node);
  /// Checks the first operand of an index or a member, and gives its type, or what it points to.
  const Type& composite(Expression& node);
  void index(Expression& node);
  void member(Expression& node);
  void swizzle(Expression& node, const Type& vector);
  void pick(Expression& node, const Type& part);
  void note_use(Symbol& root, unsigned use);

  // calls.cpp
  void call(Expression& node);
  void user_call(Expression& node);
  void check_aliases(const Expression& call);
  void operation(Expression& node, const Operation& operation);
  void bitcast(Expression& node);

  // constructors.cpp
  const Type& inferred_type(Expression& node, const Type* shape);
  void construct(Expression& node, const Type& type);
  void convert_explicitly(Expression& node, const Type& type);
  void convert_components(Expression& node, const Type& type);

  // constants.cpp
  void literal(Expression& node);
  /// Applies the automatic conversion to a checked value, or fails, calling the value `what`.
  void convert(Expression& node, const Type& to, std::string_view what);
  void concretize(Expression& node) { convert(node, types_.concrete(*node.type), "this"); }
  /// Sets the stage from the operands', and tells whether the value can be worked out.
  bool settle_stage(Expression& node) const;
  void evaluate(Expression& node);
  /// Checks an integer expression that is known by `latest`. Gives nothing if it is not being worked out.
  std::optional<std::int64_t> integer(Expression& node, Stage latest, std::string_view what);
  void require_stage(const Expression& node, Stage latest, std::string_view what) const;

  Module& module_;
  Source& source_;
  Types& types_;
  const OverrideValues& overrides_;
  Evaluator evaluator_;
  Evaluation evaluation_ = Evaluation::constants;
  Severity subgroup_severity_ = Severity::error;
  std::map<std::int32_t, const Symbol*> override_ids_;

  Symbol* function_ = nullptr;
  const Expression* assigned_ = nullptr;
  std::vector<Construct> constructs_;
};

/// The value of a known integer scalar.
std::int64_t integer_value(const Expression& node);

}  // namespace weft::wgsl
