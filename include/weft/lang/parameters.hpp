// What a kernel's lambda may take, besides Val.
#pragma once

#include "weft/lang/proxy.hpp"

namespace weft {

/// A value that is compiled in: there is one build for each value passed.
template <class T>
class Spec : public Val<T> {
  static_assert(detail::Simple<T>, "weft: a Spec is a number, a bool or an enum");

 public:
  explicit Spec(const detail::Handle& handle) : Val<T>(handle) {}
};

namespace detail {

/// A place that can only be read. A copy of it is a snapshot.
template <class T>
class ReadOnly : public Base<T, ReadOnly> {
 public:
  using WeftType = T;

  explicit ReadOnly(const Handle& handle) : Base<T, ReadOnly>(handle) {}
  ReadOnly(const ReadOnly& other) : Base<T, ReadOnly>({other.weft_handle.get()}) {}
  ReadOnly& operator=(const ReadOnly&) = delete;  // The item is const.

  auto operator[](Index index) const
    requires Indexable<T>
  {
    const Handle& self = this->weft_handle;
    if (self.place.empty()) return Val<T>(self)[index];
    return Val<ElementType<T>>(self.element(index.value, Bounds::fault, index.where));
  }
};

template <class T>
using ItemBase = std::conditional_t<std::is_const_v<T>, ReadOnly<std::remove_const_t<T>>, Var<std::remove_const_t<T>>>;

/// An array whose length is not part of its type.
template <class T>
class Elements {
  using Element = std::conditional_t<std::is_const_v<T>, Val<std::remove_const_t<T>>, Ref<std::remove_const_t<T>>>;

 public:
  explicit Elements(const Handle& handle) : handle_(handle) {}
  Elements(const Elements&) = default;
  Elements& operator=(const Elements&) = delete;

  /// Out of range, it touches no memory and raises a KernelFault.
  Element operator[](Index index) const { return Element(handle_.element(index.value, Bounds::fault, index.where)); }
  /// The caller promises that the index is in range.
  Element unchecked(Index index) const { return Element(handle_.element(index.value, Bounds::unchecked, index.where)); }
  Val<std::uint32_t> size() const { return Val<std::uint32_t>(handle_.place.length()); }
  /// For the untyped layer.
  Place place() const { return handle_.place; }

 private:
  Handle handle_;
};

}  // namespace detail

/// This thread's element of a slice. Pass it to a helper by reference, or as a Val.
template <class T>
class Item : public detail::ItemBase<T> {
 public:
  explicit Item(const detail::Handle& handle) : detail::ItemBase<T>(handle) {}
  Item(const Item&) = delete;

  template <class X>
  Item& operator=(const X& x) {
    static_assert(!std::is_const_v<T>, "weft: an Item<const T> is read-only");
    this->weft_handle.place.store(detail::as<std::remove_const_t<T>>(x));
    return *this;
  }
  Item& operator=(const Item& other) { return operator= <Item>(other); }
};

/// A whole slice. Copies refer to the same one.
template <class T>
class Global : public detail::Elements<T> {
 public:
  using detail::Elements<T>::Elements;

  operator Global<const T>() const
    requires(!std::is_const_v<T>)
  {
    return Global<const T>(detail::Handle{.place = this->place()});
  }
};

/// An array that the threads of a group share. Copies refer to the same one.
/// Its length is any expression of Spec values, host numbers and `threads()`.
template <class T>
class Shared : public detail::Elements<T> {
 public:
  /// Starts as zeros.
  explicit Shared(detail::Index length) : Shared(length, true) {}
  static Shared uninitialized(detail::Index length) { return Shared(length, false); }

 private:
  Shared(detail::Index length, bool zeroed)
      : detail::Elements<T>({.place = trace::shared(type_of<T>(), length.value, zeroed, length.where)}) {}
};

/// Makes a kernel an item kernel, and says which item this is.
class ItemIndex {
 public:
  Val<std::uint32_t> item_id() const;
  Val<std::uint32_t> items() const;
};

/// Where a thread of a group kernel is. The plain forms count through all three axes, x first.
class Thread {
  using Count = Val<std::uint32_t>;
  using Count3 = Val<Vec<std::uint32_t, 3>>;

 public:
  Count global_id() const;  ///< group_id() * threads() + thread_id()
  Count global_threads() const;
  Count group_id() const;
  Count groups() const;
  Count thread_id() const;  ///< Within the group.
  Count threads() const;

  Count3 global_id3() const;
  Count3 global_threads3() const;
  Count3 group_id3() const;
  Count3 groups3() const;
  Count3 thread_id3() const;
  Count3 threads3() const;

  /// thread_id() is subgroup_id() * subgroup_threads() + subgroup_thread_id(). Only the last subgroup may be short.
  Count subgroup_id() const;
  Count subgroups() const;
  Count subgroup_thread_id() const;
  Count subgroup_threads() const;
};

}  // namespace weft
