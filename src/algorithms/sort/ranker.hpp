// Gives each key of a tile its slot: its place once the tile is sorted by one digit.
// Each subgroup holds a stretch of the tile, row by row, and has a counter for each digit.
#pragma once

#include "algorithms/sort/columns.hpp"
#include "algorithms/sort/tuning.hpp"

namespace weft::sorting {

class Ranker {
 public:
  Ranker(const Tuning& tuning, std::uint32_t subgroup_size);

  /// Of the digit that is this thread's id.
  struct Bin {
    Count start;
    Count size;
  };

  /// All threads call it together, with a digit for each row. It passes each thread that has a bin to `use_bin`,
  /// before its last barrier.
  std::vector<Count> slots(const std::vector<Count>& digits, Ranking ranking,
                           FunctionRef<void(const Bin&)> use_bin) const;
  /// Makes it ready for the next tile. It needs a barrier before and after.
  void reset() const;

 private:
  Ref<std::uint32_t> counter(const Count& subgroup, const Count& digit) const {
    return counters_.unchecked((subgroup * tuning_.radix()) + digit);
  }
  /// These give how many earlier keys of the subgroup have the same digit.
  Count rank_by_ballots(const Count& digit) const;
  std::vector<Count> rank(const std::vector<Count>& digits, Ranking ranking) const;
  /// Turns each counter into the first slot of its keys.
  void sum_counters(FunctionRef<void(const Bin&)> use_bin) const;

  Tuning tuning_;
  std::uint32_t subgroup_size_;
  std::uint32_t subgroups_;
  Thread t_;
  Shared<std::uint32_t> counters_;
};

}  // namespace weft::sorting
