// The uniformity analysis of the WGSL specification.
#pragma once

#include "wgsl/tree.hpp"

namespace weft::wgsl {

/// Requires barriers to be in flow that is uniform across the workgroup, and subgroup functions across the subgroup.
/// Sets `decides_barrier` on the conditions that this relies on. The module has been checked. Throws CompileError.
void check_uniformity(Module& module);

}  // namespace weft::wgsl
