// One step of work on a device, which is either queued at once or captured for a graph.
#pragma once

#include <variant>

#include "runtime/programs.hpp"
#include "runtime/queue.hpp"
#include "runtime/reports.hpp"

namespace weft::runtime {

class Context;

struct Dispatch {
  const Program* program = nullptr;
  Groups groups = {};
  Location indirect = {};  ///< Where the device finds `groups` instead, if this has a block.
  std::span<const std::byte> arguments = {};
  std::span<const Region> written = {};  ///< Needed only if the device finds faults of its own.
};

struct Copy {
  Location from;
  Location to;
  std::uint64_t size = 0;
};

struct Fill {
  Location to;
  std::uint64_t size = 0;
  std::uint32_t word = 0;
};

using Command = std::variant<Dispatch, Copy, Fill>;

/// Hands a command to the back end, under the queue's lock. The ticket is 0 while the back end bakes.
void execute(Context& context, const Command& command, Ticket ticket);

/// Queues a command, or adds it to the recording that this thread is making; then it gives 0.
/// `bytes` is as for Queue::enqueue.
Ticket issue(Context& context, const Command& command, std::span<const Touch> touches, std::uint64_t bytes);

}  // namespace weft::runtime
