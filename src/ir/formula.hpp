// Operators on Expr. A host number takes the type of the other operand.
#pragma once

#include <type_traits>

#include "ir/builder.hpp"

namespace weft::ir {

template <class T>
concept Term = std::same_as<T, Expr> || std::is_arithmetic_v<T>;

template <class A, class B>
concept Terms = Term<A> && Term<B> && (std::same_as<A, Expr> || std::same_as<B, Expr>);

/// `term` as a node, of the type of `model` if it is a host number.
template <Term T>
Expr like(Expr model, T term) {
  if constexpr (std::same_as<T, Expr>) {
    return term;
  } else {
    return model.builder->number(model.type(), term);
  }
}

inline Expr apply(Op op, Expr a) { return a.builder->compute(op, {a}); }

template <class A, class B>
  requires Terms<A, B>
Expr apply(Op op, A a, B b) {
  if constexpr (std::same_as<A, Expr>) {
    return a.builder->compute(op, {a, like(a, b)});
  } else {
    return b.builder->compute(op, {like(b, a), b});
  }
}

#define WEFT_FORMULA(name, result) \
  template <class A, class B>      \
    requires Terms<A, B>           \
  Expr name(A a, B b) {            \
    return result;                 \
  }

WEFT_FORMULA(operator+, apply(Op::add, a, b))
WEFT_FORMULA(operator-, apply(Op::sub, a, b))
WEFT_FORMULA(operator*, apply(Op::mul, a, b))
WEFT_FORMULA(operator/, apply(Op::div, a, b))
WEFT_FORMULA(operator%, apply(Op::rem, a, b))
WEFT_FORMULA(operator&, apply(Op::bit_and, a, b))
WEFT_FORMULA(operator|, apply(Op::bit_or, a, b))
WEFT_FORMULA(operator^, apply(Op::bit_xor, a, b))
WEFT_FORMULA(operator<<, apply(Op::shift_left, a, b))
WEFT_FORMULA(operator>>, apply(Op::shift_right, a, b))
WEFT_FORMULA(operator<, apply(Op::less, a, b))
WEFT_FORMULA(operator<=, apply(Op::less_equal, a, b))
WEFT_FORMULA(operator>, apply(Op::less, b, a))
WEFT_FORMULA(operator>=, apply(Op::less_equal, b, a))
// Named, so that == keeps asking whether two nodes are the same.
WEFT_FORMULA(equal, apply(Op::equal, a, b))
WEFT_FORMULA(not_equal, apply(Op::bit_not, apply(Op::equal, a, b)))
WEFT_FORMULA(min, apply(Op::min, a, b))
WEFT_FORMULA(max, apply(Op::max, a, b))
#undef WEFT_FORMULA

inline Expr operator-(Expr a) { return apply(Op::negate, a); }
inline Expr operator~(Expr a) { return apply(Op::bit_not, a); }
inline Expr convert(Expr a, Type type) { return a.builder->compute(Op::convert, {a}, type); }
inline Expr bitcast(Expr a, Type type) { return a.builder->compute(Op::bitcast, {a}, type); }
/// The bits of a number, as an unsigned integer of its size.
inline Expr bits_of(Expr a) { return bitcast(a, Type::integer(a.type().size(), false)); }

template <class A, class B>
  requires Terms<A, B>
Expr select(Expr condition, A a, B b) {
  if constexpr (std::same_as<A, Expr>) {
    return a.builder->compute(Op::select, {condition, a, like(a, b)});
  } else {
    return b.builder->compute(Op::select, {condition, like(b, a), b});
  }
}

/// A scalar as memory holds it, zero-extended to a u32 if it is smaller than one.
inline Expr to_word(Expr a) {
  return convert(a.type() == Type::boolean ? a : bits_of(a), word_type(static_cast<std::uint32_t>(a.type().size())));
}

/// The inverse of `to_word`. Bits above the type's size are ignored.
inline Expr from_word(Expr word, Type type) {
  const Expr bits = convert(word, Type::integer(type.size(), false));
  return type == Type::boolean ? convert(bits, type) : bitcast(bits, type);
}

/// The group's place in the grid, over all axes, x first.
inline Expr linear_group_id(Builder& b) {
  Expr id = b.builtin(Builtin::group_id, 2);
  for (const std::uint32_t axis : {1U, 0U})
    id = (id * b.builtin(Builtin::groups, axis)) + b.builtin(Builtin::group_id, axis);
  return id;
}

/// A u32 of memory that an earlier kernel wrote to describe this launch, and that does not change during it.
inline Expr read_launch_word(Builder& b, Expr address, std::uint32_t word = 0) {
  const Expr memory = b.add(
      {.code = Code::buffer, .operands = {address}, .value = b.module().parameters.size() + 2, .access = {.size = 4}});
  return b.read(memory, b.u32(0), {std::uint64_t{4} * word, 4, 4});
}

}  // namespace weft::ir
