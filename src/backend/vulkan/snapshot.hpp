// What a physical device can do, read once.
#pragma once

#include <optional>

#include "backend/vulkan/instance.hpp"
#include "ir/lower.hpp"
#include "weft/vulkan.hpp"

namespace weft::vulkan {

/// What the SPIR-V may rely on, beyond what ir::Target says.
struct SpirvFeatures {
  bool memory_model = false;
  bool preserve_special_f32 = false;  ///< Signed zeros, infinities and NaNs.
  bool preserve_special_f64 = false;
  /// Core Vulkan brings threads together again after a branch only if their whole group came to it together.
  bool subgroups_reconverge = false;
  /// A subgroup's threads need not wait for each other. Lavapipe would make them wait for the whole group.
  bool lockstep_subgroups = false;
  /// NVIDIA's 580 driver gives its integer reduce instruction the wrong predicate when it stands under a branch.
  bool reduces_under_branches = false;
};

struct Snapshot {
  VkPhysicalDevice physical = nullptr;
  DeviceInfo info;
  SpirvFeatures spirv;
  bool can_fix_subgroup_size = false;
  bool can_require_full_subgroups = false;
  bool can_shuffle_up = false;
  bool is_portability_subset = false;
  bool is_old_lavapipe = false;  ///< From before Mesa 25.
  bool is_new_lavapipe = false;
  std::uint32_t queue_family = 0;
  double nanoseconds_per_tick = 0;  ///< 0 without timestamps.
  VkPhysicalDeviceMemoryProperties memory = {};
  ir::Hash compiler;  ///< Changes with the hardware and the driver.
};

/// What an application has settled, in a device that it made.
struct Given {
  DeviceFeatures features;
  std::uint32_t queue_family = 0;
};

Snapshot take_snapshot(const Instance& instance, VkPhysicalDevice physical, std::string id,
                       const std::optional<Given>& given = {});

/// Hides all that Vulkan 1.2 does not promise.
Snapshot narrowed_to_minimum(Snapshot snapshot);

/// How kernels are to be lowered for the device.
ir::Target choose_target(const Snapshot& snapshot);

}  // namespace weft::vulkan
