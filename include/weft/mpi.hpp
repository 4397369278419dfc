// Algorithms over data that is spread across the ranks of an MPI job. docs/distributed.md is the manual.
// Link weft::mpi.
#pragma once

#include "weft/mpi/algorithms.hpp"
#include "weft/mpi/communicator.hpp"
#include "weft/mpi/filters.hpp"
#include "weft/mpi/sort.hpp"
