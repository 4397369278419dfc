// Where to cut each rank's sorted keys, so that the pieces make up given parts of the whole sorted sequence.
#pragma once

#include "mpi/ranks.hpp"
#include "weft/algorithms/sort.hpp"

namespace weft::mpi {

/// Collective. For each of the rising `targets`, gives how many of this rank's keys are among that many first ones of
/// all. The last target is the total. Equal keys are ordered by rank and then by index, so every cut is exact.
Numbers find_cuts(const Ranks& ranks, const AnySlice& sorted, const weft::detail::Ordering& ordering,
                  const Numbers& targets);

}  // namespace weft::mpi
