// Writes commands into a command buffer, with the narrowest barriers that do.
#pragma once

#include <optional>

#include "backend/vulkan/logical_device.hpp"
#include "runtime/backend.hpp"

namespace weft::vulkan {

class Recorder {
 public:
  Recorder(const LogicalDevice& device, VkPipelineLayout layout) : device_(device), layout_(layout) {}

  /// Barriers carry over from one command buffer to the next.
  void begin(VkCommandBuffer commands);
  void show_to_host();
  /// Barriers against commands that this recorder has not seen: any of Weft's, and others' in these stages.
  void wait_for(VkPipelineStageFlags stages);
  void show_to(VkPipelineStageFlags stages);
  /// Gives the command buffer back.
  VkCommandBuffer end() { return std::exchange(commands_, nullptr); }
  bool is_open() const { return commands_ != nullptr; }

  void dispatch(VkPipeline pipeline, runtime::Groups groups, std::span<const std::byte> arguments);
  void dispatch_indirect(VkPipeline pipeline, runtime::Location groups, std::span<const std::byte> arguments);
  /// Runs a secondary command buffer.
  void execute(VkCommandBuffer secondary);
  void copy(runtime::Location from, runtime::Location to, std::uint64_t size);
  void fill(runtime::Location to, std::uint64_t size, std::uint32_t word);
  void timestamp(runtime::Location to);
  void barrier();

 private:
  /// Emits what the barriers so far owe to a command of these stages.
  void enter(VkPipelineStageFlags stages);
  void bind(VkPipeline pipeline, std::span<const std::byte> arguments);
  void emit_barrier(VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags access);
  void emit_full_barrier(VkPipelineStageFlags from, VkPipelineStageFlags to);

  const LogicalDevice& device_;
  VkPipelineLayout layout_;
  std::optional<Owned<VkQueryPool>> timestamps_;
  std::uint32_t next_timestamp_ = 0;

  VkCommandBuffer commands_ = nullptr;
  VkPipeline bound_ = VK_NULL_HANDLE;
  VkPipelineStageFlags in_buffer_ = 0;
  VkPipelineStageFlags since_barrier_ = 0;
  std::array<VkPipelineStageFlags, 3> owed_ = {};  // By stage: those that it has yet to wait for.
};

}  // namespace weft::vulkan
