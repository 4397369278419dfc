// Making values of one type from values of others.
#pragma once

#include "weft/lang/proxy.hpp"

namespace weft {

/// Converts a scalar, or each element of a vector or matrix, to the scalar type T.
/// Integers wrap. A float truncates and saturates into an integer, and NaN gives 0.
template <detail::Simple T, detail::Traced X>
auto cast(const X& x) {
  static_assert(detail::Arithmetic<X>, "weft: cast needs a scalar, a vector or a matrix");
  return Val<detail::Reshaped<X, T>>(trace::convert(untyped(x), type_of<T>()));
}

/// As `cast`, but an integer that does not fit gives the nearest T that does.
template <detail::Integer T, detail::Traced X>
auto saturate(const X& x) {
  static_assert(detail::Number<detail::ScalarOf<X>>, "weft: saturate needs numbers");
  return Val<detail::Reshaped<X, T>>(trace::saturate(untyped(x), type_of<T>()));
}

/// The same bytes as another type of the same size.
template <class T, detail::Traced X>
Val<T> bitcast(const X& x) {
  static_assert(sizeof(T) == sizeof(detail::ValueType<X>), "weft: bitcast needs two types of one size");
  return Val<T>(trace::bitcast(untyped(x), type_of<T>()));
}

/// `a` where the condition holds, else `b`; both are evaluated. A vector of conditions picks element by element.
template <class C, class A, class B>
  requires(detail::Traced<C> || detail::Traced<A> || detail::Traced<B>)
auto select(const C& condition, const A& a, const B& b) {
  static_assert(std::is_same_v<detail::ScalarOf<C>, bool>, "weft: a condition must be a bool");
  if constexpr (detail::Arithmetic<A> && detail::Arithmetic<B>) {
    using S = detail::CommonScalar<A, B>;
    using Result = detail::Common<C, detail::Common<A, B>, S>;
    return Val<Result>(trace::compute(Op::select, untyped(condition), detail::operand<S>(a), detail::operand<S>(b)));
  } else {
    using T = detail::ValueType<A>;
    return Val<T>(trace::compute(Op::select, detail::as<bool>(condition), untyped(a), detail::as<T>(b)));
  }
}

namespace detail {

/// One part given to `make`. A part that is left out is zero.
template <class T>
struct Initializer {
  Initializer() = default;
  template <StandsFor<T> X>
  Initializer(const X& x) : value(as<T>(x)) {}

  Value get() const { return value.empty() ? trace::zero(type_of<T>()) : value; }
  Value value;
};

template <Struct T>
struct InitializersOf {
  using Is = typename decltype(weft_struct_initializers(Tag<T>{}))::type;
};

}  // namespace detail

/// A struct from its fields: `make<Pixel>({.r = a, .g = b})`. Fields that are left out are zero.
template <detail::Struct T>
Val<T> make(const typename detail::InitializersOf<T>::Is& fields) {
  return Val<T>(trace::compose(type_of<T>(), fields.weft_values()));
}

/// A vector, matrix or array from its elements: `make<Vec<float, 3>>(x, y, 0)`. A single one is repeated.
template <detail::Indexable T, class... X>
auto make(const X&... elements) {
  constexpr std::size_t length = detail::ArrayTraits<T>::length;
  static_assert(sizeof...(X) == length || sizeof...(X) == 1, "weft: make needs one element, or all of them");
  std::array<Value, length> parts{detail::as<detail::ElementType<T>>(elements)...};
  if constexpr (sizeof...(X) == 1) parts.fill(Value(parts[0]));
  return Val<detail::FieldType<T>>(trace::compose(type_of<T>(), parts));
}

}  // namespace weft
