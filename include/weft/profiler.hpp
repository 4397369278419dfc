// Time on the device, by kernel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "weft/device.hpp"

namespace weft {

struct KernelTime {
  std::string name;
  std::uint64_t launches = 0;
  double microseconds = 0;  ///< In all.
};

/// Times every kernel that is launched on a device while it lives. Kernels then run one at a time.
/// A device has one profiler at most.
class Profiler {
 public:
  explicit Profiler(Device device);
  ~Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  /// Waits for the device. The kernel that took longest in all comes first.
  std::vector<KernelTime> times() const;
  /// The same, as a table to print.
  std::string summary() const;
  /// Waits for the device, and writes each launch to a JSON file that Perfetto opens.
  void write_trace(const std::string& path) const;

 private:
  Device device_;
};

}  // namespace weft
