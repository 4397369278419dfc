#include "algorithms/sort/network.hpp"

namespace weft::sorting {
namespace {

std::vector<Value> in_order(Value a, Value b) {
  if (a.type() == Type::u32) return {trace::compute(Op::min, a, b), trace::compute(Op::max, a, b)};
  // No GPU has these for 64 bits, and this way the two share their comparison.
  const Val<bool> swaps = is_less(b, a);
  return {algorithms::select(swaps, b, a), algorithms::select(swaps, a, b)};
}

std::vector<Value> every_other(const std::vector<Value>& items, std::size_t first) {
  std::vector<Value> taken;
  for (std::size_t i = first; i < items.size(); i += 2) taken.push_back(items[i]);
  return taken;
}

}  // namespace

std::vector<Value> merge_by_network(const std::vector<Value>& a, const std::vector<Value>& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  if (a.size() == 1 && b.size() == 1) return in_order(a[0], b[0]);
  const std::vector<Value> even = merge_by_network(every_other(a, 0), every_other(b, 0));
  const std::vector<Value> odd = merge_by_network(every_other(a, 1), every_other(b, 1));
  std::vector<Value> merged{even[0]};
  for (std::size_t i = 0; i < odd.size(); ++i) {
    for (const Value item : i + 1 < even.size() ? in_order(odd[i], even[i + 1]) : std::vector{odd[i]})
      merged.push_back(item);
  }
  if (merged.size() < a.size() + b.size()) merged.push_back(even.back());
  return merged;
}

std::vector<Value> sort_by_network(const std::vector<Value>& items) {
  if (items.size() < 2) return items;
  return merge_by_network(sort_by_network(every_other(items, 0)), sort_by_network(every_other(items, 1)));
}

}  // namespace weft::sorting
