// Translates updates, lane by lane. Those of group memory are plain arithmetic, as one core runs the whole group.
#pragma once

#include "backend/host/codegen/subgroup.hpp"

namespace weft::host {

void emit_update(Subgroup& s, ir::Id id);

}  // namespace weft::host
