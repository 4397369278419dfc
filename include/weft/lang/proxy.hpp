// The typed stand-ins that a kernel's C++ runs on while it is traced.
// A proxy of a struct or a vector has a proxy of the same kind for each field, under the field's name.
#pragma once

#include "weft/lang/operand.hpp"

namespace weft {
namespace detail {

template <class T>
struct FieldTypeOf {
  using Is = T;
};
template <class T, std::size_t N>
struct FieldTypeOf<T[N]> {
  using Is = std::array<typename FieldTypeOf<T>::Is, N>;
};
/// T, with built-in arrays made std::arrays.
template <class T>
using FieldType = typename FieldTypeOf<std::remove_cv_t<T>>::Is;
template <class T>
using ElementType = FieldType<typename ArrayTraits<T>::Element>;

template <template <class> class P>
struct ProxyKind {};

template <class T, template <class> class P>
struct Members : Proxy {
  using Proxy::Proxy;
  static constexpr std::uint32_t size()
    requires Indexable<T>
  {
    return ArrayTraits<T>::length;
  }
};
template <class T, template <class> class P>
struct Members<Vec<T, 2>, P> : Proxy {
  explicit Members(const Handle& whole) : Proxy(whole), x(whole.part(0)), y(whole.part(1)) {}
  P<T> x, y;
};
template <class T, template <class> class P>
struct Members<Vec<T, 3>, P> : Members<Vec<T, 2>, P> {
  explicit Members(const Handle& whole) : Members<Vec<T, 2>, P>(whole), z(whole.part(2)) {}
  P<T> z;
};
template <class T, template <class> class P>
struct Members<Vec<T, 4>, P> : Members<Vec<T, 3>, P> {
  explicit Members(const Handle& whole) : Members<Vec<T, 3>, P>(whole), w(whole.part(3)) {}
  P<T> w;
};

template <class T, template <class> class P>
struct BaseOf {
  using Is = Members<T, P>;
};
template <Struct T, template <class> class P>
struct BaseOf<T, P> {
  using Is = typename decltype(weft_struct_members(Tag<T>{}, ProxyKind<P>{}))::type;
};
template <class T, template <class> class P>
using Base = typename BaseOf<T, P>::Is;

}  // namespace detail

/// An immutable value. As a kernel's parameter, it may change with every launch.
template <class T>
class Val : public detail::Base<T, Val> {
  using Base = detail::Base<T, Val>;

 public:
  using WeftType = T;

  template <detail::StandsFor<T> X>
  Val(const X& x, Where where = Where::current()) : Base({(trace::at(where), detail::as<T>(x))}) {}
  /// From the untyped layer. `untyped` goes the other way.
  explicit Val(Value value) : Base({value}) {}
  explicit Val(const detail::Handle& handle) : Base(handle) {}
  Val(const Val&) = default;
  Val& operator=(const Val&) = delete;  // A Val or a Global<const T> never changes: use a weft::Var.

  auto operator[](detail::Index index) const
    requires detail::Indexable<T>
  {
    const detail::Handle& self = this->weft_handle;
    return Val<detail::ElementType<T>>(trace::element(self.value, self.place, index.value, index.where));
  }
};

/// What indexing gives. `x[i] = v` stores; `auto v = x[i]` is a snapshot, which cannot be assigned to.
template <class T>
class Ref : public detail::Base<T, Ref> {
  using Base = detail::Base<T, Ref>;

 public:
  using WeftType = T;

  explicit Ref(const detail::Handle& handle) : Base(handle) {}
  Ref(const Ref&) = default;

  template <class X>
  void operator=(const X& x) && {
    this->weft_handle.place.store(detail::as<T>(x));
  }
  template <class X>
  void operator=(const X& /*x*/) const& {
    static_assert(sizeof(X) == 0, "weft: `auto v = x[i]` is a snapshot; assign to x[i], or copy it into a weft::Var");
  }
  void operator=(const Ref& other) && { this->weft_handle.place.store(detail::value_of(other)); }

  auto operator[](detail::Index index) &&
    requires detail::Indexable<T>
  {
    return Ref<detail::ElementType<T>>(this->weft_handle.element(index.value, Bounds::fault, index.where));
  }
  auto operator[](detail::Index index) const&
    requires detail::Indexable<T>
  {
    return Val<T>(this->weft_handle)[index];
  }
};

/// A local variable. It starts as zeros unless given a value, and copies, moves and swaps like a value.
template <class T>
class Var : public detail::Base<detail::FieldType<T>, Var> {
  using Base = detail::Base<detail::FieldType<T>, Var>;

 public:
  using WeftType = detail::FieldType<T>;

  Var() : Var(trace::zero(type_of<T>())) {}
  template <detail::StandsFor<WeftType> X>
  Var(const X& x, Where where = Where::current()) : Var((trace::at(where), detail::as<WeftType>(x))) {}
  Var(const Var& other) : Var(detail::value_of(other)) {}
  explicit Var(Value initial) : Base({.place = trace::variable(initial)}) {}
  explicit Var(const detail::Handle& handle) : Base(handle) {}

  template <class X>
  Var& operator=(const X& x) {
    this->weft_handle.place.store(detail::as<WeftType>(x));
    return *this;
  }
  Var& operator=(const Var& other) { return operator= <Var>(other); }

  auto operator[](detail::Index index)
    requires detail::Indexable<T>
  {
    return Ref<detail::ElementType<T>>(this->weft_handle.element(index.value, Bounds::fault, index.where));
  }
  auto operator[](detail::Index index) const
    requires detail::Indexable<T>
  {
    return Val<detail::ElementType<T>>(this->weft_handle.element(index.value, Bounds::fault, index.where));
  }
  auto unchecked(detail::Index index)
    requires detail::Indexable<T>
  {
    return Ref<detail::ElementType<T>>(this->weft_handle.element(index.value, Bounds::unchecked, index.where));
  }
};

template <class X>
Val(X) -> Val<detail::ValueType<X>>;
template <class X>
Var(X) -> Var<detail::ValueType<X>>;

/// A local array, which may be indexed by device values.
template <class T, std::size_t N>
using Array = Var<std::array<T, N>>;

/// The untyped value of a proxy or of a host object.
template <class X>
Value untyped(const X& x) {
  return detail::value_of(x);
}

}  // namespace weft
