// Packing: one pass that marks some items of a sequence, and writes something of each, in order and with no gaps.
// Compaction, partition, unique, run-length encoding and reduction by key are all this.
#pragma once

#include "algorithms/monoid.hpp"
#include "algorithms/tuning.hpp"

namespace weft::algorithms {

struct Packing {
  enum Rule : std::uint8_t {
    by_predicate,  ///< Marks the elements that pass the input's filter and the test, where it has them.
    by_mask,       ///< Marks those whose companion is not zero.
    by_runs        ///< Marks the last of each run, and writes the first. The test, or else `==`, joins neighbours.
  };

  std::string_view name;
  Rule rule;
  /// The elements, zipped with their companions if there are any: a mask, or the values that `op` combines.
  Source input;
  /// One for the elements, or one for each of their parts.
  std::vector<AnySlice> outputs;
  AnyFunction test = {};
  /// Like `outputs`, for the elements that are not marked. Without any, those are dropped.
  std::vector<AnySlice> rejected = {};
  /// Combines the companions of each run into `totals`.
  std::optional<AnyOperator> op = {};
  AnySlice totals = {};

  bool has_companions() const { return rule == by_mask || op.has_value(); }
  Type element() const { return has_companions() ? input.type().part(0) : input.type(); }
  /// Of what a tile tells those after it: its count of marks, and with an operator the total since the last.
  Type progress() const { return op ? tuple_type({Type::u32, Monoid::type_for(*op, totals.type())}) : Type::u32; }
};

struct PackTuning {
  /// Each subgroup takes its rounds one after another, so its items are consecutive. The width is at most 32.
  TileShape tile;
  LookBackTuning look_back;
  /// If not 0, the tile waits for the look-back in registers, and then passes through group memory this many rows at
  /// a time. Otherwise all of it waits in group memory, and only then may it have several rounds.
  std::uint32_t staged_rows = 0;
  /// Keep only an element's index in group memory, and read the element again to write it.
  bool by_index = false;
  /// If not 0, an input that is counted on the device gets no more groups than this, which take tiles until none is
  /// left. That starts sooner than an indirect launch.
  std::uint32_t max_groups = 0;

  std::uint32_t slots_a_thread() const {
    return tile.width * (staged_rows != 0 ? staged_rows : tile.rows * tile.rounds);
  }
};

/// The group memory that a tile takes.
std::size_t shared_bytes(const Packing& packing, const PackTuning& tuning);
PackTuning tune_pack(const Packing& packing);

/// Gives two words: the counts of the items that are marked, and of the others.
AnySlice pack(const Packing& packing, PackTuning tuning);

}  // namespace weft::algorithms
