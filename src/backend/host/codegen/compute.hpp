// Translates compute nodes, with what can be gained by looking at the nodes that they use.
#pragma once

#include "backend/host/codegen/subgroup.hpp"

namespace weft::host {

Ref emit_compute(Subgroup& s, ir::Id id);

/// Whether a condition that holds in one lane is sure to hold in all before it, as `index < length` mostly is.
bool holds_up_to_a_lane(const Subgroup& s, ir::Id condition);
/// Whether a condition holds in every lane, active or not.
Ref holds_in_all_lanes(Subgroup& s, ir::Id condition);

/// The values of `fields` side by side, lane after lane, if that takes no shuffling; else null. So it is when each
/// comes by the same steps from its field of structs that were read whole, as when all of a pixel's channels are
/// scaled.
Ref compute_interleaved(Subgroup& s, const std::vector<ir::Id>& fields);

}  // namespace weft::host
