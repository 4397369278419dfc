// Counting samples into even bins.
#pragma once

#include "weft/algorithms/reduce.hpp"

namespace weft {
namespace detail {

/// A bound on the device has the samples' type. One from the host is an f64 for floats, a u64 for u64, else an i64.
void histogram(const AnyView& samples, const AnySlice& bins, const AnyScalar& lower, const AnyScalar& upper,
               bool includes_upper);

template <class T, class X>
AnyScalar bound_for(const X& bound) {
  using Wide = std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, std::uint64_t, std::int64_t>;
  return scalar_of<std::conditional_t<Number<X>, std::conditional_t<Real<T>, double, Wide>, T>>(bound);
}

}  // namespace detail

/// Sets `bins` to the counts of samples in even bins on [lower, upper). Other samples, and NaNs, are ignored.
/// A bound is a number or a Scalar. Integers are binned exactly, and their bounds may lie outside their type.
template <detail::Readable X, class Lower, class Upper>
void histogram(const X& samples, const Slice<std::uint32_t>& bins, const Lower& lower, const Upper& upper) {
  using T = detail::ElementOf<X>;
  detail::histogram(samples, bins, detail::bound_for<T>(lower), detail::bound_for<T>(upper), false);
}

/// Over what `minmax` found, its maximum included.
template <detail::Readable X, class T = detail::ElementOf<X>>
void histogram(const X& samples, const Slice<std::uint32_t>& bins,
               const std::type_identity_t<Extreme<T, Interval<T>>>& range) {
  detail::histogram(samples, bins, detail::scalar_of<T>(range.minimum()), detail::scalar_of<T>(range.maximum()), true);
}

}  // namespace weft
