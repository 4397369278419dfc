// Copies traced code into the kernel that is being traced.
#pragma once

#include "trace/tracer.hpp"

namespace weft::trace {

/// `input(node)` gives what stands for a parameter or spec node of `module`. Gives what stands for `result`, if that
/// is not 0.
ir::Id splice(const ir::Module& module, FunctionRef<ir::Id(const ir::Node&)> input, ir::Id result = 0);

}  // namespace weft::trace
