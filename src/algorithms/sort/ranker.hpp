// Gives each key of a tile its slot: its place once the tile is sorted by one digit.
// Each subgroup holds a stretch of the tile, row by row, and has a counter for each digit.
#pragma once

#include "algorithms/sort/columns.hpp"
#include "algorithms/sort/tuning.hpp"

namespace weft::sorting {

class Ranker {
 public:
  Ranker(const PassTuning& tuning, std::uint32_t subgroup_size);

  using Visit = FunctionRef<void(std::uint32_t row, const Count&)>;

  /// Counts a digit for each row. It needs a barrier after it.
  void count(const std::vector<Count>& digits, Ranking ranking) const;
  /// Visits each row with the value of its counter, which it then raises.
  void rank(const std::vector<Count>& digits, Ranking ranking, Visit visit) const;
  /// Turns each counter into the first slot of its keys. Each thread passes the `total` of the digit that is its id,
  /// and gets the totals of all smaller digits, less that digit's first slot. It needs a barrier after it.
  Count sum_counters(Ranking ranking, const Count& total) const;
  Ref<std::uint32_t> own_counter(Ranking ranking, const Count& digit) const {
    return counter(ranking == Ranking::unordered ? Count(0) : t_.subgroup_id(), digit);
  }
  /// Makes it ready for the next tile. It needs a barrier before and after.
  void reset(Ranking ranking) const;

 private:
  Ref<std::uint32_t> counter(const Count& subgroup, const Count& digit) const {
    return counters_.unchecked((subgroup * tuning_.radix()) + digit);
  }
  std::uint32_t sets(Ranking ranking) const { return ranking == Ranking::unordered ? 1 : subgroups_; }
  Count rank_by_ballots(const Count& digit) const;
  Count rank_by_runs(const Count& digit, Ranking ranking) const;
  /// A bit for each thread whose digit is not that of the thread before it.
  Count heads_of_runs(const Count& digit) const;

  PassTuning tuning_;
  std::uint32_t subgroup_size_;
  std::uint32_t subgroups_;
  Thread t_;
  Shared<std::uint32_t> counters_;
};

}  // namespace weft::sorting
