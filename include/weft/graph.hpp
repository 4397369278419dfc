#pragma once

#include <memory>

namespace weft {
namespace runtime {
class Recording;
}  // namespace runtime

/// Work that `Device::record` has captured. It keeps alive all the memory that the work uses. Copies are cheap.
class Graph {
 public:
  Graph() = default;
  explicit Graph(std::shared_ptr<runtime::Recording> recording) : recording_(std::move(recording)) {}

  /// Queues the work again, on what the buffers and Scalars hold by then. Host values are those of the recording.
  void run() const;

 private:
  std::shared_ptr<runtime::Recording> recording_;
};

}  // namespace weft
