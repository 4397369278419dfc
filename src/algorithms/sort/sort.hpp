// The sort behind the public functions, for arguments that have been checked.
#pragma once

#include "algorithms/sort/plan.hpp"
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

/// What `sort` chooses between. With offsets, each segment is sorted by itself.
void merge_sort(const Order& order, Move move, const MergeTuning& tuning, const AnySlice& offsets = {});
/// Gives the plan, so that tests can see what the device chose.
Plan radix_sort(const Order& order, const Move& move, const Tuning& tuning);
std::size_t radix_scratch_bytes(const Shape& shape, const Tuning& tuning);

/// Merges the move's input with `second`. Gives the output's keys, which are counted if either input is.
AnySlice merge(const Order& order, const Move& move, const Columns& second);

}  // namespace weft::sorting
