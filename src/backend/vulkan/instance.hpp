#pragma once

#include <memory>

#include "backend/vulkan/functions.hpp"

namespace weft::vulkan {

class Instance {
 public:
  /// The instance that this process's devices share. Throws Unsupported if there is no loader or no driver.
  static std::shared_ptr<const Instance> shared();
  /// A new one. Every call that Weft makes on it and its devices goes to what `loader` finds, so tests can fail them.
  static std::shared_ptr<const Instance> create(PFN_vkGetInstanceProcAddr loader);

  Instance(PFN_vkGetInstanceProcAddr loader, std::shared_ptr<VkInstance_T> instance)
      : find(loader), vk(loader, instance.get()), instance_(std::move(instance)) {}

  VkInstance handle() const { return instance_.get(); }

  const PFN_vkGetInstanceProcAddr find;
  const InstanceFunctions vk;

 private:
  std::shared_ptr<VkInstance_T> instance_;
};

}  // namespace weft::vulkan
