// Runs a launch as the least convenient GPU might, on one thread and the same way each time for one seed:
//   - groups start in a shuffled order, and so do the subgroups of a group after each barrier;
//   - one group is held just after its first atomic operation on a buffer, until all the others have finished;
//   - group memory and local arrays start as poison;
//   - races on group memory are found.
#pragma once

#include <string>

#include "backend/host/compiled.hpp"

namespace weft::host {

/// The kernel was built to be observed. Describes the first race; empty if there was none.
std::string run_in_test_mode(const CompiledKernel& kernel, const Call& call, std::uint64_t seed);

}  // namespace weft::host
