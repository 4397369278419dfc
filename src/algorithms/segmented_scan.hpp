#pragma once

#include "algorithms/tuning.hpp"

namespace weft::algorithms {

ScanTuning tune_scan_with_restarts(const Source& input, const AnySlice& output, const AnyOperator& op);

/// Restarts come from `bits` if there are any. Otherwise the input pairs keys with values.
/// It is exclusive if there is an initial value.
void scan_with_restarts(std::string_view name, const Source& input, const AnySlice* bits, const AnySlice& output,
                        const AnyScalar& initial, const AnyOperator& combine, const ScanTuning& tuning);

}  // namespace weft::algorithms
