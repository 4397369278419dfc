// Reductions and scans.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "peers/cuda/cub.cuh"
#include "peers/triple.hpp"

namespace weft::bench {
namespace {

using std::uint32_t, std::uint64_t, std::uint8_t;

template <class T>
Forms sum(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(memory, bytes, job.array<const T>(0), job.array<uint64_t>(1), items(job), stream());
  })};
}

/// It does not keep the order of its operands, as Weft's does.
template <class T>
Forms reduce(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceReduce::Reduce(memory, bytes, job.array<const T>(0), job.array<T>(1), items(job), Add(), T{},
                                     stream());
  })};
}

template <class T>
Forms minimum(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceReduce::Min(memory, bytes, job.array<const T>(0), job.array<T>(1), items(job), stream());
  })};
}

template <class T>
Forms argmin(const Job& job) {
  return {cub_form([=, value = scratch(sizeof(T))](void* memory, std::size_t& bytes) {
    return cub::DeviceReduce::ArgMin(memory, bytes, job.array<const T>(0), static_cast<T*>(value.get()),
                                     job.array<uint32_t>(1), items(job), stream());
  })};
}

template <class T, class Result, class Combine, class Transform>
Forms transform_reduce(const Job& job, Result initial = {}) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(memory, bytes, job.array<const T>(0), job.array<Result>(1), items(job),
                                              Combine(), Transform(), initial, stream());
  })};
}

struct Range {
  uint32_t low, high;
};
struct Widen {
  __device__ Range operator()(uint32_t x) const { return {x, x}; }
  __device__ Range operator()(Range a, Range b) const { return {min(a.low, b.low), max(a.high, b.high)}; }
};
Forms minmax(const Job& job) { return transform_reduce<uint32_t, Range, Widen, Widen>(job, {~0U, 0}); }

template <class T>
Forms count_if(const Job& job) {
  return transform_reduce<T, uint32_t, cuda::std::plus<uint32_t>, IsOdd>(job);
}

struct HalfIfOdd {
  __device__ uint64_t operator()(uint32_t x) const { return (x & 1) != 0 ? x >> 1 : 0; }
};
Forms sum_fused(const Job& job) { return transform_reduce<uint32_t, uint64_t, Add, HalfIfOdd>(job); }

template <class T, int Output = 1>
Forms scan(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(memory, bytes, job.array<T>(0), job.array<T>(Output), items(job), stream());
  })};
}

const Peers peers{{"sum_u8", sum<uint8_t>},
                  {"sum_u32", sum<uint32_t>},
                  {"sum_u64", sum<uint64_t>},
                  {"sum_fused_u32", sum_fused},
                  {"reduce_u8", reduce<uint8_t>},
                  {"reduce_u32", reduce<uint32_t>},
                  {"reduce_u64", reduce<uint64_t>},
                  {"reduce_struct24", reduce<Triple>},
                  {"minimum_u8", minimum<uint8_t>},
                  {"minimum_u64", minimum<uint64_t>},
                  {"minimum_f32", minimum<float>},
                  {"minmax_u32", minmax},
                  {"argmin_u8", argmin<uint8_t>},
                  {"argmin_u32", argmin<uint32_t>},
                  {"argmin_u64", argmin<uint64_t>},
                  {"count_if_u8", count_if<uint8_t>},
                  {"count_if_u32", count_if<uint32_t>},
                  {"count_if_u64", count_if<uint64_t>},
                  {"count_if_struct24", count_if<Triple>},
                  {"scan_u8", scan<uint8_t>},
                  {"scan_u32", scan<uint32_t>},
                  {"scan_u64", scan<uint64_t>},
                  {"scan_f32", scan<float>},
                  {"scan_struct24", scan<Triple>},
                  {"scan_in_place_u32", scan<uint32_t, 0>}};

}  // namespace
}  // namespace weft::bench
