// Moving elements by index, and finding where they belong. An index out of range raises a KernelFault.
#pragma once

#include "weft/views.hpp"

namespace weft {
namespace detail {

enum class Bound : std::uint8_t { lower, upper };
/// With no function, numbers are ordered as `sort` leaves them.
void search(Bound bound, const AnyView& sorted, const AnyView& values, const AnySlice& positions,
            const AnyFunction& less);

struct Ascending {};

template <class X, class Less>
AnyFunction ordering(const Less& less) {
  if constexpr (std::is_same_v<Less, Ascending>) {
    return {};
  } else {
    return binary_function<ElementOf<X>, bool>(less);
  }
}

}  // namespace detail

/// output[i] = values[indices[i]].
void gather(const AnyView& values, const AnyView& indices, const AnySlice& output);
/// output[indices[i]] = values[i]. The indices must be distinct. Other elements of the output stay as they are.
void scatter(const AnyView& values, const AnyView& indices, const AnySlice& output);

/// positions[i] is the number of elements of `sorted` that are less than values[i].
template <detail::Readable X, class Less = detail::Ascending>
void lower_bound(const X& sorted, const AnyView& values, const Slice<std::uint32_t>& positions, const Less& less = {}) {
  detail::search(detail::Bound::lower, sorted, values, positions, detail::ordering<X>(less));
}

/// positions[i] is the number of elements of `sorted` that values[i] is not less than.
template <detail::Readable X, class Less = detail::Ascending>
void upper_bound(const X& sorted, const AnyView& values, const Slice<std::uint32_t>& positions, const Less& less = {}) {
  detail::search(detail::Bound::upper, sorted, values, positions, detail::ordering<X>(less));
}

}  // namespace weft
