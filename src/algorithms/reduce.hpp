#pragma once

#include "algorithms/tuning.hpp"

namespace weft::algorithms {

/// One total for each of `groups` groups, in the type `accumulator`. Tile i goes to group i % groups.
AnySlice partial_sums(const AnySlice& input, Type accumulator, const TileShape& shape, std::uint32_t groups);

AnySlice sum(const AnySlice& input, Type accumulator, const ReduceTuning& tuning);

}  // namespace weft::algorithms
