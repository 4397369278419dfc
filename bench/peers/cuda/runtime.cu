// Copies, transfers, launches and allocations.
#include <cstdint>

#include "peers/cuda_platform.hpp"

namespace weft::bench {
namespace {

using std::uint32_t;

__global__ void copy_wide(const uint4* __restrict__ from, uint4* __restrict__ to, uint32_t size) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) to[i] = from[i];
}

__global__ void increment(uint32_t* counter) { ++*counter; }

Forms copy(const Job& job) {
  const std::size_t bytes = job.size * sizeof(uint32_t);
  void* from = job.arrays[0];
  void* to = job.arrays[1];
  Forms forms{{"cudaMemcpy", [=] { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream())); }}};
  if ((bytes | reinterpret_cast<std::uintptr_t>(from)) % sizeof(uint4) != 0) return forms;
  const auto size = static_cast<uint32_t>(bytes / sizeof(uint4));
  forms.push_back({"CUDA kernel", [=] {
                     copy_wide<<<(size + 255) / 256, 256, 0, stream()>>>(static_cast<uint4*>(from),
                                                                         static_cast<uint4*>(to), size);
                   }});
  return forms;
}

Forms fill(const Job& job) {
  const int byte = job.number<int>("byte");
  return {{"cudaMemset", [=] { check(cudaMemsetAsync(job.arrays[0], byte, job.size * sizeof(uint32_t), stream())); }}};
}

Forms transfer(const Job& job) {
  return {{"cudaMemcpy", [=] { check(cudaMemcpy(job.arrays[1], job.arrays[0], job.size, cudaMemcpyDefault)); }}};
}

Forms launches(const Job& job) {
  return {{"CUDA stream", [size = job.size, counter = job.array<uint32_t>(0), queue = stream()] {
             for (std::size_t i = 0; i < size; ++i) increment<<<1, 1, 0, queue>>>(counter);
           }}};
}

Forms replay(const Job& job) {
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t graph = nullptr;
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed));
  for (std::size_t i = 0; i < job.size; ++i) increment<<<1, 1, 0, stream()>>>(job.array<uint32_t>(0));
  check(cudaStreamEndCapture(stream(), &captured));
  check(cudaGraphInstantiate(&graph, captured));
  check(cudaGraphDestroy(captured));
  return {{"CUDA graph", [kept = std::shared_ptr<CUgraphExec_st>(graph, cudaGraphExecDestroy), queue = stream()] {
             check(cudaGraphLaunch(kept.get(), queue));
           }}};
}

Forms allocation(const Job& job) {
  // By default the pool gives its memory back at every wait.
  int device = 0;
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep = UINT64_MAX;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetDefaultMemPool(&pool, device));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  return {{"cudaMallocAsync", [bytes = job.size, queue = stream()] {
             void* memory = nullptr;
             check(cudaMallocAsync(&memory, bytes, queue));
             check(cudaFreeAsync(memory, queue));
           }}};
}

const Peers peers{{"copy_rate", copy},
                  {"copy", copy},
                  {"fill", fill},
                  {"upload", transfer},
                  {"download", transfer},
                  {"launch_chain", launches},
                  {"graph_replay", replay},
                  {"round_trip", launches},
                  {"cached_launch", launches},
                  {"pooled_allocation", allocation}};

}  // namespace
}  // namespace weft::bench
