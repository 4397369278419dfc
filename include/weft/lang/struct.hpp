// WEFT_STRUCT(Pixel, r, g, b) lets kernels use a struct, at the offsets that the host compiler chose.
// Write it once, after the struct and in its namespace, naming every member in order.
#pragma once

#include <cstddef>

#include "weft/lang/convert.hpp"

namespace weft::detail {

/// Hands a struct proxy's fields their handles, in order.
struct StructProxy : Proxy {
  using Proxy::Proxy;
  Handle weft_next() { return weft_handle.part(weft_cursor++); }
  std::uint32_t weft_cursor = 0;
};

}  // namespace weft::detail

#define WEFT_DETAIL_PARENS ()
#define WEFT_DETAIL_RESCAN4(...) __VA_ARGS__
#define WEFT_DETAIL_RESCAN3(...) \
  WEFT_DETAIL_RESCAN4(WEFT_DETAIL_RESCAN4(WEFT_DETAIL_RESCAN4(WEFT_DETAIL_RESCAN4(__VA_ARGS__))))
#define WEFT_DETAIL_RESCAN2(...) \
  WEFT_DETAIL_RESCAN3(WEFT_DETAIL_RESCAN3(WEFT_DETAIL_RESCAN3(WEFT_DETAIL_RESCAN3(__VA_ARGS__))))
#define WEFT_DETAIL_RESCAN(...) \
  WEFT_DETAIL_RESCAN2(WEFT_DETAIL_RESCAN2(WEFT_DETAIL_RESCAN2(WEFT_DETAIL_RESCAN2(__VA_ARGS__))))
#define WEFT_DETAIL_AGAIN() WEFT_DETAIL_STEP
#define WEFT_DETAIL_STEP(F, T, field, ...) \
  F(T, field) __VA_OPT__(WEFT_DETAIL_AGAIN WEFT_DETAIL_PARENS(F, T, __VA_ARGS__))
/// F(T, field) for each of up to 80 fields.
#define WEFT_DETAIL_EACH(F, T, ...) WEFT_DETAIL_RESCAN(WEFT_DETAIL_STEP(F, T, __VA_ARGS__))

#define WEFT_DETAIL_CHECK(T, field) \
  static_assert(::weft::detail::check_device_type<::std::remove_cv_t<decltype(T::field)>>());
#define WEFT_DETAIL_BRACES(T, field) {},
#define WEFT_DETAIL_FIELD(T, field) {#field, ::weft::type_of<decltype(T::field)>(), offsetof(T, field)},
#define WEFT_DETAIL_MEMBER(T, field) WeftProxy<::weft::detail::FieldType<decltype(T::field)>> field{weft_next()};
#define WEFT_DETAIL_INITIALIZER(T, field) \
  ::weft::detail::Initializer<::weft::detail::FieldType<decltype(T::field)>> field{};
#define WEFT_DETAIL_VALUE(T, field) field.get(),

// One more pair of braces than fields fits only if a member was forgotten. The structured binding catches the same
// mistake in a struct with constructors.
#define WEFT_STRUCT(T, ...)                                                                                    \
  [[maybe_unused]] inline ::weft::Type weft_struct_type(::weft::detail::Tag<T>) {                              \
    WEFT_DETAIL_EACH(WEFT_DETAIL_CHECK, T, __VA_ARGS__)                                                        \
    static_assert(::std::is_trivially_copyable_v<T>, "weft: a type on the device must be trivially copyable"); \
    [[maybe_unused]] const auto weft_binds_all = []<class WeftStruct>(const WeftStruct* weft_object) {         \
      static_assert(                                                                                           \
          !requires { WeftStruct{WEFT_DETAIL_EACH(WEFT_DETAIL_BRACES, T, __VA_ARGS__){}}; },                   \
          "weft: WEFT_STRUCT must name every member of " #T);                                                  \
      if (weft_object) [[maybe_unused]]                                                                        \
        const auto& [__VA_ARGS__] = *weft_object;                                                              \
    };                                                                                                         \
    weft_binds_all(static_cast<const T*>(nullptr));                                                            \
    const ::weft::Field weft_fields[] = {WEFT_DETAIL_EACH(WEFT_DETAIL_FIELD, T, __VA_ARGS__)};                 \
    return ::weft::Type::struct_of(#T, sizeof(T), alignof(T), weft_fields);                                    \
  }                                                                                                            \
  template <template <class> class WeftProxy>                                                                  \
  auto weft_struct_members(::weft::detail::Tag<T>, ::weft::detail::ProxyKind<WeftProxy>) {                     \
    struct WeftMembers : ::weft::detail::StructProxy {                                                         \
      explicit WeftMembers(const ::weft::detail::Handle& weft_whole) : StructProxy(weft_whole) {}              \
      WEFT_DETAIL_EACH(WEFT_DETAIL_MEMBER, T, __VA_ARGS__)                                                     \
    };                                                                                                         \
    return ::std::type_identity<WeftMembers>{};                                                                \
  }                                                                                                            \
  template <class = void>                                                                                      \
  auto weft_struct_initializers(::weft::detail::Tag<T>) {                                                      \
    struct WeftInitializers {                                                                                  \
      WEFT_DETAIL_EACH(WEFT_DETAIL_INITIALIZER, T, __VA_ARGS__)                                                \
      auto weft_values() const { return ::std::array{WEFT_DETAIL_EACH(WEFT_DETAIL_VALUE, T, __VA_ARGS__)}; }   \
    };                                                                                                         \
    return ::std::type_identity<WeftInitializers>{};                                                           \
  }                                                                                                            \
  static_assert(true)
