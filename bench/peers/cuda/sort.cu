#include <cub/device/device_merge.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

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

Forms merge(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    const auto half = static_cast<int>(job.size / 2);
    return cub::DeviceMerge::MergeKeys(memory, bytes, job.array<const uint32_t>(0), half, job.array<const uint32_t>(1),
                                       static_cast<int>(job.size) - half, job.array<uint32_t>(2), cuda::std::less<>(),
                                       stream());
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

struct OneIn16 {
  __device__ bool operator()(uint32_t item) const { return item % 16 == 0; }
};

/// CUB takes its counts from the host, so this one is read back. The device writes both results to pinned memory.
Forms counted_chain(const Job& job) {
  struct Results {
    uint64_t total;
    uint32_t count;
  };
  Results* results = nullptr;
  check(cudaMallocHost(&results, sizeof(Results)));
  const std::shared_ptr<void> pinned(results, cudaFreeHost);
  return {cub_form([=, owner = pinned, spare = scratch(job.size * sizeof(uint32_t))](void* memory, std::size_t& bytes) {
    auto* kept = static_cast<uint32_t*>(spare.get());
    auto* sorted = job.array<uint32_t>(1);
    std::size_t needed[] = {bytes, bytes, bytes};
    check(cub::DeviceSelect::If(memory, needed[0], job.array<const uint32_t>(0), kept, &results->count, items(job),
                                OneIn16(), stream()));
    check(cudaStreamSynchronize(stream()));
    const uint32_t count = memory == nullptr ? items(job) : results->count;
    check(cub::DeviceRadixSort::SortKeys(memory, needed[1], kept, sorted, count, 0, 32, stream()));
    check(cub::DeviceReduce::Sum(memory, needed[2], sorted, &results->total, count, stream()));
    check(cudaStreamSynchronize(stream()));
    bytes = std::max({needed[0], needed[1], needed[2]});
    *job.array<uint64_t>(2) = results->total;
    return cudaSuccess;
  })};
}

const Peers peers{{"counted_chain", counted_chain},
                  {"sort_u32", sort_keys<uint32_t>},
                  {"sort_u64", sort_keys<uint64_t>},
                  {"top_k_f32", top_k},
                  {"merge_u32", merge},
                  {"sort_f32_normal", sort_keys<float>},
                  {"sort_pairs_u32", sort_pairs<uint32_t>},
                  {"sort_pairs_u64", sort_pairs<uint64_t>}};

}  // namespace
}  // namespace weft::bench
