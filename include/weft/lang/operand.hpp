// Which types an operation takes and gives, and how a host number or another type becomes one of its operands.
#pragma once

#include <cstdint>
#include <type_traits>

#include "weft/lang/value.hpp"
#include "weft/type_of.hpp"

namespace weft::detail {

/// What every typed proxy holds: a value, a place, or a place with the value that it had when it was named.
struct Handle {
  Value value = {};
  Place place = {};

  Value get() const { return value.empty() ? place.load() : value; }
  Handle part(std::uint32_t index) const;
  /// The element's place, and what is in it now.
  Handle element(Value index, Bounds bounds, Where where) const;
};

struct Proxy {
  explicit Proxy(const Handle& handle) : weft_handle(handle) {}
  Handle weft_handle;  // Prefixed, so as not to hide a field of the user's.
};

template <class X>
concept Traced = std::is_base_of_v<Proxy, X>;

template <class X>
struct ValueTypeOf {
  using Is = X;
};
template <Traced X>
struct ValueTypeOf<X> {
  using Is = typename X::WeftType;
};
/// T, for a proxy of T and for a host T.
template <class X>
using ValueType = typename ValueTypeOf<X>::Is;

template <class T>
struct Shape {
  using Scalar = T;
  template <class U>
  using Of = U;
};
template <class T, std::size_t N>
struct Shape<Vec<T, N>> {
  using Scalar = T;
  template <class U>
  using Of = Vec<U, N>;
};
template <class T, std::size_t Columns, std::size_t Rows>
struct Shape<Mat<T, Columns, Rows>> {
  using Scalar = T;
  template <class U>
  using Of = Mat<U, Columns, Rows>;
};
template <class X>
using ScalarOf = typename Shape<ValueType<X>>::Scalar;
/// X's shape, with elements of type U.
template <class X, class U>
using Reshaped = typename Shape<ValueType<X>>::template Of<U>;

template <class X>
concept Arithmetic = Simple<ScalarOf<X>>;
template <class X>
concept HostNumber = Number<X>;
template <class... X>
concept Operands = (Arithmetic<X> && ...) && (Traced<X> || ...);

template <class T>
using Promoted = std::conditional_t<Integer<T> && sizeof(T) < 4, std::int32_t, T>;

/// Whether a device value of type From becomes a To without a cast.
template <class From, class To>
constexpr bool promotes() {
  if constexpr (Integer<From> && Integer<To>) {
    if (sizeof(From) == sizeof(To)) return std::is_signed_v<From> == std::is_signed_v<To>;
    return sizeof(From) < 4 && sizeof(To) >= 4 && (std::is_unsigned_v<From> || std::is_signed_v<To>);
  } else {
    return std::is_same_v<From, To>;
  }
}

/// Whether X, on the host or the device, may stand where a T is needed.
template <class X, class T>
concept StandsFor =
    (HostNumber<X> && (Real<T> || (Integer<T> && Integer<X>))) || (!HostNumber<X> && promotes<ValueType<X>, T>());

template <class A, class B>
constexpr auto common_scalar() {
  using SA = ScalarOf<A>;
  using SB = ScalarOf<B>;
  if constexpr (HostNumber<A> && HostNumber<B>) {
    return std::conditional_t<Real<SB> && (Integer<SA> || sizeof(SB) > sizeof(SA)), SB, SA>{};
  } else if constexpr (HostNumber<B> || (!HostNumber<A> && promotes<SB, SA>())) {
    return SA{};
  } else if constexpr (HostNumber<A> || promotes<SA, SB>()) {
    return SB{};
  } else {
    return Promoted<SA>{};  // Two narrow integers; any other mix is refused when the operands are made.
  }
}

template <class A, class B>
constexpr auto common_shape() {
  using ShapeA = Reshaped<A, int>;
  using ShapeB = Reshaped<B, int>;
  static_assert(std::is_same_v<ShapeA, ShapeB> || std::is_same_v<ShapeA, int> || std::is_same_v<ShapeB, int>,
                "weft: these vectors or matrices differ in size");
  return std::conditional_t<std::is_same_v<ShapeA, int>, ShapeB, ShapeA>{};
}

template <class A, class B>
using CommonScalar = decltype(common_scalar<A, B>());
/// The shape that A and B share, with elements of type U.
template <class A, class B, class U = CommonScalar<A, B>>
using Common = Reshaped<decltype(common_shape<A, B>()), U>;

/// X as a value of its own type.
template <class X>
Value value_of(const X& x) {
  if constexpr (Traced<X>) {
    return x.weft_handle.get();
  } else {
    return trace::constant(type_of<X>(), &x);
  }
}

/// X as a value of type T.
template <class T, class X>
Value as(const X& x) {
  if constexpr (Real<X> && Integer<T>) {
    static_assert(StandsFor<X, T>, "weft: a host float cannot mix with a device integer; use weft::cast");
  } else {
    static_assert(StandsFor<X, T>, "weft: these types do not mix; use weft::cast or weft::saturate");
  }
  if constexpr (Real<X>) {
    return trace::literal(type_of<T>(), static_cast<double>(x));
  } else if constexpr (Integer<X>) {
    using Wide = std::conditional_t<std::is_signed_v<X>, std::int64_t, std::uint64_t>;
    return trace::literal(type_of<T>(), static_cast<Wide>(x));
  } else if constexpr (std::is_same_v<ValueType<X>, T>) {
    return value_of(x);
  } else {
    return trace::convert(value_of(x), type_of<T>());
  }
}

/// X, a scalar, vector or matrix, with elements of type S.
template <class S, class X>
Value operand(const X& x) {
  if constexpr (Simple<ValueType<X>>) {
    return as<S>(x);
  } else {
    static_assert(promotes<ScalarOf<X>, S>(), "weft: these types do not mix; use weft::cast or weft::saturate");
    return trace::convert(value_of(x), type_of<S>());
  }
}

/// An index of any integer type, and the line that it was written on.
struct Index {
  template <class I>
    requires Integer<ValueType<I>>
  Index(const I& index, Where at = Where::current()) : value(value_of(index)), where(at) {}

  Value value;
  Where where;
};

}  // namespace weft::detail
