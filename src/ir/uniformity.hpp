// Which threads agree on each value, and which reach each node together. It works on both forms of the IR.
#pragma once

#include <vector>

#include "ir/ir.hpp"

namespace weft::ir {

/// The widest set of threads that are known to agree.
enum class Spread : std::uint8_t { group, subgroup, thread };

struct Flow {
  Spread spread = Spread::group;
  Id cause = 0;  ///< The if_ at which the threads may part.
};

/// Both are indexed by node.
struct Uniformity {
  /// Among the threads that run the node together. For a variable, it covers all that is ever loaded from it.
  std::vector<Spread> value;
  /// Whether the threads that started the kernel all run the node together, or not at all.
  std::vector<Flow> flow;
};

Uniformity analyze_uniformity(const Module& module);

}  // namespace weft::ir
