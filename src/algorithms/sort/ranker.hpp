// Gives each key of a tile its slot: its place once the tile is sorted by one digit.
// Each subgroup holds a stretch of the tile, row by row, and has a counter for each digit.
#pragma once

#include "algorithms/sort/columns.hpp"
#include "algorithms/sort/tuning.hpp"

namespace weft::sorting {

class Ranker {
 public:
  Ranker(const PassTuning& tuning, std::uint32_t subgroup_size);

  using CounterAt = FunctionRef<Count(std::uint32_t row)>;
  using Visit = FunctionRef<void(std::uint32_t row, const Count&)>;

  /// The counter of this subgroup's keys with that digit. The rank of a key that does not exist means nothing.
  Count counter_of(const Count& digit, const Val<bool>& exists, Ranking ranking) const;
  Count value_of(const Count& counter) const { return counters_.unchecked(counter); }

  /// Which way of using atomics has the fewest take turns at one counter.
  struct Crowding {
    Val<bool> is_total;  ///< All the subgroup's keys have one counter.
    Val<bool> has_runs;  ///< Neighbours mostly do.
  };
  Crowding crowding(std::uint32_t rows, CounterAt counter_at, Ranking ranking) const;
  /// Raises a counter for each row. It needs a barrier after it.
  void count(std::uint32_t rows, CounterAt counter_at, const Crowding& crowding) const;
  /// The same, but it visits each row with the value that its counter had.
  void rank(std::uint32_t rows, CounterAt counter_at, Ranking ranking, const Crowding& crowding, Visit visit) const;
  /// Turns each counter into the first slot of its keys. Each thread passes the `total` of the digit that is its id,
  /// and gets the totals of all smaller digits, less that digit's first slot. It needs a barrier after it.
  Count sum_counters(Ranking ranking, const Count& total) const;
  /// Makes it ready for the next tile. It needs a barrier before and after.
  void reset(Ranking ranking) const;

 private:
  Ref<std::uint32_t> counter(const Count& subgroup, const Count& digit) const {
    return counters_.unchecked((subgroup * tuning_.radix()) + digit);
  }
  std::uint32_t sets(Ranking ranking) const { return ranking == Ranking::unordered ? 1 : subgroups_; }
  Count rank_by_ballots(const Count& counter) const;
  Count rank_by_runs(const Count& counter) const;
  /// A bit for each thread whose counter is not that of the thread before it.
  Count heads_of_runs(const Count& counter) const;
  /// One thread raises the counter for so many whole rows. All get the value that it had.
  Count raise_for_all(const Count& counter, std::uint32_t rows) const;

  PassTuning tuning_;
  std::uint32_t subgroup_size_;
  std::uint32_t subgroups_;
  Thread t_;
  Shared<std::uint32_t> counters_;
};

}  // namespace weft::sorting
