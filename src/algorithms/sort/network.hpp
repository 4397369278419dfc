// Batcher's networks, which sort and merge the unsigned integers that one thread holds, with no branch.
#pragma once

#include "algorithms/sort/order.hpp"

namespace weft::sorting {

std::vector<Value> merge_by_network(const std::vector<Value>& a, const std::vector<Value>& b);
std::vector<Value> sort_by_network(const std::vector<Value>& items);

}  // namespace weft::sorting
