// Running totals. A scan accumulates in its output's type, and gives the total of all, the initial value included.
// Its operator must be associative, and is one of `weft::ops` or a lambda. An initial value may be a Scalar.
// The output may be a slice that the input reads element by element.
#pragma once

#include "weft/algorithms/reduce.hpp"

namespace weft {
namespace detail {

/// Gives the total.
AnySlice scan(Collective kind, const AnyView& input, const AnySlice& output, const AnyScalar& initial,
              const AnyOperator& op);

}  // namespace detail

/// output[i] is `initial`, combined with input[0] to input[i].
template <class T, detail::ScalarFor<T> Initial, class F = Combine<Op::add>>
Scalar<T> inclusive_scan(const AnyView& input, const Slice<T>& output, const Initial& initial, const F& combine = {}) {
  return detail::scalar_in<T>(detail::scan(Collective::inclusive_scan, input, output, detail::scalar_of<T>(initial),
                                           detail::operator_over<T>(combine)));
}

/// With no initial value. For a lambda, the total of no elements is then all zeros.
template <class T, class F = Combine<Op::add>>
  requires(!detail::ScalarFor<F, T> && !detail::Number<F>)
Scalar<T> inclusive_scan(const AnyView& input, const Slice<T>& output, const F& combine = {}) {
  return detail::scalar_in<T>(
      detail::scan(Collective::inclusive_scan, input, output, {}, detail::operator_over<T>(combine)));
}

/// output[i] is `initial`, combined with the elements before input[i].
template <class T, class Initial, class F = Combine<Op::add>>
Scalar<T> exclusive_scan(const AnyView& input, const Slice<T>& output, const Initial& initial, const F& combine = {}) {
  return detail::scalar_in<T>(detail::scan(Collective::exclusive_scan, input, output, detail::scalar_of<T>(initial),
                                           detail::operator_over<T>(combine)));
}

/// Sums, from 0.
template <class T>
Scalar<T> exclusive_scan(const AnyView& input, const Slice<T>& output) {
  return detail::scalar_in<T>(detail::scan(Collective::exclusive_scan, input, output, {}, Op::add));
}

/// Sums in a type that is known only at run time. The total is a slice of one element.
inline AnySlice inclusive_scan(const AnyView& input, const AnySlice& output) {
  return detail::scan(Collective::inclusive_scan, input, output, {}, Op::add);
}
inline AnySlice exclusive_scan(const AnyView& input, const AnySlice& output) {
  return detail::scan(Collective::exclusive_scan, input, output, {}, Op::add);
}

}  // namespace weft
