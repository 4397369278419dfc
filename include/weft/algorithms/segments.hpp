// Segments given by offsets: segment i is the values from offsets[i] up to offsets[i + 1], and may be empty.
//
// Offsets start at 0, never fall, and end at the number of values. Any others raise a KernelFault. The work is shared
// evenly whatever the segments' lengths. Operators must be associative, and keep their operands' order.
#pragma once

#include "weft/views.hpp"

namespace weft {
namespace detail {

template <class X>
concept Offsets = Readable<X> && std::is_same_v<ElementOf<X>, std::uint32_t>;

void segmented_reduce(const AnyView& values, const AnyView& offsets, const AnySlice& totals, const AnyScalar& initial,
                      const AnyOperator& op);
/// It is exclusive if there is an initial value.
void segmented_scan(const AnyView& values, const AnyView& offsets, const AnySlice& output, const AnyScalar& initial,
                    const AnyOperator& op);

}  // namespace detail

/// totals[i] is `initial`, which may be a Scalar, combined with the values of segment i.
template <detail::Readable X, detail::Offsets Offsets, class Initial = detail::ElementOf<X>, class F = Combine<Op::add>>
void segmented_reduce(const X& values, const Offsets& offsets, const Slice<detail::ElementOf<X>>& totals,
                      const Initial& initial = {}, const F& combine = {}) {
  using T = detail::ElementOf<X>;
  detail::segmented_reduce(values, offsets, totals, detail::scalar_of<T>(initial), detail::operator_over<T>(combine));
}

/// A scan that starts again with each segment. The output may be the values.
template <detail::Readable X, detail::Offsets Offsets, class F = Combine<Op::add>>
void segmented_inclusive_scan(const X& values, const Offsets& offsets, const Slice<detail::ElementOf<X>>& output,
                              const F& combine = {}) {
  detail::segmented_scan(values, offsets, output, {}, detail::operator_over<detail::ElementOf<X>>(combine));
}

/// Each segment starts from `initial`, which may be a Scalar.
template <detail::Readable X, detail::Offsets Offsets, class Initial = detail::ElementOf<X>, class F = Combine<Op::add>>
void segmented_exclusive_scan(const X& values, const Offsets& offsets, const Slice<detail::ElementOf<X>>& output,
                              const Initial& initial = {}, const F& combine = {}) {
  using T = detail::ElementOf<X>;
  detail::segmented_scan(values, offsets, output, detail::scalar_of<T>(initial), detail::operator_over<T>(combine));
}

}  // namespace weft
