// Translates the subgroup operations.
#pragma once

#include "backend/host/codegen/subgroup.hpp"

namespace weft::host {

Ref emit_subgroup_operation(Subgroup& s, const ir::Node& node);

}  // namespace weft::host
