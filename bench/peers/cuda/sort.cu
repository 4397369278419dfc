#include <cub/device/device_radix_sort.cuh>

#include "peers/cuda/cub.cuh"

namespace weft::bench {
namespace {

using std::uint32_t, std::uint64_t;

template <class Key>
Forms sort_keys(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(memory, bytes, job.array<const Key>(0), job.array<Key>(1), items(job), 0,
                                          8 * sizeof(Key), stream());
  })};
}

template <class Key>
Forms sort_pairs(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(memory, bytes, job.array<const Key>(0), job.array<Key>(2),
                                           job.array<const uint32_t>(1), job.array<uint32_t>(3), items(job), 0,
                                           8 * sizeof(Key), stream());
  })};
}

Forms top_k(const Job& job) {
  return {cub_form([=, all = scratch(job.size * sizeof(float))](void* memory, std::size_t& bytes) {
    auto* sorted = static_cast<float*>(all.get());
    check(cub::DeviceRadixSort::SortKeysDescending(memory, bytes, job.array<const float>(0), sorted, items(job), 0, 32,
                                                   stream()));
    if (memory == nullptr) return cudaSuccess;
    return cudaMemcpyAsync(job.array<float>(1), sorted, job.number<std::size_t>("k") * sizeof(float),
                           cudaMemcpyDeviceToDevice, stream());
  })};
}

const Peers peers{{"sort_u32", sort_keys<uint32_t>},
                  {"sort_u64", sort_keys<uint64_t>},
                  {"top_k_f32", top_k},
                  {"sort_f32_normal", sort_keys<float>},
                  {"sort_pairs_u32", sort_pairs<uint32_t>},
                  {"sort_pairs_u64", sort_pairs<uint64_t>}};

}  // namespace
}  // namespace weft::bench
