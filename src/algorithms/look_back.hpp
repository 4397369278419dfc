// How a tile learns the total of the tiles before it, in the same pass that computes them.
//
// Each tile publishes its own total, and then its prefix: the total up to its end. It finds its prefix by folding
// its predecessors' totals onto the nearest prefix, from left to right, so that floats come out the same whichever
// that was. Not every device lets one group wait for another, so after a bounded number of polls a group works out
// the missing totals for itself (Smith, Levien and Owens, "Decoupled Fallback", SPAA 2025).
#pragma once

#include "algorithms/tuning.hpp"
#include "weft/buffer.hpp"

namespace weft::algorithms {

/// The memory for one launch.
AnySlice allocate_tile_states(const Device& device, Type total, std::uint32_t tiles, const LookBackTuning& tuning);

/// How many totals a launch worked out twice. It waits for the launch.
std::uint64_t count_fallbacks(const AnySlice& states);

class LookBack {
 public:
  /// Declares the kernel's next parameter, for the states.
  LookBack(Monoid monoid, const LookBackTuning& tuning);

  /// The number of this group's tile.
  Count claim_tile() const;
  /// Gives the total of all earlier tiles. All threads of the group call it together.
  /// `take(tile)` gives a tile's total, and has a barrier. It is traced once, and may run on several tiles, of which
  /// this one is the last. So what it leaves in variables and group memory is this tile's.
  Value before(const Count& tile, FunctionRef<Value(const Count&)> take) const;

 private:
  enum Status : std::uint8_t { missing, has_total, has_prefix, holds_value = 4 };
  struct State {
    Value status;
    Value value;
  };
  /// `sum` is the total of the tiles before `next`.
  struct Progress {
    Place next;
    Place sum;
  };

  Place cell(const Count& tile, std::uint32_t index) const;
  void publish(const Count& tile, Status status, Value value) const;
  /// Of the tile `distance` before this one. Before the first tile stands the identity, as a prefix.
  State read(const Count& tile, const Count& distance) const { return decode(fetch(tile, distance), distance <= tile); }
  std::vector<Value> fetch(const Count& tile, const Count& distance) const;
  State decode(const std::vector<Value>& cells, const Val<bool>& exists) const;

  void poll(const Count& tile, const Progress& progress) const;
  Value fold_window(const std::vector<State>& window, const Count& reach) const;
  void find_nearest_prefix(const Count& tile, const Progress& progress) const;
  void walk(const Count& tile, const Progress& progress) const;

  Monoid op_;
  Type type_;  ///< Of what the cells hold. A lifted value's flag goes with the status.
  LookBackTuning tuning_;
  Type cell_type_;
  std::uint32_t cells_;
  Place states_;
};

}  // namespace weft::algorithms
