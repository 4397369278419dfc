// How a sort is cut up on a device. `weft-sweep-sort` finds these numbers.
#pragma once

#include "weft/any_buffer.hpp"

namespace weft::sorting {

/// How the keys of a tile that share a digit learn their order.
enum class Ranking : std::uint8_t {
  ballots,  ///< Stable by construction.
  /// By an atomic counter, which is stable where the hardware serves a subgroup's threads in order. Nothing promises
  /// that, so each tile is checked, and done again by ballots if it fails.
  atomics,
  atomics_backwards,  ///< Never stable, so that tests can force the second attempt.
  unordered,          ///< By one counter for the whole group, where any order will do.
  serial              ///< A group is one thread, which walks its keys in order.
};

/// Threads, and the keys that each of them holds.
struct GroupShape {
  std::uint32_t threads = 0;
  std::uint32_t rows = 0;

  std::uint32_t size() const { return threads * rows; }
  std::uint64_t key() const { return (std::uint64_t{threads} << 32) | rows; }
};

/// Of one pass of the radix sort.
struct PassTuning {
  GroupShape tile;  ///< It has at least `radix()` threads, unless the ranking is serial.
  std::uint32_t digit_bits = 8;
  Ranking ranking = Ranking::ballots;
  /// A tile counts its digits and then ranks them. That is twice the atomics, but holds no rank in a register.
  bool counts_first = false;
  bool guarded = false;  ///< Atomics rank the last tile too. It is then quicker, and all others slower.
  /// For floats with no values, if it counts first and is not guarded. Only zeros and NaNs can tie and yet differ, so a
  /// subgroup with -0 or a NaN ranks by ballots, and the others need not record where their keys came from.
  bool watches_ties = false;
  std::uint32_t counter_copies = 1;  ///< Threads spread over these when they count, so that fewer collide.
  std::uint32_t spans = 1024;        ///< The groups that it takes to keep the device busy counting.
  bool in_bands = false;             ///< Each tile sums the counts for itself, which saves a launch.
  std::uint32_t max_groups = 8192;   ///< Beyond this they loop, so that a launch with nothing to do is cheap.

  std::uint32_t radix() const { return 1U << digit_bits; }
  /// Stands for what all kernels of a pass compile in.
  std::uint64_t key() const;
};

/// Of the hybrid's last step.
struct PieceTuning {
  std::size_t from = SIZE_MAX;  ///< The capacity from which the hybrid is worth its launches.
  std::size_t whole_up_to = 0;  ///< The capacity up to which all the keys are sorted as one piece.
  GroupShape shape;             ///< With one thread, a piece is sorted in a core's cache.
  std::uint32_t window = 0;     ///< A group takes the buckets that start in so many keys. At most a piece.
  std::uint32_t bins = 0;       ///< For each thread.
  bool counts_first = false;
  bool narrow_entries = false;  ///< Where a key's offset and its index fit in 32 bits, those are sorted.
};

/// Of the passes over a piece on a CPU.
constexpr std::uint32_t longest_serial_digit = 13;

struct MergeTuning {
  GroupShape block;                    ///< One block is sorted in one launch.
  bool is_serial = false;              ///< One thread merges a block.
  std::size_t searching_up_to = 0;     ///< The capacity up to which runs are merged by searching,
  std::uint32_t searching_ways = 4;    ///< how many at a time,
  GroupShape searching_block = block;  ///< and the block that they start as, which is no longer than the other.
};

struct Tuning {
  MergeTuning merge;
  std::size_t radix_from = 0;  ///< The capacity from which the radix sort is faster than the merge sort.
  PassTuning pass;
  PieceTuning pieces;
};

/// Whether elements of this type pass through group memory. Wider ones fill memory transactions by themselves.
inline bool is_staged(Type type) { return type != Type::none && type.size() <= 8; }

/// The words of group memory that each of a tile's items passes through.
std::uint32_t staged_words(Type element, Type value);

/// The words that stand for an element in the merge sort.
inline std::uint32_t entry_words(Type compared) {
  return 1 + (compared.size() > 32 ? 0 : static_cast<std::uint32_t>((compared.size() + 3) / 4));
}

/// What a tuning depends on, besides the device.
struct Load {
  std::size_t capacity;
  Type element;
  Type value;  ///< Type::none if there is no payload.
  Type compared;
  bool whole_keys;  ///< Elements with equal keys are identical.
  bool is_counted = false;
  bool bare_floats = false;  ///< The elements are floats, and their own keys.

  bool is_keys_alone() const { return whole_keys && value == Type::none; }
};

Tuning tune(const DeviceInfo& device, const Load& load);

}  // namespace weft::sorting
