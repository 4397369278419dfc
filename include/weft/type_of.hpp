// From C++ types to run-time types.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "weft/half.hpp"
#include "weft/type.hpp"
#include "weft/vec.hpp"

namespace weft {
namespace detail {

template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;
template <class T>
concept Real =
    std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, f16> || std::is_same_v<T, bf16>;
template <class T>
concept Number = Integer<T> || Real<T>;
template <class T>
concept Simple = Number<T> || std::is_same_v<T, bool> || std::is_enum_v<T>;

template <class T>
struct ArrayTraits {};
template <class T, std::size_t N>
struct ArrayTraits<std::array<T, N>> {
  using Element = T;
  static constexpr std::size_t length = N;
};
template <class T, std::size_t N>
struct ArrayTraits<T[N]> : ArrayTraits<std::array<T, N>> {};
template <class T, std::size_t N>
struct ArrayTraits<Vec<T, N>> : ArrayTraits<std::array<T, N>> {};
template <class T, std::size_t Columns, std::size_t Rows>
struct ArrayTraits<Mat<T, Columns, Rows>> : ArrayTraits<std::array<Vec<T, Rows>, Columns>> {};

template <class T>
concept Indexable = requires { typename ArrayTraits<T>::Element; };

/// Argument-dependent lookup on this finds what WEFT_STRUCT(T, ...) declared, and nothing for a class derived from T.
template <class T>
struct Tag {};

template <class T>
concept Struct = requires { weft_struct_type(Tag<T>{}); };

template <class T>
constexpr Type::Kind scalar_kind() {
  if constexpr (std::is_enum_v<T>) {
    return scalar_kind<std::underlying_type_t<T>>();
  } else if constexpr (Integer<T>) {
    constexpr int rank = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<Type::Kind>(Type::u8 + (2 * rank) + (std::is_signed_v<T> ? 1 : 0));
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Type::f32 : Type::f64;
  } else if constexpr (Real<T>) {
    return std::is_same_v<T, f16> ? Type::f16 : Type::bf16;
  } else {
    return Type::boolean;
  }
}

template <class T>
constexpr bool check_device_type() {
  if constexpr (Indexable<T>) {
    static_assert(ArrayTraits<T>::length > 0, "weft: an array needs at least one element");
    return check_device_type<typename ArrayTraits<T>::Element>();
  } else if constexpr (std::is_pointer_v<T> || std::is_reference_v<T> || std::is_member_pointer_v<T>) {
    static_assert(Simple<T>, "weft: a pointer means nothing on the device; store an index instead");
  } else if constexpr (!std::is_trivially_copyable_v<T>) {
    static_assert(Simple<T>, "weft: a type on the device must be trivially copyable");
  } else {
    static_assert(Simple<T> || Struct<T>, "weft: declare this struct with WEFT_STRUCT, in its own namespace");
  }
  return true;
}

}  // namespace detail

/// The layout that the host compiler chose for T.
template <class T>
Type type_of() {
  using U = std::remove_cv_t<T>;
  static_assert(detail::check_device_type<U>());
  if constexpr (detail::Indexable<U>) {
    using Traits = detail::ArrayTraits<U>;
    static const Type type = Type::array_of(type_of<typename Traits::Element>(), Traits::length);
    return type;
  } else if constexpr (detail::Struct<U>) {
    static const Type type = weft_struct_type(detail::Tag<U>{});
    return type;
  } else {
    return detail::scalar_kind<U>();
  }
}

}  // namespace weft
