#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "peers/cuda/cub.cuh"

namespace weft::bench {
namespace {

Forms sum(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(memory, bytes, job.array<const std::uint32_t>(0), job.array<std::uint64_t>(1),
                                  items(job), stream());
  })};
}

template <class T>
Forms scan(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(memory, bytes, job.array<T>(0), job.array<T>(1), items(job), stream());
  })};
}

const Peers peers{{"sum_u32", sum}, {"scan_u32", scan<std::uint32_t>}, {"scan_f32", scan<float>}};

}  // namespace
}  // namespace weft::bench
