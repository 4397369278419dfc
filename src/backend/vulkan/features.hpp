// The features that a device has, that Weft wants, and that an application has turned on.
#pragma once

#include "backend/vulkan/functions.hpp"
#include "weft/vulkan.hpp"

namespace weft::vulkan {

struct Snapshot;

/// Vulkan's headers name it only among their provisional extensions.
inline constexpr const char* portability_subset_extension = "VK_KHR_portability_subset";

/// `extensions` are those that the device has.
DeviceFeatures supported_features(const InstanceFunctions& vk, VkPhysicalDevice physical,
                                  std::vector<const char*> extensions);
DeviceFeatures features_to_enable(const Snapshot& snapshot);
DeviceFeatures enabled_features(const VkDeviceCreateInfo& info);

}  // namespace weft::vulkan
