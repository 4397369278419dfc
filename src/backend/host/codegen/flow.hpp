// Translates a kernel's blocks for one subgroup. Where its lanes agree, control flow is plain branches; where they may
// not, both ways run in turn under a mask.
#pragma once

#include "backend/host/codegen/subgroup.hpp"

namespace weft::host {

/// Emits the kernel from the current label, and goes on where the subgroup has finished. At a barrier that cuts the
/// group it calls `suspend`, which must leave the emitter where the subgroup resumes.
void emit_kernel(Subgroup& s, FunctionRef<void()> suspend);

}  // namespace weft::host
