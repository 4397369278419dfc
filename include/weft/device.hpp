// Finding, opening and waiting for devices.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weft/function_ref.hpp"
#include "weft/graph.hpp"

namespace weft {
namespace runtime {
class Context;
}  // namespace runtime

/// In the order that Device::best prefers them.
enum class DeviceKind : std::uint8_t {
  discrete,
  integrated,
  host,
  software  ///< A Vulkan driver that runs on the CPU, such as lavapipe.
};

struct Limits {
  std::uint32_t threads = 0;                 ///< In one group.
  std::uint32_t shared_bytes = 0;            ///< Of group memory.
  std::array<std::uint32_t, 3> groups = {};  ///< That the hardware takes at once. Weft folds larger grids.
  std::uint32_t argument_bytes = 0;          ///< That are passed directly. More go through device memory.
  std::uint64_t allocation_bytes = 0;        ///< In one buffer.
};

/// What the hardware has. Weft emulates the rest, except where it says so.
struct Features {
  bool float64 = false;        ///< Not emulated.
  bool int64_atomics = false;  ///< Not emulated.
  bool subgroups = false;      ///< Without them, a subgroup is one thread.
  bool narrow_memory = false;  ///< Loads and stores of 8 and 16 bits.
  bool float_atomic_add = false;
  bool f16_conversions = false;
};

struct DeviceInfo {
  std::string id;  ///< What Device::open takes.
  std::string name;
  std::string vendor;
  std::string driver;
  DeviceKind kind = DeviceKind::software;
  std::uint64_t memory = 0;             ///< In bytes.
  std::uint32_t compute_units = 0;      ///< Multiprocessors or cores; 0 if the driver does not say.
  std::uint32_t subgroup_size = 1;      ///< That kernels get.
  std::uint32_t min_subgroup_size = 1;  ///< That the hardware has.
  std::uint32_t max_subgroup_size = 1;
  Limits limits;
  Features features;
  std::string problem;  ///< Why Weft cannot use the device; empty if it can.
};

/// What a device has done since it was opened.
struct Counters {
  std::uint64_t launches = 0;
  std::uint64_t barriers = 0;
  std::uint64_t submissions = 0;
  std::uint64_t compilations = 0;  ///< Builds that neither cache could answer.
  std::uint64_t disk_cache_hits = 0;
  std::uint64_t allocations = 0;     ///< Of blocks from the driver. Buffers are carved out of these.
  std::uint64_t reserved_bytes = 0;  ///< In the blocks that are held now.
  std::uint64_t used_bytes = 0;      ///< Of those, in buffers that are alive.
};

/// A cheap shared handle, safe to use from many threads. Opening a device that is already open shares it.
/// Calls queue work and return; the results are those of running it in program order.
class Device {
 public:
  /// The device that the environment variable WEFT_DEVICE names, else the first usable one of `devices()`.
  static Device best();
  /// By id, such as "vulkan:0"; "vulkan" is the best Vulkan device. Options follow after commas:
  /// "vulkan:0,minimal" hides all that Vulkan does not promise, to test portability.
  static Device open(std::string_view id);
  /// The CPU: `open("host")`.
  static Device host() { return open("host"); }

  const DeviceInfo& info() const;
  Counters counters() const;

  /// Waits for all queued work. Throws the first KernelFault of a kernel that this thread launched.
  void wait() const;
  /// Never waits. Throws the first KernelFault of finished work from the user's own command buffers, or from this
  /// thread.
  void check_faults() const;
  /// Captures the work that this thread asks of the device during `work`, without running it.
  /// Waiting or reading a result there throws InvalidArgument.
  Graph record(FunctionRef<void()> work) const;
  /// Waits, then gives the memory that no buffer uses back to the driver.
  void trim() const;

  friend bool operator==(const Device&, const Device&) = default;

  explicit Device(std::shared_ptr<runtime::Context> context) : context_(std::move(context)) {}
  const std::shared_ptr<runtime::Context>& context() const { return context_; }

 private:
  std::shared_ptr<runtime::Context> context_;
};

/// Every device, best first, with those that Weft cannot use last.
std::vector<DeviceInfo> devices();

std::string_view to_string(DeviceKind kind);

}  // namespace weft
