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
  std::uint32_t
      first_shift;  ///< Of the first pass's. Each pass leaves the keys sorted by the bits from here up to its own.
};
WEFT_STRUCT(Step, action, shift, first_shift);

struct PlanRequest {
  std::uint32_t digit_bits = 0;
  std::uint32_t digits = 0;  ///< The most to sort by. If keys differ in more, these are the top ones.
  bool in_place = false;     ///< So that keys which are all equal need not move.
};

/// The most words that `make_plan` takes for its findings.
constexpr std::uint32_t survey_groups = 1024;

/// Writes a step for each pass, and one more, which is a split if lower bits are left unsorted.
/// If the word `wanted` is 0, it plans as if all keys were equal, and does not read them.
void make_plan(const Order& order, const AnySlice& keys, const PlanRequest& request, const Argument& wanted,
               const Slice<std::uint64_t>& findings, const Slice<Step>& steps);

}  // namespace weft::sorting
