#include "backend/vulkan/memory.hpp"

#include <fmt/format.h>

#include "weft/error.hpp"

namespace weft::vulkan {
namespace {

/// Drivers list the types that have the same flags fastest first, and those with fewer flags before those with more.
std::uint32_t choose_memory_type(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed,
                                 runtime::MemoryKind kind) {
  constexpr VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  using Choices = std::array<VkMemoryPropertyFlags, 2>;
  for (const VkMemoryPropertyFlags wanted : kind == runtime::MemoryKind::host
                                                ? Choices{mapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mapped}
                                                : Choices{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  throw Unsupported("the device has no memory that the host can reach");
}

VkMemoryRequirements needs_of(const LogicalDevice& device, VkBuffer buffer) {
  VkMemoryRequirements needs{};
  device.vk.GetBufferMemoryRequirements(device.handle, buffer, &needs);
  return needs;
}

VkDeviceAddress address_of(const LogicalDevice& device, VkBuffer buffer) {
  auto info = tagged<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
  info.buffer = buffer;
  return device.vk.GetBufferDeviceAddress(device.handle, &info);
}

}  // namespace

runtime::Block allocate_block(const LogicalDevice& device, std::uint64_t size, runtime::MemoryKind kind) {
  const DeviceFunctions& vk = device.vk;
  const std::string action = fmt::format("allocate {} bytes on {}", size, device.snapshot.info.name);
  auto buffer_info = tagged<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  buffer_info.size = size;
  buffer_info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                      VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                      VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                      VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
  Owned<VkBuffer> buffer(device, vk.CreateBuffer, vk.DestroyBuffer, buffer_info, action);

  const VkMemoryRequirements needs = needs_of(device, buffer.handle);
  // Memory that is promised to one buffer is reached as if through larger pages: on NVIDIA's cards, scattered reads of
  // more than 8 MiB run up to twice as fast.
  auto dedicated = tagged<VkMemoryDedicatedAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  dedicated.buffer = buffer.handle;
  auto flags = tagged<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.pNext = &dedicated;
  flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  auto memory_info = tagged<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  memory_info.pNext = &flags;
  memory_info.allocationSize = needs.size;
  memory_info.memoryTypeIndex = choose_memory_type(device.snapshot.memory, needs.memoryTypeBits, kind);
  Owned<VkDeviceMemory> memory(device, vk.AllocateMemory, vk.FreeMemory, memory_info, action);
  check(vk.BindBufferMemory(device.handle, buffer.handle, memory.handle, 0), action);

  void* mapped = nullptr;
  if (kind == runtime::MemoryKind::host)
    check(vk.MapMemory(device.handle, memory.handle, 0, VK_WHOLE_SIZE, 0, &mapped), action);
  return {.size = size,
          .address = address_of(device, buffer.handle),
          .host = static_cast<std::byte*>(mapped),
          .handles = {std::bit_cast<std::uint64_t>(buffer.release()), std::bit_cast<std::uint64_t>(memory.release())}};
}

runtime::Block describe_buffer(const LogicalDevice& device, VkBuffer buffer) {
  return {.size = needs_of(device, buffer).size,
          .address = address_of(device, buffer),
          .handles = {std::bit_cast<std::uint64_t>(buffer)}};
}

void free_block(const LogicalDevice& device, const runtime::Block& block) {
  device.vk.DestroyBuffer(device.handle, buffer_of({&block, 0}), nullptr);
  device.vk.FreeMemory(device.handle, std::bit_cast<VkDeviceMemory>(block.handles[1]), nullptr);
}

}  // namespace weft::vulkan
