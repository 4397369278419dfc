#pragma once

#include <utility>

#include "backend/vulkan/snapshot.hpp"

namespace weft::vulkan {

/// A VkDevice with the features of a snapshot turned on, and its one queue.
class LogicalDevice {
 public:
  /// Makes one, unless it is given an application's.
  LogicalDevice(std::shared_ptr<const Instance> owner, Snapshot capabilities, const Handles* adopted);
  ~LogicalDevice();
  LogicalDevice(const LogicalDevice&) = delete;
  LogicalDevice& operator=(const LogicalDevice&) = delete;

  const std::shared_ptr<const Instance> instance;
  const Snapshot snapshot;
  VkDevice handle;
  const DeviceFunctions vk;
  VkQueue queue;

 private:
  bool is_ours_;
};

/// Owns an object of a device.
template <class Handle>
class Owned {
 public:
  using Destroy = Entry<void (*)(VkDevice, Handle, const VkAllocationCallbacks*)>;

  Owned(const LogicalDevice& device, Destroy destroy) : device_(device.handle), destroy_(destroy) {}
  /// Calls `create(device, &info, nullptr, &handle)`.
  Owned(const LogicalDevice& device, auto create, Destroy destroy, const auto& info, std::string_view action)
      : Owned(device, destroy) {
    Handle created = VK_NULL_HANDLE;
    check(create(device_, &info, nullptr, &created), action);
    handle = created;
  }
  Owned(Owned&& other) noexcept : handle(other.release()), device_(other.device_), destroy_(other.destroy_) {}
  ~Owned() {
    if (handle != VK_NULL_HANDLE) destroy_(device_, handle, nullptr);
  }

  Handle release() { return std::exchange(handle, VK_NULL_HANDLE); }

  Handle handle = VK_NULL_HANDLE;

 private:
  VkDevice device_;
  Destroy destroy_;
};

}  // namespace weft::vulkan
