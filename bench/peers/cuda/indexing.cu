// Histograms, gather, scatter and binary search.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/scatter.h>

#include <cub/device/device_histogram.cuh>

#include "peers/cuda/cub.cuh"
#include "peers/triple.hpp"

namespace weft::bench {
namespace {

using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <class T, class Level>
Forms histogram(const Job& job) {
  return {cub_form([=](void* memory, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(memory, bytes, job.array<const T>(0), job.array<uint32_t>(1),
                                               job.number<int>("bins") + 1, Level{0}, job.number<Level>("upper"),
                                               static_cast<std::int64_t>(job.size), stream());
  })};
}

auto policy() { return thrust::cuda::par_nosync.on(stream()); }

template <class T>
Forms gather(const Job& job) {
  const auto* indices = job.array<const uint32_t>(1);
  return {{"Thrust",
           [=] { thrust::gather(policy(), indices, indices + job.size, job.array<const T>(0), job.array<T>(2)); }}};
}

template <class T>
Forms scatter(const Job& job) {
  const auto* values = job.array<const T>(0);
  return {{"Thrust", [=] {
             thrust::scatter(policy(), values, values + job.size, job.array<const uint32_t>(1), job.array<T>(2));
           }}};
}

template <class T>
Forms lower_bound(const Job& job) {
  const auto* sorted = job.array<const T>(0);
  const auto* values = job.array<const T>(1);
  return {{"Thrust", [=] {
             thrust::lower_bound(policy(), sorted, sorted + job.number<std::size_t>("sorted"), values,
                                 values + job.size, job.array<uint32_t>(2));
           }}};
}

const Peers peers{{"histogram_u8", histogram<uint8_t, int>},
                  {"histogram_u16", histogram<uint16_t, int>},
                  {"histogram_u32", histogram<uint32_t, uint64_t>},
                  {"histogram_u64", histogram<uint64_t, uint64_t>},
                  {"histogram_f32", histogram<float, float>},
                  {"gather_u8", gather<uint8_t>},
                  {"gather_u32", gather<uint32_t>},
                  {"gather_u64", gather<uint64_t>},
                  {"gather_struct24", gather<Triple>},
                  {"scatter_u8", scatter<uint8_t>},
                  {"scatter_u32", scatter<uint32_t>},
                  {"scatter_u64", scatter<uint64_t>},
                  {"scatter_struct24", scatter<Triple>},
                  {"lower_bound_u32", lower_bound<uint32_t>},
                  {"lower_bound_u64", lower_bound<uint64_t>}};

}  // namespace
}  // namespace weft::bench
