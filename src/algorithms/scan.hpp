#pragma once

#include "algorithms/tuning.hpp"

namespace weft::algorithms {

/// The slices have been checked. Gives the states of the look-back, if there was one.
AnySlice scan(Collective kind, const AnySlice& input, const AnySlice& output, const ScanTuning& tuning);

}  // namespace weft::algorithms
