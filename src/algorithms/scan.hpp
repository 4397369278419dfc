// The scan of any fold.
#pragma once

#include "algorithms/fold.hpp"
#include "algorithms/tuning.hpp"

namespace weft::algorithms {

/// Runs the fold's `write` on each prefix, and its `finish`, if it has one, on the total. `in_place` says that `write`
/// changes what `read` gives at that same index; it costs a pass. Gives the states of the look-back, if any.
AnySlice scan(Collective kind, const FoldPlan& plan, const ScanTuning& tuning, bool in_place = false);

std::string_view scan_name(Collective kind);
/// The output's type, but that built-in operators take 16-bit floats in f32, which is rounded once.
/// Throws InvalidArgument if the input cannot be accumulated in it.
Type scan_accumulator(Collective kind, Type input, Type output, const AnyOperator& op);

struct Scanned {
  AnySlice total;
  AnySlice states;
};

/// The public scan, with a tuning chosen.
Scanned scan(Collective kind, const Source& input, const AnySlice& output, const ScanTuning& tuning,
             const AnyScalar& initial = {}, const AnyOperator& op = Op::add);

}  // namespace weft::algorithms
