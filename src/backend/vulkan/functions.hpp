// Vulkan's entry points, held by instance and by device rather than in globals, so that they cannot collide with
// those of an application that uses Vulkan itself.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

// clang-format off
#define WEFT_VULKAN_INSTANCE_FUNCTIONS(X)                                                                            \
  X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties)                               \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2)                       \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) X(CreateDevice) X(GetDeviceProcAddr)

#define WEFT_VULKAN_DEVICE_FUNCTIONS(X)                                                                              \
  X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit)                                                                  \
  X(CreateSemaphore) X(DestroySemaphore) X(GetSemaphoreCounterValue) X(WaitSemaphores)                               \
  X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) X(GetBufferDeviceAddress)      \
  X(AllocateMemory) X(FreeMemory) X(MapMemory)                                                                       \
  X(CreateShaderModule) X(DestroyShaderModule) X(CreatePipelineLayout) X(DestroyPipelineLayout)                      \
  X(CreatePipelineCache) X(DestroyPipelineCache) X(GetPipelineCacheData) X(CreateComputePipelines)                   \
  X(DestroyPipeline) X(CreateQueryPool) X(DestroyQueryPool)                                                          \
  X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool) X(AllocateCommandBuffers)                           \
  X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdBindPipeline) X(CmdPushConstants) X(CmdDispatch)                    \
  X(CmdDispatchIndirect) X(CmdExecuteCommands) X(CmdCopyBuffer) X(CmdFillBuffer) X(CmdPipelineBarrier)               \
  X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CmdCopyQueryPoolResults)
// clang-format on

namespace weft::vulkan {

/// A driver shuts itself down as the process exits, which may be before the application's statics are destroyed. Call
/// this once it has started: from a moment before that, `is_exiting` holds.
void watch_for_exit();
bool is_exiting();

/// One of a device's functions. While the process exits, it acts as if the device were lost.
template <class Pointer>
struct Entry;
template <class Result, class... Arguments>
struct Entry<Result (*)(Arguments...)> {
  Result operator()(Arguments... arguments) const {
    if (!is_exiting()) return address(arguments...);
    if constexpr (std::is_same_v<Result, VkResult>) {
      return VK_ERROR_DEVICE_LOST;
    } else {
      return Result();
    }
  }

  Result (*address)(Arguments...) = nullptr;
};

// NOLINTBEGIN(readability-identifier-naming): these keep Vulkan's names.
#define WEFT_VULKAN_POINTER(name) PFN_vk##name name = nullptr;
#define WEFT_VULKAN_ENTRY(name) Entry<PFN_vk##name> name;
struct InstanceFunctions {
  InstanceFunctions(PFN_vkGetInstanceProcAddr find, VkInstance instance);
  WEFT_VULKAN_INSTANCE_FUNCTIONS(WEFT_VULKAN_POINTER)
};

struct DeviceFunctions {
  DeviceFunctions(PFN_vkGetDeviceProcAddr find, VkDevice device);
  WEFT_VULKAN_DEVICE_FUNCTIONS(WEFT_VULKAN_ENTRY)
};
#undef WEFT_VULKAN_ENTRY
#undef WEFT_VULKAN_POINTER
// NOLINTEND(readability-identifier-naming)

/// Throws the weft::Error that suits a failure, saying that Vulkan could not do `action`.
void check(VkResult result, std::string_view action);

/// Runs a query of the form `query(&count, items)`.
template <class T, class Query>
std::vector<T> enumerate(const Query& query) {
  std::uint32_t count = 0;
  query(&count, static_cast<T*>(nullptr));
  std::vector<T> items(count);
  query(&count, items.data());
  items.resize(count);
  return items;
}

/// A zeroed Vulkan struct with its tag.
template <class T>
T tagged(VkStructureType tag) {
  T info{};
  info.sType = tag;
  return info;
}

/// Puts a struct in another's chain of extensions.
void chain(auto& head, auto& extension) {
  extension.pNext = const_cast<void*>(head.pNext);
  head.pNext = &extension;
}

}  // namespace weft::vulkan
