// Sorting across ranks. The order is that of the sorts on one device, and ties keep the order of the whole sequence.
#pragma once

#include "weft/algorithms/sort.hpp"
#include "weft/mpi/communicator.hpp"

namespace weft::mpi {

template <class Key, class T>
struct KeysAndValues {
  Slice<Key> keys;
  Slice<T> values;
};

namespace detail {

using namespace weft::detail;

// These run inside `together`.
AnySlice sort(const Ranks& ranks, const AnySlice& items, const Ordering& ordering);
Keyed sort_by_key(const Ranks& ranks, const Keyed& pairs, const Ordering& ordering);
AnySlice top_k(const Ranks& ranks, const AnySlice& keys, const AnySlice& best, const TopKOptions& options);
Keyed top_k_by_key(const Ranks& ranks, const Keyed& pairs, const Keyed& best, const TopKOptions& options);

template <class Key, class T>
KeysAndValues<Key, T> typed(const Keyed& pairs) {
  return {Slice<Key>(pairs.keys), Slice<T>(pairs.values)};
}

}  // namespace detail

// Each sort gives this rank's `share` of the sorted sequence, however the input was divided. It first sorts this rank's
// own elements in place, and they stay there even if it throws. On a single rank they are the result.

template <class T>
[[nodiscard]] Slice<T> sort(const Communicator& world, const Slice<T>& keys, const SortOptions& options = {}) {
  return Slice<T>(world.together([&] { return detail::sort(world.ranks(), keys, {options}); }));
}

/// By the number that `key` gives for each item.
template <class T, detail::KeyFunction<T> F>
[[nodiscard]] Slice<T> sort(const Communicator& world, const Slice<T>& items, const F& key,
                            const SortOptions& options = {}) {
  return Slice<T>(
      world.together([&] { return detail::sort(world.ranks(), items, {options, detail::key_function<T>(key)}); }));
}

/// By `less(a, b)`, which must be a strict weak order.
template <class T, detail::Comparison<T> F>
[[nodiscard]] Slice<T> sort(const Communicator& world, const Slice<T>& items, const F& less) {
  return Slice<T>(world.together([&] { return detail::sort(world.ranks(), items, detail::comparison<T>(less)); }));
}

template <class Key, class T>
[[nodiscard]] KeysAndValues<Key, T> sort_by_key(const Communicator& world, const Slice<Key>& keys,
                                                const Slice<T>& values, const SortOptions& options = {}) {
  return detail::typed<Key, T>(
      world.together([&] { return detail::sort_by_key(world.ranks(), {keys, values}, {options}); }));
}

// These write the first k elements of a descending sort on every rank, or with `smallest` of an ascending one. k is the
// capacity of the outputs. They give the start of the outputs, which is shorter than k if the sequence is.

template <class Key>
Slice<Key> top_k(const Communicator& world, const AnySlice& keys, const Slice<Key>& best,
                 const TopKOptions& options = {}) {
  return Slice<Key>(world.together([&] { return detail::top_k(world.ranks(), keys, best, options); }));
}

template <class Key, class T>
KeysAndValues<Key, T> top_k_by_key(const Communicator& world, const AnySlice& keys, const AnySlice& values,
                                   const Slice<Key>& best_keys, const Slice<T>& best_values,
                                   const TopKOptions& options = {}) {
  return detail::typed<Key, T>(world.together(
      [&] { return detail::top_k_by_key(world.ranks(), {keys, values}, {best_keys, best_values}, options); }));
}

}  // namespace weft::mpi
