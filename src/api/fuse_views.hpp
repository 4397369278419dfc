#pragma once

#include "weft/any_kernel.hpp"

namespace weft {

/// Launches a copy of an item kernel that computes the elements of its views itself.
void launch_with_views(const runtime::KernelSource& kernel, const Grid& grid, std::span<const Argument> arguments);

}  // namespace weft
