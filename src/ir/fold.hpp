#pragma once

#include "ir/builder.hpp"

namespace weft::ir {

/// Gives a simpler node with the same value, or 0. It may also put the node's operands in their canonical order.
/// Integer sums come out as `rest + constant`, which is what lets passes see that two accesses are neighbours.
Id fold(Builder& builder, Node& node);

}  // namespace weft::ir
