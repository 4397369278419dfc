// The scan of any fold.
#pragma once

#include "algorithms/fold.hpp"
#include "algorithms/tuning.hpp"

namespace weft::algorithms {

/// Runs the fold's `write` on each prefix, and its `finish`, if it has one, on the total. `in_place` says that `write`
/// changes what `read` gives at that same index; it costs a pass. Gives the states of the look-back, if any.
AnySlice scan(Collective kind, const FoldPlan& plan, const ScanTuning& tuning, bool in_place = false);

struct Scanned {
  AnySlice total;
  AnySlice states;
};

/// The public scan, with its types checked and a tuning chosen.
Scanned scan(Collective kind, const Source& input, const AnySlice& output, const ScanTuning& tuning,
             const AnyScalar& initial = {}, const AnyOperator& op = Op::add);

}  // namespace weft::algorithms
