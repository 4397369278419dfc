// Sorting and merging in group memory, however the items are laid out there.
#pragma once

#include <functional>

#include "algorithms/sort/columns.hpp"

namespace weft::sorting {

struct Cells {
  std::function<Value(const Count&)> get;
  std::function<void(const Count&, Value)> put;
};

inline Cells cells_in(Place array) {
  return {[=](const Count& i) { return load(array, i); }, [=](const Count& i, Value item) { store(array, i, item); }};
}

// These two are stable. Each thread takes `rows` of the items, of which there is at least one. They need a barrier
// before them, and end with one.

void merge_sort_in_group(const Cells& items, const Count& count, std::uint32_t rows, trace::Less less,
                         Where where = Where::current());
/// The items before `middle` are in order, and so are the rest.
void merge_in_group(const Cells& items, const Count& middle, const Count& count, std::uint32_t rows, trace::Less less);

/// How many of the first `taken` items of the merge of [left, right) and [right, end) come from the left.
Count taken_from_left(FunctionRef<Value(const Count&)> item, trace::Less less, const Count& left, const Count& right,
                      const Count& end, const Count& taken);

}  // namespace weft::sorting
