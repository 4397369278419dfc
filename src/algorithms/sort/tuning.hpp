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
  serial              ///< A group is one thread, which walks its keys in order.
};

struct Tuning {
  std::uint32_t threads = 0;  ///< At least `radix()`, unless the ranking is serial.
  std::uint32_t rows = 0;     ///< Keys that a thread holds.
  std::uint32_t digit_bits = 0;
  Ranking ranking = Ranking::ballots;
  std::uint32_t counter_copies = 1;  ///< Threads spread over these when they count, so that fewer collide.
  std::uint32_t max_spans = 0;       ///< A span is the run of tiles that one group takes.
  std::uint32_t small_threads = 0;   ///< The shape of a sort in one launch.
  std::uint32_t small_rows = 0;
  std::size_t hybrid_from = 0;  ///< The capacity from which it pays to sort by the top digits alone.
  bool count_first = false;

  std::uint32_t radix() const { return 1U << digit_bits; }
  std::uint32_t tile() const { return threads * rows; }
  std::uint32_t small_size() const { return small_threads * small_rows; }
  std::uint32_t spans_in(std::size_t size) const;
  /// Stands for all that kernels compile in.
  std::uint64_t key() const;
};

/// Whether elements of this type pass through group memory. Wider ones fill memory transactions by themselves.
inline bool is_staged(Type type) { return type != Type::none && type.size() <= 8; }

/// The words of group memory that each of a tile's items passes through.
std::uint32_t staged_words(Type element, Type value);

/// `value` is Type::none if there is no payload. `whole_keys` says that elements with equal keys are identical.
Tuning tune(const DeviceInfo& device, Type element, Type value, Type bits, bool whole_keys);

}  // namespace weft::sorting
