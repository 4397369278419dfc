// The function that runs a kernel: loops over groups, over their barriers and over their subgroups.
#pragma once

#include "backend/host/llvm.hpp"
#include "backend/host/plan.hpp"

namespace weft::host {

/// Adds an Entry, as call.hpp describes it, to `target`.
void emit_entry(LLVMModuleRef target, const ir::Module& module, const Plan& plan);

}  // namespace weft::host
