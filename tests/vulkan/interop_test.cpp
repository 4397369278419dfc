// Weft on an application's device, buffers and command buffers.
#include <numeric>
#include <thread>

#include "splats/gpu.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using examples::Gpu;
using std::uint32_t;
using Words = std::vector<uint32_t>;

const Kernel add_to_each = [](Val<uint32_t> addend, Item<uint32_t> x) { x += addend; };
const Kernel set_one = [](Thread, Val<uint32_t> at, Global<uint32_t> x) { x[at] = 1; };

class Interop : public testing::Test {
 protected:
  static constexpr std::size_t words = 10'000;

  Words mapped(std::size_t first, std::size_t count) const {
    const uint32_t* start = static_cast<const uint32_t*>(own.mapped) + first;
    return {start, start + count};
  }
  /// Runs a frame that holds only this work.
  vulkan::Recorded run(FunctionRef<void()> work) const {
    gpu->begin(frame);
    vulkan::Recorded recorded = vulkan::record(device, frame.commands, work);
    gpu->submit(frame);
    gpu->wait(frame);
    return recorded;
  }

  std::shared_ptr<Gpu> gpu = std::make_shared<Gpu>();
  Device device = vulkan::adopt(gpu->handles, gpu->created_with, gpu);
  Gpu::Buffer own = gpu->make_buffer(4 * words, 0, true);
  Slice<uint32_t> all = vulkan::wrap<uint32_t>(device, own.handle, 0, words);
  Gpu::Frame frame = gpu->make_frame();
};

TEST_F(Interop, KeepsRangesOfOneBufferInOrderAndApart) {
  fill(all, 5);
  const auto middle = vulkan::wrap<uint32_t>(device, own.handle, 4, 2);
  const std::uint64_t barriers = device.counters().barriers;
  add_to_each(2, middle);
  EXPECT_EQ(device.counters().barriers, barriers + 1);
  device.wait();
  EXPECT_EQ(mapped(0, 4), (Words{5, 7, 7, 5}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { copy(all.first(2), middle); }, {"overlap"}));
  EXPECT_EQ(vulkan::range_of(middle).buffer, own.handle);
  EXPECT_EQ(vulkan::range_of(middle).offset, 4U);
}

TEST_F(Interop, RefusesRangesThatCannotBe) {
  EXPECT_TRUE(throws<InvalidArgument>([&] { vulkan::wrap<uint32_t>(device, own.handle, 0, 2 * words); }, {"not fit"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { vulkan::wrap<uint32_t>(device, own.handle, 2, 1); }, {"offset 2"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { vulkan::wrap<uint32_t>(device, VK_NULL_HANDLE, 0, 1); }, {"null"}));
}

TEST_F(Interop, SubmitsOnlyDuringCalls) {
  const std::uint64_t before = device.counters().submissions;
  fill(all, 1);
  add_to_each(1, all);
  EXPECT_EQ(device.counters().submissions, before + 2);
  device.wait();
}

TEST_F(Interop, RecordsBetweenTheApplicationsCommandsWithFramesInFlight) {
  constexpr uint32_t frames = 3;
  constexpr std::size_t length = words - frames;
  const Slice<uint32_t> data = all.first(length);
  const Graph doubling = device.record([&] { store(views::transform(data, [](auto x) { return 2 * x; }), data); });
  const std::uint64_t submissions = device.counters().submissions;

  std::vector<Gpu::Frame> flying;
  std::vector<vulkan::Recorded> held;
  for (uint32_t i = 0; i < frames; ++i) {
    const Gpu::Frame& each = flying.emplace_back(gpu->make_frame());
    gpu->begin(each);
    vkCmdFillBuffer(each.commands, own.handle, 0, 4 * length, i + 1);
    held.push_back(vulkan::record(device, each.commands, [&] {
      doubling.run();
      const auto sums = Buffer<uint32_t>::uninitialized(device, length);
      copy(inclusive_scan(data, sums).slice(), all.slice(length + i, 1));
      copy(sums, data);
    }));
  }
  EXPECT_EQ(device.counters().submissions, submissions);
  for (const Gpu::Frame& each : flying) gpu->submit(each);
  for (const Gpu::Frame& each : flying) gpu->wait(each);
  EXPECT_EQ(mapped(0, 3), (Words{6, 12, 18}));
  EXPECT_EQ(mapped(length, frames), (Words{2 * length, 4 * length, 6 * length}));
  EXPECT_GE(device.counters().used_bytes, frames * 4 * length);
  held.clear();
  EXPECT_EQ(device.counters().used_bytes, 0U);
}

TEST_F(Interop, ReportsFaultsOnceToAnyThread) {
  const Scalar<uint32_t> at(device, words);
  const Graph graph = device.record([&] { set_one.with_groups(1)(at, all); });
  gpu->begin(frame);
  vulkan::Recorded recorded = vulkan::record(device, frame.commands, [&] { graph.run(); });
  device.check_faults();
  gpu->submit(frame);
  gpu->wait(frame);
  EXPECT_TRUE(throws<KernelFault>([&] { all.to_vector(); }, {"index 10000"}));
  std::thread([&] { EXPECT_TRUE(throws<KernelFault>([&] { device.check_faults(); }, {"index 10000"})); }).join();
  device.check_faults();

  at.set(3);
  recorded = run([&] { graph.run(); });
  device.check_faults();
  run([&] { set_one.with_groups(1)(12'345U, all); });
  EXPECT_TRUE(throws<KernelFault>([&] { device.check_faults(); }, {"index 12345"})) << "it outlives its recording";
}

TEST_F(Interop, WritesNothingIfTheWorkThrows) {
  fill(all, 1);
  gpu->begin(frame);
  const auto work = [&] {
    fill(all, 2);
    all.to_vector();
  };
  EXPECT_TRUE(throws<InvalidArgument>([&] { (void)vulkan::record(device, frame.commands, work); }, {"inside record"}));
  gpu->submit(frame);
  gpu->wait(frame);
  EXPECT_EQ(mapped(0, 1), Words{1});
}

TEST(Adoption, UsesOnlyWhatWasTurnedOn) {
  VkPhysicalDeviceTimelineSemaphoreFeatures timeline{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES};
  VkPhysicalDeviceBufferDeviceAddressFeatures address{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
                                                      &timeline};
  VkPhysicalDeviceFeatures core{.shaderInt64 = VK_TRUE};
  timeline.timelineSemaphore = address.bufferDeviceAddress = VK_TRUE;
  const Gpu gpu([&](vulkan::DeviceFeatures& /*wanted*/, VkDeviceCreateInfo& info) {
    info.pNext = &address;
    info.pEnabledFeatures = &core;
  });
  const Device device = vulkan::adopt(gpu.handles, gpu.created_with);
  EXPECT_FALSE(device.info().features.narrow_memory || device.info().features.subgroups);
  EXPECT_EQ(sum(Buffer<std::uint8_t>(device, {200, 100, 7})).get(), 307U);
  EXPECT_TRUE(throws<Unsupported>([&] { sum(Buffer<double>(device, {1})); }, {"float64"}));

  address.bufferDeviceAddress = VK_FALSE;
  EXPECT_TRUE(throws<Unsupported>([&] { vulkan::adopt(gpu.handles, gpu.created_with); }, {"bufferDeviceAddress"}));
  vulkan::Handles wrong = gpu.handles;
  wrong.queue_family = 99;
  EXPECT_TRUE(throws<Unsupported>([&] { vulkan::adopt(wrong, gpu.created_with); }, {"family 99"}));
}

TEST(Sharing, PutsQueuedWorkBeforeTheApplications) {
  const Device device = Device::open("vulkan");
  const auto from = Buffer<uint32_t>::filled(device, 2, 4);
  const auto to = Buffer<uint32_t>::zeros(device, 3);
  add_to_each(1, from);
  const vulkan::Handles handles = vulkan::share(device);

  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, handles.queue_family};
  VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
  examples::expect(vkCreateCommandPool(handles.device, &pool, nullptr, &one.commandPool));
  VkCommandBuffer commands = nullptr;
  examples::expect(vkAllocateCommandBuffers(handles.device, &one, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  examples::expect(vkBeginCommandBuffer(commands, &begin));
  const vulkan::Range source = vulkan::range_of(from);
  const vulkan::Range target = vulkan::range_of(to.slice(1, 2));
  const VkBufferCopy region{source.offset, target.offset, source.size};
  vkCmdCopyBuffer(commands, source.buffer, target.buffer, 1, &region);
  examples::expect(vkEndCommandBuffer(commands));
  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  examples::expect(vkQueueSubmit(handles.queue, 1, &submit, VK_NULL_HANDLE));

  EXPECT_EQ(to.to_vector(), (Words{0, 5, 5}));
  vkDestroyCommandPool(handles.device, one.commandPool, nullptr);
}

}  // namespace
}  // namespace weft::test
