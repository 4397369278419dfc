#pragma once

#include "algorithms/shares.hpp"

namespace weft::algorithms {

void segmented_reduce(const Source& values, const Source& offsets, const AnySlice& totals, const AnyScalar& initial,
                      const AnyOperator& op, const ShareTuning& tuning);

}  // namespace weft::algorithms
