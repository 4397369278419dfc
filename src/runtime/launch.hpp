#pragma once

#include "runtime/programs.hpp"
#include "weft/any_kernel.hpp"

namespace weft::runtime {

/// Checks the launch, compiles the kernel if it must, and queues it.
void launch(const KernelSource& kernel, const Grid& grid, std::span<const Argument> arguments);

}  // namespace weft::runtime
