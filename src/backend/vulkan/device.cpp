// The Vulkan back end: one queue, a command buffer for each batch, and a timeline semaphore that counts the batches.
#include "backend/vulkan/device.hpp"

#include <atomic>
#include <chrono>
#include <deque>

#include "backend/vulkan/memory.hpp"
#include "backend/vulkan/pipeline.hpp"
#include "backend/vulkan/recorder.hpp"

namespace weft::vulkan {
namespace {

using runtime::Location;
using runtime::Ticket;

/// Blocking costs about 30 microseconds more than polling, which matters only for a short wait.
constexpr std::chrono::microseconds polling_time(1000);

Owned<VkSemaphore> create_timeline(const LogicalDevice& device) {
  auto type = tagged<VkSemaphoreTypeCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  type.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
  auto info = tagged<VkSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO);
  info.pNext = &type;
  return {device, device.vk.CreateSemaphore, device.vk.DestroySemaphore, info, "create a semaphore"};
}

class VulkanDevice final : public SharableBackend {
 public:
  VulkanDevice(std::shared_ptr<const Instance> instance, Snapshot snapshot, const Handles* adopted)
      : device_(std::move(instance), std::move(snapshot), adopted),
        target_(choose_target(device_.snapshot)),
        layout_(create_pipeline_layout(device_)),
        timeline_(create_timeline(device_)),
        recorder_(device_, layout_.handle) {}

  const LogicalDevice& logical() const override { return device_; }
  const DeviceInfo& info() const override { return device_.snapshot.info; }
  const ir::Target& target() const override { return target_; }
  double nanoseconds_per_tick() const override { return device_.snapshot.nanoseconds_per_tick; }

  runtime::Block allocate(std::uint64_t size, runtime::MemoryKind kind) override {
    return allocate_block(device_, size, kind);
  }
  void free(const runtime::Block& block) noexcept override { free_block(device_, block); }

  std::unique_ptr<runtime::Executable> compile(const ir::Module& module, const runtime::DiskCache& cache) override {
    return std::make_unique<Pipeline>(device_, layout_.handle, module, cache);
  }

  Ticket completed() override {
    Ticket ticket = 0;
    check(device_.vk.GetSemaphoreCounterValue(device_.handle, timeline_.handle, &ticket), "check on queued work");
    return ticket;
  }

  void wait(Ticket ticket) override {
    if (ticket <= waited_for_) return;
    // A software driver needs the core that polling would take.
    if (info().kind != DeviceKind::software) {
      const auto deadline = std::chrono::steady_clock::now() + polling_time;
      while (completed() < ticket && std::chrono::steady_clock::now() < deadline) {
      }
    }
    auto wait_info = tagged<VkSemaphoreWaitInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO);
    wait_info.semaphoreCount = 1;
    wait_info.pSemaphores = &timeline_.handle;
    wait_info.pValues = &ticket;
    check(device_.vk.WaitSemaphores(device_.handle, &wait_info, UINT64_MAX), "wait for queued work");
    waited_for_ = ticket;
  }

  void dispatch(const runtime::Executable& kernel, runtime::Groups groups,
                std::span<const std::byte> arguments) override {
    recording().dispatch(static_cast<const Pipeline&>(kernel).handle(), groups, arguments);
  }
  void dispatch_indirect(const runtime::Executable& kernel, Location groups,
                         std::span<const std::byte> arguments) override {
    recording().dispatch_indirect(static_cast<const Pipeline&>(kernel).handle(), groups, arguments);
  }
  void copy(Location from, Location to, std::uint64_t size) override { recording().copy(from, to, size); }
  void fill(Location to, std::uint64_t size, std::uint32_t word) override { recording().fill(to, size, word); }
  void timestamp(Location to) override { recording().timestamp(to); }
  void barrier() override { (diverted_ != nullptr ? *diverted_ : recorder_).barrier(); }

  std::unique_ptr<runtime::Executable> bake(FunctionRef<void()> add) override {
    auto baked = std::make_unique<Baked>(create_batch(VK_COMMAND_BUFFER_LEVEL_SECONDARY));
    const auto inheritance = tagged<VkCommandBufferInheritanceInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO);
    auto begin_info = tagged<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    begin_info.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    begin_info.pInheritanceInfo = &inheritance;
    check(device_.vk.BeginCommandBuffer(baked->batch.commands, &begin_info), "record a graph");
    divert(baked->batch.commands, add);
    check(device_.vk.EndCommandBuffer(baked->batch.commands), "record a graph");
    return baked;
  }
  void replay(const runtime::Executable& baked) override {
    recording().execute(static_cast<const Baked&>(baked).batch.commands);
  }

  void share_queue() override { shares_queue_ = true; }
  void record_into(VkCommandBuffer commands, const Stages& stages, Location flag, FunctionRef<void()> add) override {
    divert(commands, [&] {
      diverted_->wait_for(stages.before);
      add();
      if (flag.block != nullptr) {
        diverted_->show_to(0);
        diverted_->fill(flag, sizeof(std::uint32_t), 1);
      }
      diverted_->show_to(stages.after);
    });
  }

  void submit(Ticket ticket) override {
    if (shares_queue_) {
      recorder_.show_to(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    } else {
      recorder_.show_to_host();
    }
    VkCommandBuffer commands = recorder_.end();
    check(device_.vk.EndCommandBuffer(commands), "record commands");
    auto signal = tagged<VkTimelineSemaphoreSubmitInfo>(VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    signal.signalSemaphoreValueCount = 1;
    signal.pSignalSemaphoreValues = &ticket;
    auto submit_info = tagged<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    submit_info.pNext = &signal;
    submit_info.commandBufferCount = 1;
    submit_info.pCommandBuffers = &commands;
    submit_info.signalSemaphoreCount = 1;
    submit_info.pSignalSemaphores = &timeline_.handle;
    check(device_.vk.QueueSubmit(device_.queue, 1, &submit_info, VK_NULL_HANDLE), "submit work");
    batches_.back().ticket = ticket;
  }

 private:
  struct Batch {
    Owned<VkCommandPool> pool;
    VkCommandBuffer commands = nullptr;
    Ticket ticket = 0;
  };

  struct Baked : runtime::Executable {
    explicit Baked(Batch commands) : batch(std::move(commands)) {}
    Batch batch;
  };

  Batch create_batch(VkCommandBufferLevel level) const {
    auto pool_info = tagged<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    if (level == VK_COMMAND_BUFFER_LEVEL_PRIMARY) pool_info.flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT;
    pool_info.queueFamilyIndex = device_.snapshot.queue_family;
    Batch batch{
        {device_, device_.vk.CreateCommandPool, device_.vk.DestroyCommandPool, pool_info, "create a command pool"}};
    auto buffer_info = tagged<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    buffer_info.commandPool = batch.pool.handle;
    buffer_info.level = level;
    buffer_info.commandBufferCount = 1;
    check(device_.vk.AllocateCommandBuffers(device_.handle, &buffer_info, &batch.commands), "create a command buffer");
    return batch;
  }

  void divert(VkCommandBuffer commands, FunctionRef<void()> add) {
    Recorder recorder(device_, layout_.handle);
    recorder.begin(commands);
    diverted_ = &recorder;
    const std::unique_ptr<Recorder*, void (*)(Recorder**)> until_done(&diverted_, [](Recorder** to) { *to = nullptr; });
    add();
  }

  Recorder& recording() {
    if (diverted_ != nullptr) return *diverted_;
    if (recorder_.is_open()) return recorder_;
    if (!batches_.empty() && (batches_.front().ticket <= waited_for_ || batches_.front().ticket <= completed())) {
      wait(batches_.front().ticket);  // Returns at once, and lets a validation layer know.
      batches_.push_back(std::move(batches_.front()));
      batches_.pop_front();
      check(device_.vk.ResetCommandPool(device_.handle, batches_.back().pool.handle, 0), "reuse a command buffer");
    } else {
      batches_.push_back(create_batch(VK_COMMAND_BUFFER_LEVEL_PRIMARY));
    }
    auto begin_info = tagged<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    begin_info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    check(device_.vk.BeginCommandBuffer(batches_.back().commands, &begin_info), "record commands");
    recorder_.begin(batches_.back().commands);
    if (shares_queue_) recorder_.wait_for(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    return recorder_;
  }

  LogicalDevice device_;
  ir::Target target_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkSemaphore> timeline_;
  Recorder recorder_;
  Recorder* diverted_ = nullptr;
  bool shares_queue_ = false;
  std::deque<Batch> batches_;           // Oldest first.
  std::atomic<Ticket> waited_for_ = 0;  // Some batch that is known to be done.
};

}  // namespace

std::unique_ptr<runtime::Backend> open_device(std::shared_ptr<const Instance> instance, Snapshot snapshot,
                                              const Handles* adopted) {
  return std::make_unique<VulkanDevice>(std::move(instance), std::move(snapshot), adopted);
}

}  // namespace weft::vulkan
