// Peers of the rows in rows/selection.cpp and rows/segments.cpp.
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_copy.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>

#include "peers/cuda/cub.cuh"
#include "peers/triple.hpp"

namespace weft::bench {
namespace {

using std::uint32_t;

template <class T>
Forms mask(const Job& job) {
  return {{"CUB", [=] {
             check(cub::DeviceTransform::Transform(job.array<T>(0), job.array<bool>(1), items(job), IsOdd(), stream()));
           }}};
}

template <class T>
Forms compact(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceSelect::If(memory, bytes, job.array<T>(0), job.array<T>(1), job.array<uint32_t>(2), items(job),
                                 IsOdd(), stream());
  })};
}

template <class T>
Forms compact_by_mask(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(memory, bytes, job.array<T>(0), job.array<bool>(3), job.array<T>(1),
                                      job.array<uint32_t>(2), items(job), stream());
  })};
}

template <class T>
Forms partition(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DevicePartition::If(memory, bytes, job.array<T>(0), job.array<T>(1), job.array<uint32_t>(2), items(job),
                                    IsOdd(), stream());
  })};
}

template <class T>
Forms unique(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceSelect::Unique(memory, bytes, job.array<T>(0), job.array<T>(1), job.array<uint32_t>(2),
                                     items(job), stream());
  })};
}

template <class T>
Forms encode(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(memory, bytes, job.array<T>(0), job.array<T>(1), job.array<uint32_t>(3),
                                              job.array<uint32_t>(2), items(job), stream());
  })};
}

template <class T>
struct Repeated {
  __host__ __device__ auto operator()(const T& value) const { return thrust::constant_iterator<T>(value); }
};
template <class T>
struct Advanced {
  __host__ __device__ T* operator()(uint32_t offset) const { return start + offset; }
  T* start;
};

/// As CUB's documentation of DeviceCopy does it.
template <class T>
Forms decode(const Job& job) {
  const auto runs = job.number<uint32_t>("runs");
  auto* lengths = job.array<uint32_t>(1);
  const auto held = scratch(runs * sizeof(uint32_t));
  auto* starts = static_cast<uint32_t*>(held.get());
  const Form find_starts = cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, lengths, starts, runs, stream());
  });
  const Form repeat = cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceCopy::Batched(memory, bytes, thrust::make_transform_iterator(job.array<T>(0), Repeated<T>()),
                                    thrust::make_transform_iterator(starts, Advanced<T>{job.array<T>(2)}), lengths,
                                    runs, stream());
  });
  return {{"CUB", [held, find_starts, repeat] {
             find_starts.call();
             repeat.call();
           }}};
}

template <class T>
Forms reduce_by_key(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    // CUB has its own tunings for an operator that it knows.
    const std::conditional_t<std::is_integral_v<T>, cuda::std::plus<>, Add> add;
    return cub::DeviceReduce::ReduceByKey(memory, bytes, job.array<uint32_t>(0), job.array<uint32_t>(1),
                                          job.array<T>(3), job.array<T>(4), job.array<uint32_t>(2), add, items(job),
                                          stream());
  })};
}

template <class T>
Forms scan_by_key(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSumByKey(memory, bytes, job.array<uint32_t>(0), job.array<T>(1), job.array<T>(2),
                                              items(job), cuda::std::equal_to<>(), stream());
  })};
}

template <class T>
Forms segmented_reduce(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    auto* offsets = job.array<uint32_t>(1);
    return cub::DeviceSegmentedReduce::Reduce(memory, bytes, job.array<T>(0), job.array<T>(2),
                                              job.number<int>("segments"), offsets, offsets + 1, Add(), T{}, stream());
  })};
}

template <class T>
Peers peers_for(const std::string& type) {
  return {{"mask_" + type, mask<T>},
          {"compact_" + type, compact<T>},
          {"compact_by_mask_" + type, compact_by_mask<T>},
          {"partition_" + type, partition<T>},
          {"unique_" + type, unique<T>},
          {"rle_" + type, encode<T>},
          {"run_length_decode_" + type, decode<T>},
          {"reduce_by_key_" + type, reduce_by_key<T>},
          {"scan_by_key_" + type, scan_by_key<T>},
          {"segmented_reduce_" + type, segmented_reduce<T>}};
}

const Peers peers[]{peers_for<std::uint8_t>("u8"), peers_for<uint32_t>("u32"), peers_for<std::uint64_t>("u64"),
                    peers_for<Triple>("struct24")};

}  // namespace
}  // namespace weft::bench
