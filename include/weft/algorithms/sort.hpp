// Stable sorts, by a numeric key or by a comparison. None reads anything back, so each can be recorded.
//
// Floats sort as `std::stable_sort` would (-0 equals +0), with NaNs last in either direction and their bits unchanged.
// All slices of a call have one capacity. The keys may be counted, and then only that many elements of each slice are
// read or written. An output is either its own input, or overlaps no other slice. A call that throws changes nothing.
#pragma once

#include <optional>

#include "weft/function.hpp"

namespace weft {

struct SortOptions {
  /// Equal keys keep their order either way.
  bool descending = false;
  /// Integer keys only: compares these bits and ignores the rest. The default end is the key's width.
  std::uint32_t begin_bit = 0;
  std::optional<std::uint32_t> end_bit = {};
};

void sort(const AnySlice& keys, const SortOptions& options = {});
void sort(const AnySlice& keys, const AnySlice& sorted, const SortOptions& options = {});

/// Each value, of any type, moves with its key.
void sort_by_key(const AnySlice& keys, const AnySlice& values, const SortOptions& options = {});
void sort_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& sorted_keys,
                 const AnySlice& sorted_values, const SortOptions& options = {});

/// Writes the u32 indices of the keys in their sorted order, and leaves the keys as they are.
void argsort(const AnySlice& keys, const AnySlice& indices, const SortOptions& options = {});

// These sort each segment by itself. Segment i is the elements from offsets[i] up to offsets[i + 1], and may be empty.
// Offsets are u32s that start at 0, never fall, and end at the number of keys. Any others raise a KernelFault, and
// nothing is written.

void segmented_sort(const AnySlice& keys, const AnySlice& offsets, const SortOptions& options = {});
void segmented_sort(const AnySlice& keys, const AnySlice& offsets, const AnySlice& sorted,
                    const SortOptions& options = {});
void segmented_sort_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& offsets,
                           const SortOptions& options = {});
void segmented_sort_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& offsets,
                           const AnySlice& sorted_keys, const AnySlice& sorted_values, const SortOptions& options = {});

struct TopKOptions {
  bool smallest = false;
};

// These write the first k elements of a descending sort, or with `smallest` of an ascending one. k is the capacity of
// the outputs, which may be less than that of the keys, and which overlap nothing. If a count leaves fewer keys than k,
// only that many are written.

void top_k(const AnySlice& keys, const AnySlice& best, const TopKOptions& options = {});
void top_k_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& best_keys, const AnySlice& best_values,
                  const TopKOptions& options = {});
void arg_top_k(const AnySlice& keys, const AnySlice& indices, const TopKOptions& options = {});

/// The most memory that sorting this many elements takes from the device's pool, in bytes.
std::size_t sort_scratch_bytes(const Device& device, std::size_t capacity, Type element, Type value = Type::none);
std::size_t argsort_scratch_bytes(const Device& device, std::size_t capacity, Type element);

namespace detail {

struct Keyed {
  AnySlice keys = {};
  AnySlice values = {};
};

/// By `less` if there is one, else by what `key` gives, else by the elements themselves.
struct Ordering {
  SortOptions options = {};
  AnyFunction key = {};
  AnyFunction less = {};
};

void sort(const AnySlice& items, const AnySlice& sorted, const Ordering& ordering);
void sort_by_key(const Keyed& from, const Keyed& to, const Ordering& ordering);
void argsort(const AnySlice& items, const AnySlice& indices, const Ordering& ordering);
AnySlice merge(const AnySlice& first, const AnySlice& second, const AnySlice& merged, const Ordering& ordering);
AnySlice merge_by_key(const Keyed& first, const Keyed& second, const Keyed& merged, const Ordering& ordering);

template <class F, class T>
concept Comparison = std::is_invocable_v<const F&, Val<std::remove_const_t<T>>, Val<std::remove_const_t<T>>>;

template <class T, class F>
Ordering comparison(const F& less) {
  return {.less = binary_function<std::remove_const_t<T>, bool>(less)};
}

template <class F, class T>
concept KeyFunction = std::is_invocable_v<const F&, Val<std::remove_const_t<T>>>;

template <class T, class F>
AnyFunction key_function(const F& key) {
  using Key = ResultOf<std::remove_const_t<T>, F>;
  static_assert(Simple<Key>, "weft: a sort key must be a number");
  return unary_function<std::remove_const_t<T>, Key>(key);
}

}  // namespace detail

// These sort elements of any type by the number that `key` gives for each.

template <class T, detail::KeyFunction<T> F>
void sort(const Slice<T>& items, const F& key, const SortOptions& options = {}) {
  detail::sort(items, items, {options, detail::key_function<T>(key)});
}
template <class T, detail::KeyFunction<T> F>
void sort(const Slice<T>& items, const AnySlice& sorted, const F& key, const SortOptions& options = {}) {
  detail::sort(items, sorted, {options, detail::key_function<T>(key)});
}
template <class T, detail::KeyFunction<T> F>
void argsort(const Slice<T>& items, const AnySlice& indices, const F& key, const SortOptions& options = {}) {
  detail::argsort(items, indices, {options, detail::key_function<T>(key)});
}

// These sort elements of any type by `less(a, b)`, which must be a strict weak order. With any other, the output may
// lack some elements and repeat others.

template <class T, detail::Comparison<T> F>
void sort(const Slice<T>& items, const F& less) {
  detail::sort(items, items, detail::comparison<T>(less));
}
template <class T, detail::Comparison<T> F>
void sort(const Slice<T>& items, const AnySlice& sorted, const F& less) {
  detail::sort(items, sorted, detail::comparison<T>(less));
}
template <class T, detail::Comparison<T> F>
void sort_by_key(const Slice<T>& keys, const AnySlice& values, const F& less) {
  detail::sort_by_key({keys, values}, {keys, values}, detail::comparison<T>(less));
}
template <class T, detail::Comparison<T> F>
void argsort(const Slice<T>& items, const AnySlice& indices, const F& less) {
  detail::argsort(items, indices, detail::comparison<T>(less));
}

// These merge two slices that are each in the order of the options, or of `less`. Of equal keys, those of `first` come
// first. Each output holds as many elements as both inputs can, and overlaps nothing. They give the merged keys, which
// are counted if an input is.

AnySlice merge(const AnySlice& first, const AnySlice& second, const AnySlice& merged, const SortOptions& options = {});
AnySlice merge_by_key(const AnySlice& first_keys, const AnySlice& first_values, const AnySlice& second_keys,
                      const AnySlice& second_values, const AnySlice& merged_keys, const AnySlice& merged_values,
                      const SortOptions& options = {});

template <class T>
Slice<T> merge(const AnySlice& first, const AnySlice& second, const Slice<T>& merged, const SortOptions& options = {}) {
  return Slice<T>(weft::merge(first, second, merged.untyped(), options));
}
template <class T, detail::Comparison<T> F>
Slice<T> merge(const AnySlice& first, const AnySlice& second, const Slice<T>& merged, const F& less) {
  return Slice<T>(detail::merge(first, second, merged, detail::comparison<T>(less)));
}
template <class T>
Slice<T> merge_by_key(const AnySlice& first_keys, const AnySlice& first_values, const AnySlice& second_keys,
                      const AnySlice& second_values, const Slice<T>& merged_keys, const AnySlice& merged_values,
                      const SortOptions& options = {}) {
  return Slice<T>(weft::merge_by_key(first_keys, first_values, second_keys, second_values, merged_keys.untyped(),
                                     merged_values, options));
}

namespace trace {
using Less = FunctionRef<Val<bool>(Value, Value)>;
/// The ascending order of `sort`, for two numbers.
Val<bool> sorts_before(Value a, Value b);
void group_sort(Place items, const Val<std::uint32_t>& count, std::uint32_t items_per_thread, Less less, Where where);
}  // namespace trace

/// The default comparison of `group_sort`.
struct SortsBefore {
  template <detail::Simple T>
  Val<bool> operator()(const Val<T>& a, const Val<T>& b) const {
    return trace::sorts_before(untyped(a), untyped(b));
  }
};

/// Inside a kernel, sorts the first `count` items stably. `less` is a strict weak order, and sees only those items.
/// It starts and ends with a barrier, so all threads must reach it together, with one count.
/// A count past the array's length, or past `ItemsPerThread * threads()`, is a KernelFault.
template <std::uint32_t ItemsPerThread, class T, class F = SortsBefore>
void group_sort(const Shared<T>& items, const Val<std::uint32_t>& count, const F& less = {},
                Where where = Where::current()) {
  static_assert(ItemsPerThread > 0, "weft: each thread must hold at least one item");
  trace::group_sort(
      items.place(), count, ItemsPerThread, [&](Value a, Value b) { return Val<bool>(less(Val<T>(a), Val<T>(b))); },
      where);
}

}  // namespace weft
