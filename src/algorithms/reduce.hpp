// The reduction of any fold, in one pass or two.
#pragma once

#include "algorithms/fold.hpp"
#include "algorithms/tuning.hpp"

namespace weft::algorithms {

/// Runs the fold's `finish` on its total.
void reduce(const FoldPlan& plan, const ReduceTuning& tuning);

/// The total of each tile that has any items.
AnySlice tile_totals(const FoldPlan& plan, const TileShape& shape);

/// Declares the next parameter, for the totals of the tiles of `fold`, and gives the same fold over those.
Fold over_totals(const Fold& fold, const TileShape& shape);

/// The arguments of a plan, and one more.
std::vector<Argument> arguments_with(const FoldPlan& plan, const AnySlice& last);

/// The public sum and reduction, with a tuning chosen. Each element is converted to `type`.
AnySlice reduce(std::string_view name, const Source& input, Type type, const AnyScalar& initial, const AnyOperator& op,
                const ReduceTuning& tuning);

}  // namespace weft::algorithms
