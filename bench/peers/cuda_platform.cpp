#include "peers/cuda_platform.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <stdexcept>

namespace weft::bench {
namespace {

class CudaPlatform : public Platform {
 public:
  bool open(const std::string& device_name, bool is_cpu) override {
    if (is_cpu) return false;
    int count = 0;
    check(cudaGetDeviceCount(&count));
    for (int device = 0; device < count; ++device) {
      cudaDeviceProp properties{};
      check(cudaGetDeviceProperties(&properties, device));
      if (properties.name != device_name) continue;
      check(cudaSetDevice(device));
      check(cudaMallocHost(&pinned_, copiers * chunk_bytes));
      device_ = device;
      return true;
    }
    return false;
  }
  std::shared_ptr<void> allocate(std::size_t bytes) override { return scratch(bytes); }
  /// Through pinned memory, on several threads. A plain copy of a row's arrays would take longer than timing the row.
  void copy(const void* from, void* to, std::size_t bytes) override {
    cudaPointerAttributes source{};
    check(cudaPointerGetAttributes(&source, from));
    const bool downloads = source.type == cudaMemoryTypeDevice;
    const auto copy_every_nth = [&](std::size_t thread) {
      check(cudaSetDevice(device_));
      std::byte* const stage = pinned_ + (thread * chunk_bytes);
      for (std::size_t done = thread * chunk_bytes; done < bytes; done += copiers * chunk_bytes) {
        const std::size_t size = std::min(chunk_bytes, bytes - done);
        const std::byte* const part = static_cast<const std::byte*>(from) + done;
        std::byte* const place = static_cast<std::byte*>(to) + done;
        if (!downloads) std::memcpy(stage, part, size);
        check(cudaMemcpyAsync(downloads ? stage : place, downloads ? part : stage, size, cudaMemcpyDefault,
                              cudaStreamPerThread));
        check(cudaStreamSynchronize(cudaStreamPerThread));
        if (downloads) std::memcpy(place, stage, size);
      }
    };
    wait();
    std::vector<std::future<void>> threads;
    for (std::size_t i = 0; i < copiers && i * chunk_bytes < bytes; ++i)
      threads.push_back(std::async(std::launch::async, copy_every_nth, i));
    for (std::future<void>& thread : threads) thread.get();
  }
  void fill(void* to, int byte, std::size_t bytes) override { check(cudaMemsetAsync(to, byte, bytes, stream())); }
  void wait() override { check(cudaStreamSynchronize(stream())); }

 private:
  static constexpr std::size_t copiers = 12;
  static constexpr std::size_t chunk_bytes = std::size_t{4} << 20;

  int device_ = 0;
  std::byte* pinned_ = nullptr;
};

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

cudaStream_t stream() {
  static const cudaStream_t own = [] {
    cudaStream_t created = nullptr;
    check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking));
    return created;
  }();
  return own;
}

std::shared_ptr<void> scratch(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

Module* weft_bench_module() {
  static CudaPlatform platform;
  static Module module{platform, {}};
  return &module;
}

}  // namespace weft::bench
