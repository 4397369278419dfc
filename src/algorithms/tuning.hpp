// What we choose to run on a device, as against what it can do. `weft-sweep` finds these numbers.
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

ReduceTuning tune_reduce(const AnySlice& input);
ScanTuning tune_scan(const AnySlice& input, const AnySlice& output);

}  // namespace weft::algorithms
