// Checks of the slices that a call is given. Each throws InvalidArgument, in the algorithm's name.
#pragma once

#include "algorithms/sort/columns.hpp"

namespace weft::sorting {

/// What a call writes: all of the sorted order, or as much as its outputs hold.
enum class Part : std::uint8_t { whole, first };

// In these, `wanted` says which columns the call takes, so that one with no buffer is not mistaken for one left out.
enum class Wanted : std::uint8_t { keys, pairs, indices };

void check_sort(std::string_view algorithm, const Move& move, Wanted wanted, Part part = Part::whole);
/// Besides `check_sort`.
void check_offsets(std::string_view algorithm, const Move& move, const AnySlice& offsets);
void check_merge(std::string_view algorithm, const Move& move, const Columns& second, Wanted wanted);

}  // namespace weft::sorting
