// What we choose to run on a device, as against what it can do. `weft-sweep-algorithms` finds these numbers.
#pragma once

#include "algorithms/tile.hpp"

namespace weft::algorithms {

struct ReduceTuning {
  TileShape tile;
  std::uint32_t max_groups = 0;
};

struct LookBackTuning {
  std::uint32_t depth = 1;     ///< Predecessors that each thread of a subgroup polls at once.
  std::uint32_t patience = 1;  ///< Polls before the group does a late tile's work itself.
  /// Number tiles by an atomic counter. Without it the result is as right, but slow unless groups start in order.
  bool tickets = true;
  bool wide_cells = false;  ///< Use 64-bit atomics.

  std::uint64_t key() const {
    return std::uint64_t{patience} << 32 | depth << 2 | (tickets ? 2U : 0U) | (wide_cells ? 1U : 0U);
  }
};

struct ScanTuning {
  TileShape tile;
  LookBackTuning look_back;
};

struct HistogramTuning {
  TileShape tile;
  std::uint32_t max_groups = 0;
  std::uint32_t slots = 0;   ///< Bins that a group holds.
  std::uint32_t copies = 0;  ///< Of each; 0 if it cannot hold them all.
};

HistogramTuning tune_histogram(const Source& input, std::uint32_t bins);
ReduceTuning tune_reduce(const Source& input, bool commutative = true);
ScanTuning tune_scan(const Source& input, const AnySlice& output, bool commutative = true);
LookBackTuning tune_look_back(const DeviceInfo& device);
/// For the short pass over the totals of an earlier one. It is small, so that it compiles quickly.
TileShape tune_totals(const AnySlice& totals);

}  // namespace weft::algorithms
