// A bucket is the keys that agree in their top bits. A sample tells whether the hybrid's buckets would be short enough.
#pragma once

#include "algorithms/sort/columns.hpp"

namespace weft::sorting {

/// Whether no bucket of `bits >> shift` seems to hold over `longest` keys. A wrong answer costs only time.
/// All threads of the group call it together, and there is at least one key.
Val<bool> buckets_seem_to_fit(Place keys, BitsOf bits_of, const Count& shift, const Count& longest);

}  // namespace weft::sorting
