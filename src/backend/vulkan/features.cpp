#include "backend/vulkan/features.hpp"

#include <algorithm>

#include "backend/vulkan/snapshot.hpp"

namespace weft::vulkan {
namespace {

/// Gives the head of the chain.
VkPhysicalDeviceFeatures2& link(DeviceFeatures& features, const void* rest) {
  const auto has = [&](std::string_view name) { return std::ranges::contains(features.extensions, name); };
  VkPhysicalDeviceFeatures2& head = features.core;
  head.pNext = const_cast<void*>(rest);
  chain(head, features.v11);
  chain(head, features.v12);
  if (has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) chain(head, features.size_control);
  if (has(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)) chain(head, features.atomic_float);
  if (has(VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME)) chain(head, features.uniform_flow);
  return head;
}

/// Calls `read` on the struct with this tag, if the chain has one.
template <class T, class Read>
void read_link(const VkDeviceCreateInfo& info, VkStructureType tag, const Read& read) {
  for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr; link = link->pNext) {
    if (link->sType == tag) read(*reinterpret_cast<const T*>(link));
  }
}

/// The structs that Vulkan 1.2 and 1.3 gathered, which an application may still use one by one.
void read_older_and_newer_forms(const VkDeviceCreateInfo& info, DeviceFeatures& on) {
#define WEFT_READ(Name, TAG, to, field)                                                                 \
  read_link<VkPhysicalDevice##Name##Features>(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TAG##_FEATURES, \
                                              [&](const auto& given) { on.to.field = given.field; })
  WEFT_READ(16BitStorage, 16BIT_STORAGE, v11, storageBuffer16BitAccess);
  WEFT_READ(8BitStorage, 8BIT_STORAGE, v12, storageBuffer8BitAccess);
  WEFT_READ(BufferDeviceAddress, BUFFER_DEVICE_ADDRESS, v12, bufferDeviceAddress);
  WEFT_READ(TimelineSemaphore, TIMELINE_SEMAPHORE, v12, timelineSemaphore);
  WEFT_READ(ShaderAtomicInt64, SHADER_ATOMIC_INT64, v12, shaderBufferInt64Atomics);
  WEFT_READ(ShaderAtomicInt64, SHADER_ATOMIC_INT64, v12, shaderSharedInt64Atomics);
  WEFT_READ(ShaderFloat16Int8, SHADER_FLOAT16_INT8, v12, shaderFloat16);
  WEFT_READ(ShaderFloat16Int8, SHADER_FLOAT16_INT8, v12, shaderInt8);
  WEFT_READ(ShaderSubgroupExtendedTypes, SHADER_SUBGROUP_EXTENDED_TYPES, v12, shaderSubgroupExtendedTypes);
  WEFT_READ(VulkanMemoryModel, VULKAN_MEMORY_MODEL, v12, vulkanMemoryModel);
  WEFT_READ(VulkanMemoryModel, VULKAN_MEMORY_MODEL, v12, vulkanMemoryModelDeviceScope);
  WEFT_READ(Vulkan13, VULKAN_1_3, size_control, subgroupSizeControl);
  WEFT_READ(Vulkan13, VULKAN_1_3, size_control, computeFullSubgroups);
#undef WEFT_READ
}

}  // namespace

DeviceFeatures::DeviceFeatures() {
  core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
  v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
  size_control.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES;
  atomic_float.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT;
  uniform_flow.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR;
}

void DeviceFeatures::apply_to(VkDeviceCreateInfo& info) {
  if (info.pNext != &core) info.pNext = &link(*this, info.pNext);
  info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
}

DeviceFeatures supported_features(const InstanceFunctions& vk, VkPhysicalDevice physical,
                                  std::vector<const char*> extensions) {
  DeviceFeatures has;
  has.extensions = std::move(extensions);
  vk.GetPhysicalDeviceFeatures2(physical, &link(has, nullptr));
  return has;
}

DeviceFeatures features_to_enable(const Snapshot& snapshot) {
  const Features& features = snapshot.info.features;
  DeviceFeatures on;
  on.v12.bufferDeviceAddress = on.v12.timelineSemaphore = on.core.features.shaderInt64 = VK_TRUE;
  on.core.features.shaderFloat64 = features.float64;
  on.v12.shaderBufferInt64Atomics = on.v12.shaderSharedInt64Atomics = features.int64_atomics;
  on.v12.shaderSubgroupExtendedTypes = features.subgroups;
  on.v12.storageBuffer8BitAccess = on.v11.storageBuffer16BitAccess = features.narrow_memory;
  on.v12.shaderInt8 = on.core.features.shaderInt16 = features.narrow_memory;
  on.v12.shaderFloat16 = features.f16_conversions;
  on.v12.vulkanMemoryModel = on.v12.vulkanMemoryModelDeviceScope = snapshot.spirv.memory_model;
  on.atomic_float.shaderBufferFloat32AtomicAdd = features.float_atomic_add;
  on.uniform_flow.shaderSubgroupUniformControlFlow = snapshot.spirv.subgroups_reconverge;
  on.size_control.subgroupSizeControl = snapshot.can_fix_subgroup_size;
  on.size_control.computeFullSubgroups = snapshot.can_require_full_subgroups;
  if (snapshot.can_fix_subgroup_size || snapshot.can_require_full_subgroups)
    on.extensions.push_back(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  if (features.float_atomic_add) on.extensions.push_back(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
  if (snapshot.spirv.subgroups_reconverge)
    on.extensions.push_back(VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME);
  if (snapshot.is_portability_subset) on.extensions.push_back(portability_subset_extension);
  return on;
}

DeviceFeatures enabled_features(const VkDeviceCreateInfo& info) {
  DeviceFeatures on;
  if (info.pEnabledFeatures != nullptr) on.core.features = *info.pEnabledFeatures;
  const auto read_whole = [&]<class T>(T& to) { read_link<T>(info, to.sType, [&](const T& given) { to = given; }); };
  read_whole(on.core);
  read_whole(on.v11);
  read_whole(on.v12);
  read_whole(on.size_control);
  read_whole(on.atomic_float);
  read_whole(on.uniform_flow);
  read_older_and_newer_forms(info, on);
  return on;
}

}  // namespace weft::vulkan
