// The one clock for Weft and its peers.
#pragma once

#include <cstdint>

#include "weft/function_ref.hpp"

namespace weft::bench {

enum class Timing : std::uint8_t {
  back_to_back,  ///< Many calls, then one wait.
  wait_each,     ///< A wait after every call.
  host_only,     ///< The calls alone; the waits between short bursts of them are left out.
  cold           ///< One call and its wait, after the device has been idle.
};

struct Timed {
  Timing timing;
  FunctionRef<void()> call;
  FunctionRef<void()> wait;
};

/// Microseconds a call: the median of several samples, after a warm-up. `haste` divides the length of each.
double median_time(const Timed& work, double haste = 1);
/// Microseconds a call, from a few calls: enough to choose among a peer's forms.
double rough_time(const Timed& work);

}  // namespace weft::bench
