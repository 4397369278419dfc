// The parallel STL's stable sort and merge. A sort's arrays are its keys and values, and then the same sorted.
#include <algorithm>
#include <cstdint>
#include <execution>

#include "peers/peer.hpp"

namespace weft::bench {
namespace {

template <class Key>
Forms sort_pairs(const Job& job) {
  struct Pair {
    Key key;
    std::uint32_t value;
  };
  const auto pairs = std::make_shared<std::vector<Pair>>(job.size);
  const auto* keys = job.array<Key>(0);
  const auto* values = job.array<std::uint32_t>(1);
  auto* sorted = job.array<Key>(2);
  auto* moved = job.array<std::uint32_t>(3);
  return {{"std::stable_sort, par_unseq", [=] {
             constexpr auto& policy = std::execution::par_unseq;
             const auto [first, last] = std::pair(pairs->begin(), pairs->end());
             std::transform(policy, keys, keys + job.size, values, first,
                            [](Key k, std::uint32_t v) { return Pair{k, v}; });
             std::stable_sort(policy, first, last, [](const Pair& a, const Pair& b) { return a.key < b.key; });
             std::transform(policy, first, last, sorted, [](const Pair& pair) { return pair.key; });
             std::transform(policy, first, last, moved, [](const Pair& pair) { return pair.value; });
           }}};
}

Forms merge(const Job& job) {
  return {{"std::merge, par_unseq", [=] {
             const auto* first = job.array<std::uint32_t>(0);
             const auto* second = job.array<std::uint32_t>(1);
             std::merge(std::execution::par_unseq, first, first + (job.size / 2), second,
                        second + (job.size - (job.size / 2)), job.array<std::uint32_t>(2));
           }}};
}

const Peers peers{
    {"merge_u32", merge}, {"sort_pairs_u32", sort_pairs<std::uint32_t>}, {"sort_pairs_u64", sort_pairs<std::uint64_t>}};

}  // namespace
}  // namespace weft::bench
