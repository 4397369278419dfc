// A block is one VkDeviceMemory with one VkBuffer over all of it.
#pragma once

#include <bit>

#include "backend/vulkan/logical_device.hpp"
#include "runtime/backend.hpp"

namespace weft::vulkan {

runtime::Block allocate_block(const LogicalDevice& device, std::uint64_t size, runtime::MemoryKind kind);
/// Of an application's buffer. The size is that of its memory, which may be a little more.
runtime::Block describe_buffer(const LogicalDevice& device, VkBuffer buffer);
void free_block(const LogicalDevice& device, const runtime::Block& block);

inline VkBuffer buffer_of(runtime::Location location) { return std::bit_cast<VkBuffer>(location.block->handles[0]); }

}  // namespace weft::vulkan
