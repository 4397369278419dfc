// Where in the program each value and variable is still needed.
#pragma once

#include <vector>

#include "ir/ir.hpp"

namespace weft::host {

/// Positions count the nodes, and the ends of blocks, in program order.
struct Lifetimes {
  std::vector<std::uint32_t> start;  ///< By node.
  /// By node: its last use, or a variable's last load. A use in a loop that the node is outside lasts to the loop's
  /// end.
  std::vector<std::uint32_t> end;
  std::vector<std::uint32_t> block_end;
};

Lifetimes find_lifetimes(const ir::Module& module);

}  // namespace weft::host
