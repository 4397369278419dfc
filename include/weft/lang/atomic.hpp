// Atomic operations on an element of a Global or a Shared, or on a field of one: `atomic_add(x[i], 1)`.
// They take 32- and 64-bit integers and floats, and give the value that was there before.
#pragma once

#include "weft/lang/proxy.hpp"

namespace weft {
namespace detail {

template <class T>
Place atomic_place(const Ref<T>& element) {
  static_assert(Simple<T> && sizeof(T) >= 4, "weft: an atomic operation needs a 32- or 64-bit number");
  return element.weft_handle.place;
}

}  // namespace detail

#define WEFT_ATOMIC(name, op)                                                                         \
  template <class T, class X>                                                                         \
  Val<T> name(Ref<T>&& element, const X& operand, MemoryOrder order = MemoryOrder::relaxed) {         \
    return Val<T>(detail::atomic_place(element).atomic(AtomicOp::op, detail::as<T>(operand), order)); \
  }

WEFT_ATOMIC(atomic_add, add)
WEFT_ATOMIC(atomic_min, min)
WEFT_ATOMIC(atomic_max, max)
WEFT_ATOMIC(atomic_and, bit_and)
WEFT_ATOMIC(atomic_or, bit_or)
WEFT_ATOMIC(atomic_xor, bit_xor)
WEFT_ATOMIC(atomic_exchange, exchange)
#undef WEFT_ATOMIC

template <class T, class X>
Val<T> atomic_sub(Ref<T>&& element, const X& operand, MemoryOrder order = MemoryOrder::relaxed) {
  const Value negated = trace::compute(Op::negate, detail::as<T>(operand));
  return Val<T>(detail::atomic_place(element).atomic(AtomicOp::add, negated, order));
}

/// Stores `desired` if the element has the bits of `expected`. It never fails spuriously.
template <class T, class Expected, class Desired>
Val<T> atomic_compare_exchange(Ref<T>&& element, const Expected& expected, const Desired& desired,
                               MemoryOrder order = MemoryOrder::relaxed) {
  return Val<T>(detail::atomic_place(element).atomic(AtomicOp::compare_exchange, detail::as<T>(desired), order,
                                                     detail::as<T>(expected)));
}

template <class T>
Val<T> atomic_load(Ref<T>&& element, MemoryOrder order = MemoryOrder::relaxed) {
  return Val<T>(detail::atomic_place(element).atomic(AtomicOp::load, {}, order));
}

template <class T, class X>
void atomic_store(Ref<T>&& element, const X& value, MemoryOrder order = MemoryOrder::relaxed) {
  detail::atomic_place(element).atomic(AtomicOp::store, detail::as<T>(value), order);
}

}  // namespace weft
