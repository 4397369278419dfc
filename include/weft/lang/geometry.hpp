// Functions of whole vectors and matrices.
#pragma once

#include "weft/lang/math.hpp"

namespace weft {
namespace trace {
/// Combines a vector's elements from first to last.
Value fold_elements(Op op, Value vector);
Value transpose(Value matrix);
}  // namespace trace

namespace detail {
template <class T, std::size_t Columns, std::size_t Rows>
Mat<T, Rows, Columns> transposed_type(Mat<T, Columns, Rows>);
}  // namespace detail

template <detail::Traced X>
Val<bool> any(const X& conditions) {
  return Val<bool>(trace::fold_elements(Op::bit_or, detail::operand<bool>(conditions)));
}

template <detail::Traced X>
Val<bool> all(const X& conditions) {
  return Val<bool>(trace::fold_elements(Op::bit_and, detail::operand<bool>(conditions)));
}

template <class A, class B>
  requires detail::NumberOperands<A, B>
auto dot(const A& a, const B& b) {
  const auto products = a * b;
  return Val<detail::ScalarOf<decltype(a * b)>>(trace::fold_elements(Op::add, untyped(products)));
}

template <class A, class B>
  requires detail::NumberOperands<A, B>
auto cross(const A& a, const B& b) {
  using Result = detail::ValueType<decltype(a * b)>;
  static_assert(detail::ArrayTraits<Result>::length == 3, "weft: cross needs vectors of 3");
  return make<Result>((a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x));
}

template <detail::TracedReal X>
auto length(const X& x) {
  return weft::sqrt(weft::dot(x, x));
}

template <class A, class B>
  requires detail::RealOperands<A, B>
auto distance(const A& a, const B& b) {
  return weft::length(a - b);
}

template <detail::TracedReal X>
auto normalize(const X& x) {
  return x * weft::rsqrt(weft::dot(x, x));
}

template <detail::Traced X>
auto transpose(const X& matrix) {
  return Val<decltype(detail::transposed_type(detail::ValueType<X>{}))>(trace::transpose(untyped(matrix)));
}

}  // namespace weft
