// The steps of a merge sort, which needs nothing of its elements but a comparison. A run is a stretch that is in order.
//
// If the comparison is no strict weak order, or a run is out of order, they stay within their slices.
#pragma once

#include <functional>

#include "algorithms/sort/columns.hpp"
#include "algorithms/sort/tuning.hpp"
#include "weft/kernel.hpp"

namespace weft::sorting {

struct MergeStep {
  const Order& order;
  GroupShape block;
  Move move;
  bool is_serial = false;
  /// If given, no element leaves its segment. They have been checked.
  AnySlice offsets = {};
};

/// Makes a run of each block. It may work in place.
void sort_blocks(const MergeStep& step);

/// The scratch that the next two take.
AnySlice allocate_merge_cuts(const Device& device, const GroupShape& block, std::size_t capacity);
std::size_t merge_cuts_bytes(const GroupShape& block, std::size_t capacity);

/// Merges runs of this many blocks in pairs. With segments, each such step must write where the one before it read,
/// since it leaves out the blocks that are there already.
void merge_neighbours(const MergeStep& step, std::uint32_t blocks_in_run, const AnySlice& cuts);

/// Merges the step's input with `second`, and writes how many elements that makes.
void merge_with(const MergeStep& step, const Columns& second, const AnySlice& cuts, const Slice<std::uint32_t>& count);

/// Merges `ways` runs at a time in one launch, in which each element looks for its place in the others. That is more
/// work but less waiting, so it suits an input too small to fill a GPU. It takes no segments.
void merge_by_searching(const MergeStep& step, std::uint32_t blocks_in_run, std::uint32_t ways);

/// The indices from `begin` up to `end`.
struct Stretch {
  Count begin;
  Count end;
};

/// Inside a kernel of one thread, merges two runs. `overtakes(right, left)` says whether the element of the right run
/// goes before that of the left. `take(slot, from_right, left, right)` moves one of those two to its slot, and
/// `take_from(slot, is_right, index)` does so where there is no choice.
void merge_serially(const Stretch& left, const Stretch& right,
                    FunctionRef<Val<bool>(const Count&, const Count&)> overtakes,
                    FunctionRef<void(const Count&, const Val<bool>&, const Count&, const Count&)> take,
                    FunctionRef<void(const Count&, bool, const Count&)> take_from);

/// What stands for an element in group memory: the part that is compared, unless that is large, and a tag.
class Entries {
 public:
  /// `element_of` gives the element that has a tag.
  Entries(const Order& order, const Comparison& comparison, std::function<Value(const Count&)> element_of)
      : comparison_(comparison),
        element_of_(std::move(element_of)),
        compared_(order.compared()),
        key_words_(entry_words(compared_) - 1) {}

  Type type() const { return Type::array_of(Type::u32, key_words_ + 1); }
  Count tag(Value entry) const { return Count(entry.part(key_words_)); }

  Value make(const Count& tag) const {
    std::vector<Value> words = key_words_ == 0 ? std::vector<Value>() : trace::words_of(key_with(tag));
    words.push_back(untyped(tag));
    return trace::compose(type(), words);
  }

  Val<bool> less(Value a, Value b) const { return comparison_.less(key(a), key(b)); }

 private:
  Value key_with(const Count& tag) const { return comparison_.key_of(element_of_(tag)); }
  Value key(Value entry) const {
    if (key_words_ == 0) return key_with(tag(entry));
    return trace::from_words(compared_, std::span<const Value>(trace::scalars_of(entry)).first(key_words_));
  }

  const Comparison& comparison_;
  std::function<Value(const Count&)> element_of_;
  Type compared_;
  std::uint32_t key_words_;
};

/// The last segment from `first` to `last` that starts at or before an element.
inline Count segment_at(Place offsets, const Count& index, const Count& first, const Count& last) {
  return first_where(first, last, [&](const Count& segment) { return Count(load(offsets, segment + 1)) > index; });
}
inline Count segment_at(Place offsets, const Count& index) {
  return segment_at(offsets, index, 0, Count(offsets.length()) - 2);
}

}  // namespace weft::sorting
