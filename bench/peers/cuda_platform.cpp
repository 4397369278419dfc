#include "peers/cuda_platform.hpp"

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
      return true;
    }
    return false;
  }
  std::shared_ptr<void> allocate(std::size_t bytes) override { return scratch(bytes); }
  void copy(const void* from, void* to, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
    wait();
  }
  void fill(void* to, int byte, std::size_t bytes) override { check(cudaMemsetAsync(to, byte, bytes, stream())); }
  void wait() override { check(cudaStreamSynchronize(stream())); }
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
