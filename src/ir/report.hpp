// How a launch tells the host of faults and prints: through u32 words of host memory.
//
// A message's values are their scalars in order, one word each, or two for 64 bits. The first fault claims the
// header. Prints append to a log that starts at Layout::fault_words, each as its message's number and its values.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "ir/ir.hpp"

namespace weft::ir {

/// The host zeroes the words before `fault_values` ahead of the launch.
enum ReportWord : std::uint8_t {
  fault_claim,  ///< 1 + the number of the message.
  log_cursor,
  log_dropped,
  fault_thread,  ///< The item, or the thread's global id.
  fault_values
};

/// A print is kept if it starts within this many words.
constexpr std::uint32_t log_capacity = 1U << 18;

inline std::size_t report_words(const Layout& layout) {
  return layout.prints ? (2 * layout.fault_words) + log_capacity : layout.fault_words;
}

/// Fills in a message, and drops the words that it used from the front of `words`.
std::string format_message(const Message& message, std::span<const std::uint32_t>& words);
/// Says what is wrong with a message's format; empty if nothing is.
std::string format_error(const Message& message);

}  // namespace weft::ir
