// Operators and built-in functions. Each has one formula, which makes both its code and its constant value.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>

#include "ir/formula.hpp"
#include "wgsl/tree.hpp"

namespace weft::wgsl {

using ir::Expr;

/// Every scalar of a value, a matrix by columns. A pointer is its place.
using Scalars = std::vector<Expr>;

/// What a parameter or a result is, in terms of one scalar S, one length N, and one matrix's columns C and rows R.
enum class Slot : std::uint8_t {
  nothing,
  any,     ///< S or vecN<S>
  scalar,  ///< S
  vector,  ///< vecN<S>
  vector2,
  vector3,
  vector4,
  any_bool,  ///< As `any`, but of bool; and so for the next two.
  any_u32,
  any_i32,
  boolean,
  u32,
  i32,
  lane,    ///< i32 or u32
  ballot,  ///< vec4<u32>
  matrix,  ///< matCxR<S>
  square,
  column,      ///< vecR<S>
  row,         ///< vecC<S>
  transposed,  ///< matRxC<S>
  factor,      ///< matKxC<S>
  product,     ///< matKxR<S>
  frexp_result,
  modf_result,
  exchange_result,
  atomic_pointer,
  array_pointer,  ///< To a run-time array.
  group_pointer,  ///< To workgroup memory.
  pointee
};

struct Signature {
  std::vector<Slot> parameters;
  Slot result;
};
using Signatures = std::vector<Signature>;

/// The kinds that S may be, as bits.
using Domain = unsigned;
template <class... Kind>
constexpr Domain domain_of(Kind... kinds) {
  return ((1U << kinds) | ...);
}
namespace domains {
constexpr Domain boolean = domain_of(Type::boolean);
constexpr Domain signed_integers = domain_of(Type::abstract_int, Type::i32, Type::i64);
constexpr Domain integers = signed_integers | domain_of(Type::u32, Type::u64);
constexpr Domain floats = domain_of(Type::abstract_float, Type::f32, Type::f16, Type::f64);
constexpr Domain numbers = integers | floats;
constexpr Domain concrete = ~domain_of(Type::abstract_int, Type::abstract_float);
}  // namespace domains

enum class Nature : std::uint8_t {
  pure,    ///< It can be part of a constant expression.
  length,  ///< It touches no memory.
  atomic_load,
  atomic_update,
  barrier,
  uniform_load,
  subgroup_wide,     ///< Its result is the same across the subgroup.
  subgroup_varying,  ///< Its result differs between threads.
  subgroup_relative  ///< The same, and its second argument must be uniform.
};

struct Call {
  ir::Builder& b;
  const Expression& expression;
  std::vector<Scalars> arguments;
  bool is_constant = false;

  const Scalars& operator[](std::size_t i) const { return arguments[i]; }
  const Type& type(std::size_t i) const { return *expression.operands[i]->type; }
};
using Formula = std::function<Scalars(const Call&)>;

/// One component of each argument, where a scalar stands for all of its components.
struct Components {
  Expr a, b, c, d;
  bool is_constant;
};
Formula each(Expr (*formula)(const Components&));
Formula each(Op op);

/// One component of those arguments that are known before the shader runs.
struct Known {
  const Expression& expression;
  std::size_t component;

  std::optional<std::int64_t> integer(std::size_t argument) const;
  std::optional<double> real(std::size_t argument) const;
  /// That of the first argument.
  Type::Kind kind() const { return expression.operands[0]->type->scalar; }
};
/// Gives what is wrong, or null.
using Rule = const char* (*)(const Known&);

struct Operation {
  std::string_view name;
  Domain domain = 0;
  Signatures signatures;
  Formula formula;
  Rule rule = nullptr;
  Nature nature = Nature::pure;
};
using Operations = std::vector<Operation>;

Operations operators();
Operations numeric_functions();
Operations bit_functions();
Operations thread_functions();

/// The built-in function of this name, or the operator with this many operands. Null if there is none.
const Operation* find_operation(std::string_view name, std::size_t operands);
/// These two have no signatures, and make the type of their expression.
const Operation& conversion();
const Operation& reinterpretation();

/// Appends those that are at the place.
void load_scalars(Expr place, Scalars& scalars);
Expr dot(std::span<const Expr> a, std::span<const Expr> b);

constexpr const char* abstract_overflow = "the result does not fit in the 64 bits of an abstract integer";

}  // namespace weft::wgsl
