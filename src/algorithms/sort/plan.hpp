// The host queues as many passes as any keys could need. The device looks at the keys, and tells each pass what to do.
#pragma once

#include "algorithms/sort/columns.hpp"
#include "weft/kernel.hpp"

namespace weft::sorting {

enum class Action : std::uint8_t {
  skip,
  copy,  ///< Passes alternate between two places, and this one makes them end in the right one.
  split
};

struct alignas(16) Step {
  Action action;
  std::uint32_t shift;  ///< Of this pass's digit in the ordered bits.
  /// Each pass leaves the keys sorted by the bits from here up to the end of its own digit.
  std::uint32_t first_shift;
};
WEFT_STRUCT(Step, action, shift, first_shift);

/// The most words that `make_plan` takes for its findings.
constexpr std::uint32_t survey_groups = 1024;

struct Plan {
  /// The two ways to sort. The plan switches one on. A hybrid that fails switches the plain sort on after all.
  enum Way : std::uint8_t { hybrid, plain, ways };

  /// A switch is this or 0. As a count, it then stands for all of a slice or none.
  static constexpr std::uint32_t on = ~0U;

  Slice<Step> all_steps;  ///< Of the plain sort, over every digit.
  Slice<Step> top_steps;  ///< Of the hybrid; empty if there is none.
  Slice<std::uint32_t> switches;
  Slice<std::uint64_t> findings;
  Slice<std::uint32_t> totals;  ///< Of all the passes. The survey clears them, which saves a launch.

  Slice<std::uint32_t> switch_of(Way way) const { return switches.slice(way, 1); }
};

struct PlanRequest {
  std::uint32_t digit_bits = 0;
  bool in_place = false;  ///< So that keys which are all equal need not move.
  std::uint32_t fewest_top_digits = 0;
  std::uint32_t longest_piece = 0;
};

void make_plan(const Order& order, const AnySlice& keys, const PlanRequest& request, const Plan& plan);

}  // namespace weft::sorting
