// Peers of the rows in rows/chains.cpp. CUB takes its counts from the host, so each chain waits once.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>

#include "peers/cuda/cub.cuh"

namespace weft::bench {
namespace {

using std::uint32_t, std::uint64_t;

/// `size` elements on the device, for a form's call to capture.
template <class T>
std::shared_ptr<T> array_of(std::size_t size) {
  return std::static_pointer_cast<T>(scratch(size * sizeof(T)));
}

/// The device's count goes to `copy` too, which the host then reads.
uint32_t read_count(const uint32_t* count, uint32_t* copy) {
  check(cudaMemcpyAsync(copy, count, sizeof(uint32_t), cudaMemcpyDeviceToHost, stream()));
  check(cudaStreamSynchronize(stream()));
  return *copy;
}

struct DepthOrZero {
  __device__ float operator()(float3 p) const {
    const auto clip = [&](int axis) { return m[0][axis] * p.x + m[1][axis] * p.y + m[2][axis] * p.z + m[3][axis]; };
    return clip(3) > nearest && fmaxf(fabsf(clip(0)), fabsf(clip(1))) < clip(3) ? clip(3) : 0.f;
  }
  float m[4][4];
  float nearest;
};
struct HasDepth {
  __device__ bool operator()(thrust::tuple<float, uint32_t> splat) const { return thrust::get<0>(splat) > 0.f; }
};

Forms splat_chain(const Job& job) {
  const auto depths = array_of<float>(2 * job.size);
  const auto kept = array_of<uint32_t>(job.size);
  const auto copy = pinned<uint32_t>();
  return {cub_form([=](void* memory, std::size_t& bytes) {
    const auto all = thrust::make_zip_iterator(
        thrust::make_transform_iterator(job.array<const float3>(0), *job.array<DepthOrZero>(1)),
        thrust::counting_iterator<uint32_t>(0));
    std::size_t needed[] = {bytes, bytes};
    check(cub::DeviceSelect::If(memory, needed[0], all, thrust::make_zip_iterator(depths.get(), kept.get()),
                                job.array<uint32_t>(3), items(job), HasDepth(), stream()));
    const uint32_t count = memory == nullptr ? items(job) : read_count(job.array<uint32_t>(3), copy.get());
    check(cub::DeviceRadixSort::SortPairsDescending(memory, needed[1], depths.get(), depths.get() + job.size,
                                                    kept.get(), job.array<uint32_t>(2), count, 0, 32, stream()));
    bytes = std::max(needed[0], needed[1]);
    return cudaSuccess;
  })};
}

struct Box {
  float3 low, high;
};
constexpr Box empty{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

struct IsFinite {
  __device__ bool operator()(float3 p) const { return isfinite(p.x) && isfinite(p.y) && isfinite(p.z); }
};
struct AsBox {
  __device__ Box operator()(float3 p) const { return IsFinite()(p) ? Box{p, p} : none; }
  Box none = empty;
};
struct Merge {
  __device__ Box operator()(const Box& a, const Box& b) const {
    return {{fminf(a.low.x, b.low.x), fminf(a.low.y, b.low.y), fminf(a.low.z, b.low.z)},
            {fmaxf(a.high.x, b.high.x), fmaxf(a.high.y, b.high.y), fmaxf(a.high.z, b.high.z)}};
  }
};
struct KeyOf {
  __host__ __device__ uint3 voxel(float3 p) const {
    return {uint32_t((p.x - low.x) * scale), uint32_t((p.y - low.y) * scale), uint32_t((p.z - low.z) * scale)};
  }
  __host__ __device__ uint64_t operator()(float3 p) const {
    const uint3 v = voxel(p);
    return (((uint64_t{v.z} << y_bits) | v.y) << x_bits) | v.x;
  }
  float3 low;
  float scale;
  int x_bits = 0, y_bits = 0;
};
struct WithCount {
  __device__ float4 operator()(float3 p) const { return {p.x, p.y, p.z, 1}; }
};
struct AddTotals {
  __device__ float4 operator()(float4 a, float4 b) const { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
};
struct Divide {
  __device__ float3 operator()(float4 total) const { return {total.x / total.w, total.y / total.w, total.z / total.w}; }
};

/// The bounds come back with the count, so that the sort is told how few bits the keys have.
Forms voxel_chain(const Job& job) {
  struct Summary {
    Box bounds;
    uint32_t count;
  };
  const auto summary = pinned<Summary>();
  const auto points = array_of<float3>(2 * job.size);
  const auto keys = array_of<uint64_t>(2 * job.size);
  return {cub_form([=](void* memory, std::size_t& bytes) {
    const auto* cloud = job.array<const float3>(0);
    std::size_t needed[] = {bytes, bytes, bytes, bytes};
    check(cub::DeviceSelect::If(memory, needed[0], cloud, points.get(), &summary->count, items(job), IsFinite(),
                                stream()));
    check(cub::DeviceReduce::TransformReduce(memory, needed[1], cloud, &summary->bounds, items(job), Merge(), AsBox(),
                                             empty, stream()));

    uint32_t count = items(job);
    int key_bits = 64;
    if (memory != nullptr) {
      check(cudaStreamSynchronize(stream()));
      count = summary->count;
      const auto bits_of = [](uint64_t x) { return 64 - __builtin_clzll(x | 1); };
      KeyOf key_of{summary->bounds.low, job.number<float>("voxels_a_metre")};
      key_of.x_bits = bits_of(key_of.voxel(summary->bounds.high).x);
      key_of.y_bits = bits_of(key_of.voxel(summary->bounds.high).y);
      key_bits = bits_of(key_of(summary->bounds.high));
      check(cub::DeviceTransform::Transform(points.get(), keys.get(), count, key_of, stream()));
    }
    cub::DoubleBuffer sorted_keys(keys.get(), keys.get() + job.size);
    cub::DoubleBuffer sorted(points.get(), points.get() + job.size);
    check(cub::DeviceRadixSort::SortPairs(memory, needed[2], sorted_keys, sorted, count, 0, key_bits, stream()));
    check(cub::DeviceReduce::ReduceByKey(memory, needed[3], sorted_keys.Current(), thrust::make_discard_iterator(),
                                         thrust::make_transform_iterator(sorted.Current(), WithCount()),
                                         thrust::make_transform_output_iterator(job.array<float3>(1), Divide()),
                                         job.array<uint32_t>(2), AddTotals(), count, stream()));
    bytes = std::max({needed[0], needed[1], needed[2], needed[3]});
    return cudaSuccess;
  })};
}

const Peers peers{{"splat_chain", splat_chain}, {"voxel_chain", voxel_chain}};

}  // namespace
}  // namespace weft::bench
