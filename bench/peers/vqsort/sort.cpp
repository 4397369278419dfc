// Highway's vqsort, which uses one core and sorts in place. A sort row's arrays are its keys and its result.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "peers/peer.hpp"

namespace weft::bench {
namespace {

template <class Key>
Forms sort_keys(const Job& job) {
  const auto sorter = std::make_shared<hwy::Sorter>();
  return {{"vqsort", [=] {
             std::copy_n(job.array<Key>(0), job.size, job.array<Key>(1));
             (*sorter)(job.array<Key>(1), job.size, hwy::SortAscending());
           }}};
}

const Peers peers{{"sort_u32", sort_keys<std::uint32_t>},
                  {"sort_u64", sort_keys<std::uint64_t>},
                  {"sort_f32_normal", sort_keys<float>}};

}  // namespace
}  // namespace weft::bench
