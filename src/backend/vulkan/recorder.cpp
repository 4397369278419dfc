#include "backend/vulkan/recorder.hpp"

#include <utility>

#include "backend/vulkan/memory.hpp"

namespace weft::vulkan {
namespace {

constexpr std::uint32_t timestamp_slots = 256;

constexpr VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkPipelineStageFlags indirect = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
constexpr VkPipelineStageFlags ours = compute | transfer | indirect;

struct Stage {
  VkPipelineStageFlags bit;
  VkAccessFlags reads;
  VkAccessFlags writes;
};
constexpr std::array<Stage, 3> all_stages{{{compute, VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT},
                                           {transfer, VK_ACCESS_TRANSFER_READ_BIT, VK_ACCESS_TRANSFER_WRITE_BIT},
                                           {indirect, VK_ACCESS_INDIRECT_COMMAND_READ_BIT, 0}}};

Owned<VkQueryPool> create_timestamps(const LogicalDevice& device) {
  auto info = tagged<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
  info.queryType = VK_QUERY_TYPE_TIMESTAMP;
  info.queryCount = timestamp_slots;
  return {device, device.vk.CreateQueryPool, device.vk.DestroyQueryPool, info, "create a query pool"};
}

}  // namespace

void Recorder::begin(VkCommandBuffer commands) {
  commands_ = commands;
  bound_ = VK_NULL_HANDLE;
  in_buffer_ = 0;
}

void Recorder::show_to_host() { emit_barrier(in_buffer_, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT); }

void Recorder::wait_for(VkPipelineStageFlags stages) { emit_full_barrier(stages | ours, ours); }

void Recorder::show_to(VkPipelineStageFlags stages) {
  emit_full_barrier(ours, stages | ours | VK_PIPELINE_STAGE_HOST_BIT);
}

void Recorder::emit_full_barrier(VkPipelineStageFlags from, VkPipelineStageFlags to) {
  auto barrier = tagged<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
  barrier.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
  barrier.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  device_.vk.CmdPipelineBarrier(commands_, from, to, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  since_barrier_ = 0;
  owed_ = {};
}

void Recorder::barrier() {
  for (VkPipelineStageFlags& owed : owed_) owed |= since_barrier_;
  since_barrier_ = 0;
}

void Recorder::enter(VkPipelineStageFlags stages) {
  VkPipelineStageFlags from = 0;
  VkAccessFlags access = 0;
  for (std::size_t i = 0; i < all_stages.size(); ++i) {
    if ((stages & all_stages[i].bit) == 0) continue;
    from |= std::exchange(owed_[i], 0);
    access |= all_stages[i].reads | all_stages[i].writes;
  }
  if (from != 0) emit_barrier(from, stages, access);
  since_barrier_ |= stages;
  in_buffer_ |= stages;
}

void Recorder::emit_barrier(VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags access) {
  auto barrier = tagged<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
  for (const Stage& stage : all_stages) {
    if ((from & stage.bit) != 0) barrier.srcAccessMask |= stage.writes;
  }
  barrier.dstAccessMask = access;
  device_.vk.CmdPipelineBarrier(commands_, from, to, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void Recorder::bind(VkPipeline pipeline, std::span<const std::byte> arguments) {
  const DeviceFunctions& vk = device_.vk;
  if (pipeline != std::exchange(bound_, pipeline))
    vk.CmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  if (!arguments.empty()) {
    vk.CmdPushConstants(commands_, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                        static_cast<std::uint32_t>(arguments.size()), arguments.data());
  }
}

void Recorder::dispatch(VkPipeline pipeline, runtime::Groups groups, std::span<const std::byte> arguments) {
  enter(compute);
  bind(pipeline, arguments);
  device_.vk.CmdDispatch(commands_, groups[0], groups[1], groups[2]);
}

void Recorder::dispatch_indirect(VkPipeline pipeline, runtime::Location groups, std::span<const std::byte> arguments) {
  enter(indirect | compute);
  bind(pipeline, arguments);
  device_.vk.CmdDispatchIndirect(commands_, buffer_of(groups), groups.offset);
}

void Recorder::execute(VkCommandBuffer secondary) {
  enter(ours);
  device_.vk.CmdExecuteCommands(commands_, 1, &secondary);
  bound_ = VK_NULL_HANDLE;
}

void Recorder::copy(runtime::Location from, runtime::Location to, std::uint64_t size) {
  enter(transfer);
  const VkBufferCopy region{from.offset, to.offset, size};
  device_.vk.CmdCopyBuffer(commands_, buffer_of(from), buffer_of(to), 1, &region);
}

void Recorder::fill(runtime::Location to, std::uint64_t size, std::uint32_t word) {
  enter(transfer);
  device_.vk.CmdFillBuffer(commands_, buffer_of(to), to.offset, size, word);
}

void Recorder::timestamp(runtime::Location to) {
  const DeviceFunctions& vk = device_.vk;
  if (!timestamps_) timestamps_.emplace(create_timestamps(device_));
  const std::uint32_t slot = next_timestamp_++ % timestamp_slots;
  // The barriers keep the kernel between two timestamps from overlapping any other work.
  barrier();
  enter(transfer);
  vk.CmdResetQueryPool(commands_, timestamps_->handle, slot, 1);
  vk.CmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_->handle, slot);
  vk.CmdCopyQueryPoolResults(commands_, timestamps_->handle, slot, 1, buffer_of(to), to.offset, sizeof(std::uint64_t),
                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  barrier();
}

}  // namespace weft::vulkan
