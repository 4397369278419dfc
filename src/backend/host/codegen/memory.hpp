// Translates reads and writes. An access is one scalar if its lanes share an address, one vector if their
// addresses are close and evenly spaced, and otherwise goes lane by lane.
#pragma once

#include "backend/host/bundles.hpp"
#include "backend/host/codegen/subgroup.hpp"

namespace weft::host {

void emit_bundle(Subgroup& s, const Bundle& bundle);

}  // namespace weft::host
