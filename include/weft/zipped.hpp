// The element of a zipped view: a plain struct of two to four values, on the host and in kernels.
#pragma once

#include "weft/lang/proxy.hpp"

namespace weft {

template <class... T>
struct Zipped;

template <class A, class B>
struct Zipped<A, B> {
  static constexpr std::size_t parts = 2;
  A first;
  B second;
};
template <class A, class B, class C>
struct Zipped<A, B, C> {
  static constexpr std::size_t parts = 3;
  A first;
  B second;
  C third;
};
template <class A, class B, class C, class D>
struct Zipped<A, B, C, D> {
  static constexpr std::size_t parts = 4;
  A first;
  B second;
  C third;
  D fourth;
};

/// A struct of these fields, laid out as C++ would.
Type tuple_type(std::span<const Type> fields);
inline Type tuple_type(std::initializer_list<Type> fields) { return tuple_type({fields.begin(), fields.size()}); }

namespace detail {

template <class T>
constexpr bool is_zipped = false;
template <class... T>
constexpr bool is_zipped<Zipped<T...>> = true;

template <class A, class B, template <class> class P>
struct Members<Zipped<A, B>, P> : Proxy {
  explicit Members(const Handle& whole) : Proxy(whole), first(whole.part(0)), second(whole.part(1)) {}
  P<A> first;
  P<B> second;
};
template <class A, class B, class C, template <class> class P>
struct Members<Zipped<A, B, C>, P> : Members<Zipped<A, B>, P> {
  explicit Members(const Handle& whole) : Members<Zipped<A, B>, P>(whole), third(whole.part(2)) {}
  P<C> third;
};
template <class A, class B, class C, class D, template <class> class P>
struct Members<Zipped<A, B, C, D>, P> : Members<Zipped<A, B, C>, P> {
  explicit Members(const Handle& whole) : Members<Zipped<A, B, C>, P>(whole), fourth(whole.part(3)) {}
  P<D> fourth;
};

}  // namespace detail

// What WEFT_STRUCT would declare, if it took templates.
template <class... T>
Type weft_struct_type(detail::Tag<Zipped<T...>> /*tag*/) {
  return tuple_type({type_of<T>()...});
}
template <class... T, template <class> class P>
std::type_identity<detail::Members<Zipped<T...>, P>> weft_struct_members(detail::Tag<Zipped<T...>>,
                                                                         detail::ProxyKind<P>);

}  // namespace weft
