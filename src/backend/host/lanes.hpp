// A subgroup runs as one vector, with a thread in each lane. This finds which values need a whole vector, and where
// control flow needs a mask of the lanes that are active.
#pragma once

#include <vector>

#include "backend/host/lifetimes.hpp"
#include "backend/host/shape.hpp"

namespace weft::host {

/// How lanes may part at a node.
struct Parting {
  /// An if_ whose lanes may disagree, a jump that other lanes may not take, or a store whose variable other lanes
  /// will load.
  bool masked = false;
  bool loses_lanes = false;  ///< An if_ or a loop that some lanes may leave by a jump to further out.
  bool breaks = false;       ///< A loop at whose end some lanes may wait.
  bool continues = false;    ///< A loop at whose step some lanes may wait.
};

/// Both are indexed by node. A variable's shape covers all that is loaded from it.
struct Lanes {
  std::vector<Shape> shapes;
  std::vector<Parting> partings;
};

/// `lanes` is a power of two.
Lanes analyze_lanes(const ir::Module& module, const Lifetimes& lifetimes, std::uint32_t lanes);

}  // namespace weft::host
