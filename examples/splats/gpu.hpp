// An application's own Vulkan device, made with the features that Weft wants. Nothing else here concerns Weft.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <weft/vulkan.hpp>

namespace examples {

inline void expect(VkResult result) {
  if (result < VK_SUCCESS) throw std::runtime_error("Vulkan gave error " + std::to_string(result));
}

class Gpu {
 public:
  struct Buffer {
    VkBuffer handle = VK_NULL_HANDLE;
    void* mapped = nullptr;
  };
  struct Frame {
    VkCommandBuffer commands = nullptr;
    VkFence done = VK_NULL_HANDLE;
  };

  /// `adjust` may change the features before the device is made.
  explicit Gpu(const std::function<void(weft::vulkan::DeviceFeatures&, VkDeviceCreateInfo&)>& adjust = {});
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  /// An object that lasts as long as this does.
  template <class Handle, class Info, class Create>
  Handle make(Create create, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    expect(create(handles.device, &info, nullptr, &handle));
    cleanup_.emplace_back([=, this] { destroy(handles.device, handle, nullptr); });
    return handle;
  }
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);
  /// One that Weft can wrap.
  Buffer make_buffer(VkDeviceSize size, VkBufferUsageFlags usage, bool mapped = false);

  Frame make_frame();
  /// Waits until the frame's last commands are done.
  void wait(const Frame& frame) const;
  void begin(const Frame& frame) const;
  void submit(const Frame& frame) const;

  weft::vulkan::Handles handles{vkGetInstanceProcAddr};
  weft::vulkan::DeviceFeatures features;
  VkDeviceCreateInfo created_with{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};

 private:
  void choose_device();

  std::vector<std::function<void()>> cleanup_;
};

}  // namespace examples
