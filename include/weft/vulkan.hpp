// Weft inside an application that uses Vulkan itself. docs/vulkan.md has the rules.
#pragma once

#include <vulkan/vulkan_core.h>

#include "weft/buffer.hpp"

namespace weft::vulkan {

/// What to turn on in a device. Add your own to it.
struct DeviceFeatures {
  DeviceFeatures();
  /// Sets the extensions of `info`, and puts the features at the front of its chain. `info` then points into this
  /// object. A struct of an extension is left out unless `extensions` names that.
  void apply_to(VkDeviceCreateInfo& info);

  VkPhysicalDeviceFeatures2 core = {};
  VkPhysicalDeviceVulkan11Features v11 = {};
  VkPhysicalDeviceVulkan12Features v12 = {};
  VkPhysicalDeviceSubgroupSizeControlFeatures size_control = {};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float = {};
  VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_flow = {};
  std::vector<const char*> extensions;
};

/// All that Weft can use of a physical device. Throws Unsupported if it lacks something that Weft needs.
DeviceFeatures wanted_features(PFN_vkGetInstanceProcAddr find, VkInstance instance, VkPhysicalDevice physical);

struct Handles {
  PFN_vkGetInstanceProcAddr find = nullptr;
  VkInstance instance = nullptr;  ///< Of Vulkan 1.2 or later.
  VkPhysicalDevice physical = nullptr;
  VkDevice device = nullptr;
  std::uint32_t queue_family = 0;  ///< One that can compute.
  VkQueue queue = nullptr;
};

/// Runs Weft on your device, with the features that `created_with` turned on. Throws Unsupported if a needed one is
/// off. Weft destroys none of the handles, and holds `owner` until its last object on the device has gone.
Device adopt(const Handles& handles, const VkDeviceCreateInfo& created_with, std::shared_ptr<void> owner = {});

/// The handles of any Vulkan device. From then on it shares its queue, as an adopted one does.
Handles share(const Device& device);

/// Elements of your own buffer, from a byte offset. It needs the usages SHADER_DEVICE_ADDRESS, TRANSFER_SRC and
/// TRANSFER_DST, and must outlast the work on it.
AnySlice wrap(const Device& device, Type type, VkBuffer buffer, VkDeviceSize offset, std::size_t size);
template <class T>
Slice<T> wrap(const Device& device, VkBuffer buffer, VkDeviceSize offset, std::size_t size) {
  return Slice<T>(wrap(device, type_of<T>(), buffer, offset, size));
}

/// Where the capacity of a slice lies. Weft's own buffers also serve as storage, uniform, vertex, index and indirect
/// ones.
struct Range {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceSize size = 0;
  VkDeviceAddress address = 0;  ///< Of the first element.
};
Range range_of(const AnySlice& slice);

/// The stages of your own commands that recorded work waits for, and that wait for it.
struct Stages {
  VkPipelineStageFlags before = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  VkPipelineStageFlags after = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
};

/// Holds the memory that recorded commands use. Keep it until they have run for the last time.
using Recorded = std::shared_ptr<const void>;

/// Writes what `work` asks of the device into a command buffer that is outside a render pass, and submits nothing.
/// `work` is as for Device::record. If it throws, nothing is written.
[[nodiscard]] Recorded record(const Device& device, VkCommandBuffer commands, FunctionRef<void()> work,
                              const Stages& stages = {});

}  // namespace weft::vulkan
