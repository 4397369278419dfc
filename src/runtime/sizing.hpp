// A launch whose size is on the device is preceded by a one-thread kernel that works out its grid.
#pragma once

#include "runtime/launch_plan.hpp"

namespace weft::runtime {

/// Queues that kernel, and gives the words that it writes; see ir::SizeWord.
AnySlice queue_sizing(const LaunchPlan& plan, const ir::Layout& layout);

}  // namespace weft::runtime
