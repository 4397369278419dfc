// The sort behind the public functions, for arguments that have been checked.
#pragma once

#include "algorithms/sort/columns.hpp"
#include "algorithms/sort/tuning.hpp"

namespace weft::sorting {

Tuning tune(const Order& order, const Move& move);

/// Without `from.values`, the values are the keys' indices, and `to.keys` may be left out.
void sort(const Order& order, const Move& move, const Tuning& tuning);

/// What the size of the scratch depends on.
struct Shape {
  std::size_t capacity;
  Type element;
  Type value;
  bool keeps_keys;  ///< The caller has a place for the sorted keys.
};

/// What `sort` takes from the pool at most, whatever the key and the options.
std::size_t most_scratch_bytes(const DeviceInfo& device, const Shape& shape);

/// Writes only the first `k` of what `sort` would. They must not overlap the input.
void sort_first(const Order& order, const Move& move, std::size_t k);

/// For at most `tuning.small_size()` keys.
void sort_in_one_launch(const Order& order, const Move& move, const Tuning& tuning);

}  // namespace weft::sorting
