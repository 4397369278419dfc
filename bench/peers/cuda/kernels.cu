// The examples' algorithms, tile shapes included, as a CUDA programmer would write them.
#include <cstdint>

#include "peers/cuda_platform.hpp"

namespace weft::bench {
namespace {

using std::uint32_t;

constexpr uint32_t tile_rows = 128, tile_columns = 64, tile_depth = 16, threads_x = 8, threads_y = 16;
constexpr uint32_t thread_columns = tile_columns / threads_x, thread_rows = tile_rows / threads_y;

template <uint32_t height, uint32_t width>
__device__ void stage(const float* __restrict__ from, uint32_t rows, uint32_t columns, uint32_t top, uint32_t left,
                      float* block) {
#pragma unroll
  for (uint32_t first = 0; first < height * width; first += threads_x * threads_y) {
    const uint32_t cell = first + threadIdx.y * threads_x + threadIdx.x;
    const uint32_t row = top + cell / width, column = left + cell % width;
    block[cell] = row < rows && column < columns ? from[row * columns + column] : 0.f;
  }
}

__global__ void __launch_bounds__(threads_x* threads_y)
    multiply(uint32_t rows, uint32_t columns, uint32_t depth, const float* __restrict__ a, const float* __restrict__ b,
             float* __restrict__ c) {
  __shared__ __align__(16) float a_block[tile_rows * tile_depth], b_block[tile_depth * tile_columns];
  const uint32_t top = blockIdx.y * tile_rows, left = blockIdx.x * tile_columns;
  const uint32_t row = threadIdx.y * thread_rows;
  const auto column = [](uint32_t j) { return (threadIdx.x + j / 4 * threads_x) * 4 + j % 4; };
  float sums[thread_rows][thread_columns] = {};
  for (uint32_t first = 0; first < depth; first += tile_depth) {
    stage<tile_rows, tile_depth>(a, rows, depth, top, first, a_block);
    stage<tile_depth, tile_columns>(b, depth, columns, first, left, b_block);
    __syncthreads();
#pragma unroll
    for (uint32_t k = 0; k < tile_depth; ++k) {
#pragma unroll
      for (uint32_t i = 0; i < thread_rows; ++i) {
#pragma unroll
        for (uint32_t j = 0; j < thread_columns; ++j)
          sums[i][j] += a_block[(row + i) * tile_depth + k] * b_block[k * tile_columns + column(j)];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (uint32_t i = 0; i < thread_rows; ++i) {
#pragma unroll
    for (uint32_t j = 0; j < thread_columns; ++j) {
      const uint32_t y = top + row + i, x = left + column(j);
      if (y < rows && x < columns) c[y * columns + x] = sums[i][j];
    }
  }
}

Forms matmul(const Job& job) {
  const auto side = job.number<uint32_t>("side");
  const dim3 tiles((side + tile_columns - 1) / tile_columns, (side + tile_rows - 1) / tile_rows);
  return {{"CUDA kernel", [=] {
             multiply<<<tiles, dim3(threads_x, threads_y), 0, stream()>>>(side, side, side, job.array<float>(0),
                                                                          job.array<float>(1), job.array<float>(2));
           }}};
}

constexpr uint32_t bodies_per_tile = 128;

__global__ void __launch_bounds__(bodies_per_tile)
    accelerate(const float4* __restrict__ bodies, float3* __restrict__ accelerations, uint32_t size, float softening) {
  __shared__ float4 nearby[bodies_per_tile];
  const auto body_at = [&](uint32_t i) { return i < size ? bodies[i] : float4{}; };
  const uint32_t id = blockIdx.x * bodies_per_tile + threadIdx.x;
  const float4 self = body_at(id);
  float3 total{};
  for (uint32_t first = 0; first < size; first += bodies_per_tile) {
    nearby[threadIdx.x] = body_at(first + threadIdx.x);
    __syncthreads();
#pragma unroll 16
    for (const float4 other : nearby) {
      const float x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
      const float inverse = rsqrtf(x * x + y * y + z * z + softening);
      const float pull = other.w * inverse * inverse * inverse;
      total = {total.x + x * pull, total.y + y * pull, total.z + z * pull};
    }
    __syncthreads();
  }
  if (id < size) accelerations[id] = total;
}

Forms nbody(const Job& job) {
  const auto size = static_cast<uint32_t>(job.size);
  const auto softening = job.number<float>("softening");
  return {{"CUDA kernel", [=] {
             accelerate<<<(size + bodies_per_tile - 1) / bodies_per_tile, bodies_per_tile, 0, stream()>>>(
                 job.array<float4>(0), job.array<float3>(1), size, softening);
           }}};
}

__global__ void count_up(float* values, uint32_t size, uint32_t steps, float one) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  float value = values[i];
#pragma unroll 128
  for (uint32_t step = 0; step < steps; ++step) value = fmaf(value, one, 1.f);
  values[i] = value;
}

Forms multiply_add(const Job& job) {
  const auto size = static_cast<uint32_t>(job.size);
  const auto steps = job.number<uint32_t>("steps");
  return {{"CUDA kernel",
           [=] { count_up<<<(size + 255) / 256, 256, 0, stream()>>>(job.array<float>(0), size, steps, 1.f); }}};
}

const Peers peers{{"matmul", matmul}, {"nbody", nbody}, {"multiply_add_rate", multiply_add}};

}  // namespace
}  // namespace weft::bench
