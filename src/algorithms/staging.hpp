// A packing's way out. Each subgroup gathers what it marked in slots of group memory, so that its stores are dense.
#pragma once

#include "algorithms/marks.hpp"

namespace weft::algorithms {

/// Consecutive items of one subgroup, which fit its slots.
struct Batch {
  Count first_index;
  Count items;
  Count marked_before;  ///< In the whole input.
  Count marked;
};

class Staging {
 public:
  /// Declares the parameters for the outputs, the rejected elements and the totals.
  Staging(const Packing& packing, const PackTuning& tuning, const Marker& marker);

  /// The items start `offset` items into their batch, and `rank` of those are marked. Each total is that of a run.
  void put(std::span<const Marked> items, std::span<const Value> totals, const Count& offset, const Count& rank) const;
  /// Where the total of the batch's first run is.
  Place first_total() const { return slot(staged_totals_, 0); }
  /// Writes what the subgroup has put. `all_marked` is the input's count of marks, or anything larger if this tile is
  /// not the last.
  void write(const Batch& batch, const Count& all_marked) const;
  /// One thread calls it, with the input's count of marks. It faults if an output is too small.
  void finish(const Count& all_marked) const;

 private:
  Place slot(Place slots, const Count& number) const { return slots.element(untyped(first_slot_ + number)); }
  Value element_in(const Count& number, const Batch& batch) const;
  /// Calls `store(first + i, load(i))` for each i below `count` that gives a position below `end`.
  void copy(const Count& first, const Count& count, const Count& end, Type type, FunctionRef<Value(const Count&)> load,
            FunctionRef<void(const Count&, Value)> store) const;
  void write_elements(const std::vector<Place>& outputs, const Count& first, const Count& count, const Count& end,
                      FunctionRef<Value(const Count&)> load) const;
  void require_room(const Count& needed, const Count& room) const;

  const Packing& packing_;
  const PackTuning& tuning_;
  const Marker& marker_;
  std::vector<Place> outputs_;
  std::vector<Place> rejected_;
  Place totals_;
  Count slots_;  ///< Of each subgroup.
  Count first_slot_;
  std::vector<Place> staged_;  ///< Indices, or elements as they are split among the outputs.
  Place staged_totals_;
};

}  // namespace weft::algorithms
