#include "backend/vulkan/logical_device.hpp"

#include "backend/vulkan/features.hpp"

namespace weft::vulkan {
namespace {

VkDevice create_device(const Instance& instance, const Snapshot& snapshot) {
  const Features& features = snapshot.info.features;
  FeatureChain on;
  on.v12.bufferDeviceAddress = on.v12.timelineSemaphore = on.core.features.shaderInt64 = VK_TRUE;
  on.core.features.shaderFloat64 = features.float64;
  on.v12.shaderBufferInt64Atomics = on.v12.shaderSharedInt64Atomics = features.int64_atomics;
  on.v12.shaderSubgroupExtendedTypes = features.subgroups;
  on.v12.storageBuffer8BitAccess = on.v11.storageBuffer16BitAccess = features.narrow_memory;
  on.v12.shaderInt8 = on.core.features.shaderInt16 = features.narrow_memory;
  on.v12.shaderFloat16 = features.f16_conversions;
  on.v12.vulkanMemoryModel = on.v12.vulkanMemoryModelDeviceScope = snapshot.spirv.memory_model;
  on.atomic_float.shaderBufferFloat32AtomicAdd = features.float_atomic_add;
  on.size_control.subgroupSizeControl = snapshot.can_fix_subgroup_size;
  on.size_control.computeFullSubgroups = snapshot.can_require_full_subgroups;
  std::vector<const char*> extensions =
      on.link(snapshot.can_fix_subgroup_size || snapshot.can_require_full_subgroups, features.float_atomic_add);
  if (snapshot.is_portability_subset) extensions.push_back(portability_subset_extension);

  const float priority = 1;
  auto queue = tagged<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = snapshot.queue_family;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto info = tagged<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  info.pNext = &on.core;
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
  VkDevice device = nullptr;
  check(instance.vk.CreateDevice(snapshot.physical, &info, nullptr, &device), "open " + snapshot.info.name);
  return device;
}

}  // namespace

LogicalDevice::LogicalDevice(std::shared_ptr<const Instance> owner, Snapshot capabilities)
    : instance(std::move(owner)),
      snapshot(std::move(capabilities)),
      handle(create_device(*instance, snapshot)),
      vk(instance->vk.GetDeviceProcAddr, handle) {
  vk.GetDeviceQueue(handle, snapshot.queue_family, 0, &queue);
}

}  // namespace weft::vulkan
