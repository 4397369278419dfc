#pragma once

#include <memory>

#include "backend/vulkan/functions.hpp"

namespace weft::vulkan {

class Instance {
 public:
  /// The instance that this process's devices share. Throws Unsupported if there is no loader or no driver.
  static std::shared_ptr<const Instance> shared();

  Instance(PFN_vkGetInstanceProcAddr find, VkInstance instance) : handle(instance), vk(find, instance) {}
  ~Instance() { vk.DestroyInstance(handle, nullptr); }
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  VkInstance handle;
  InstanceFunctions vk;
};

}  // namespace weft::vulkan
