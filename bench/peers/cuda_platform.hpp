// What the peers on NVIDIA's cards share.
#pragma once

#include <cuda_runtime.h>

#include "peers/peer.hpp"

namespace weft::bench {

/// Throws on an error.
void check(cudaError_t status);
/// The stream that the harness waits for. Peers queue all their work on it.
cudaStream_t stream();
/// Device memory, for a form's call to capture.
std::shared_ptr<void> scratch(std::size_t bytes);

/// One value in host memory that the device can write.
template <class T>
std::shared_ptr<T> pinned() {
  T* value = nullptr;
  check(cudaMallocHost(&value, sizeof(T)));
  return {value, cudaFreeHost};
}

}  // namespace weft::bench
