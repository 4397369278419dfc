// Algorithms over whole slices and views. One device and input give the same bits from run to run, floats included.
#pragma once

#include "weft/algorithms/histogram.hpp"
#include "weft/algorithms/indexing.hpp"
#include "weft/algorithms/path.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/algorithms/runs.hpp"
#include "weft/algorithms/scan.hpp"
#include "weft/algorithms/segments.hpp"
#include "weft/algorithms/select.hpp"
#include "weft/algorithms/sort.hpp"
#include "weft/views.hpp"
