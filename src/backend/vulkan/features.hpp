// The feature structs that Weft asks about and turns on.
#pragma once

#include "backend/vulkan/functions.hpp"

namespace weft::vulkan {

/// Vulkan's headers name it only among their provisional extensions.
inline constexpr const char* portability_subset_extension = "VK_KHR_portability_subset";

struct FeatureChain {
  FeatureChain() = default;
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  /// Chains the others behind `core`, and gives the extensions that they belong to.
  std::vector<const char*> link(bool with_size_control, bool with_atomic_float) {
    std::vector<const char*> extensions;
    chain(core, v11);
    chain(core, v12);
    if (with_size_control) {
      chain(core, size_control);
      extensions.push_back(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    }
    if (with_atomic_float) {
      chain(core, atomic_float);
      extensions.push_back(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    }
    return extensions;
  }

  VkPhysicalDeviceFeatures2 core = tagged<decltype(core)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  VkPhysicalDeviceVulkan11Features v11 = tagged<decltype(v11)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  VkPhysicalDeviceVulkan12Features v12 = tagged<decltype(v12)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  VkPhysicalDeviceSubgroupSizeControlFeatures size_control =
      tagged<decltype(size_control)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES);
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float =
      tagged<decltype(atomic_float)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
};

}  // namespace weft::vulkan
