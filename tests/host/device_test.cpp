// Opening the host device, sharing memory with it, and how it uses threads and the disk.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t;
using Words = std::vector<uint32_t>;

const Kernel add_one = [](Item<const uint32_t> x, Item<uint32_t> y) { y = x + 1; };

TEST(HostDevice, IsPreferredToAVulkanDriverOnTheCpu) {
  const std::vector<DeviceInfo> all = devices();
  const auto host = std::ranges::find(all, "host", &DeviceInfo::id);
  ASSERT_NE(host, all.end());
  EXPECT_EQ(host->kind, DeviceKind::host);
  EXPECT_TRUE(std::all_of(all.begin(), host, [](const DeviceInfo& info) { return info.kind < DeviceKind::host; }));
  EXPECT_EQ(Device::host(), Device::open("host"));
}

TEST(HostDevice, TakesOptions) {
  const DeviceInfo info = Device::open("host,threads=1,subgroup=2").info();
  EXPECT_EQ(info.id, "host,threads=1,subgroup=2");
  EXPECT_EQ(info.compute_units, 1);
  EXPECT_EQ(info.subgroup_size, 2);
}

TEST(HostDevice, RefusesBadOptions) {
  for (const auto& [options, piece] : {std::pair("threads=0", "from 1 to"),
                                       {"threads", "from 1 to"},
                                       {"threads=2x", "\"2x\""},
                                       {"subgroup=12", "power of two"},
                                       {"subgroup=256", "to 128"},
                                       {"seed=-1", "\"-1\""},
                                       {"isa=mmx", "\"mmx\""},
                                       {"test=1", "no option"},
                                       {"", "no option"}}) {
    const std::string id = std::string("host,") + options;
    EXPECT_TRUE(throws<InvalidArgument>([&] { Device::open(id); }, {piece})) << id;
  }
}

TEST(HostDevice, LoadsAKernelThatAnotherDeviceCompiled) {
  const auto run = [](const char* id) {
    const Device device = Device::open(id);
    const Buffer<uint32_t> x(device, {1, 2, 3});
    add_one(x, x);
    EXPECT_EQ(x.to_vector(), (Words{2, 3, 4}));
    return device.counters();
  };
  run("host,threads=5");
  const Counters second = run("host,threads=6");
  EXPECT_EQ(second.compilations, 0);
  EXPECT_EQ(second.disk_cache_hits, 1);
}

TEST(HostMemory, IsAdoptedFromAVector) {
  Words numbers{1, 2, 3};
  const uint32_t* data = numbers.data();
  const Slice<uint32_t> tail = adopt(Device::host(), std::move(numbers)).slice(1, 2);
  add_one(tail, tail);
  EXPECT_EQ(as_span(tail).data(), data + 1);
  EXPECT_EQ(tail.to_vector(), (Words{3, 4}));
}

TEST(HostMemory, IsKeptAliveByAGraph) {
  const Device host = Device::host();
  auto number = std::make_shared<uint32_t>(1);
  const std::weak_ptr<uint32_t> watched = number;
  const Graph graph = host.record([&] {
    uint32_t* data = number.get();
    const Slice<uint32_t> x(wrap_memory(host, Type::u32, data, 1, std::move(number)));
    add_one(x, x);
  });
  ASSERT_FALSE(watched.expired());
  graph.run();
  EXPECT_EQ(*watched.lock(), 2U);
}

TEST(HostMemory, IsBorrowedAndReadyWhenACallReturns) {
  const Words input = random_bits<uint32_t>(1 << 18);
  Words output(input.size() + 2);
  const Slice<const uint32_t> from = borrow(Device::host(), input);
  add_one(from, borrow(Device::host(), std::span(output).subspan(1, input.size())));
  Words wanted(output.size());
  std::ranges::transform(input, wanted.begin() + 1, [](uint32_t x) { return x + 1; });
  EXPECT_TRUE(same_bytes(output, wanted));
  EXPECT_FALSE(from.untyped().writable());
}

TEST(HostMemory, IsFilledAtAnyAlignment) {
  std::vector<std::uint8_t> bytes(12);
  fill(borrow(Device::host(), std::span(bytes).subspan(1, 8)), 7);
  fill(borrow(Device::host(), std::span(bytes).first(0)), 9);
  EXPECT_EQ(bytes, (std::vector<std::uint8_t>{0, 7, 7, 7, 7, 7, 7, 7, 7, 0, 0, 0}));
}

TEST(HostMemory, IsViewedAsASpan) {
  const auto x = Buffer<uint32_t>::zeros(Device::host(), 4);
  std::ranges::fill(as_span(x.slice(1, 2)), 5);
  add_one(x, x);
  EXPECT_TRUE(std::ranges::equal(as_span(x), Words{1, 6, 6, 1}));
}

TEST(HostMemory, ThrowsItsFaultWhenViewed) {
  const Kernel overrun = [](Thread t, Global<uint32_t> x) { x[t.thread_id()] = 1U; };
  const auto x = Buffer<uint32_t>::zeros(Device::host(), 4);
  overrun.with_threads(5).with_groups(1)(x);
  EXPECT_TRUE(throws<KernelFault>([&] { as_span(x); }, {"index 4"}));
}

TEST(HostMemory, MayNotOverlapHoweverItWasBorrowed) {
  const Device device = Device::host();
  const auto buffer = Buffer<uint32_t>::zeros(device, 8);
  const std::span<uint32_t> elements = as_span(buffer);
  const Slice<uint32_t> tail = borrow(device, elements.last(7));
  for (const Slice<uint32_t>& head : {buffer.first(7), borrow(device, elements.first(7))}) {
    EXPECT_TRUE(throws<InvalidArgument>([&] { add_one(head, tail); }, {"overlap"}));
    EXPECT_TRUE(throws<InvalidArgument>([&] { copy(head, tail); }, {"overlap"}));
  }
}

TEST(HostMemory, MustBeAligned) {
  Words numbers(4);
  void* odd = reinterpret_cast<std::byte*>(numbers.data()) + 1;
  EXPECT_TRUE(throws<InvalidArgument>([&] { wrap_memory(Device::host(), Type::u32, odd, 2); }, {"at address"}));
}

#ifdef WEFT_VULKAN
// Lavapipe brings an LLVM of its own.
TEST(HostDevice, WorksBesideAVulkanDevice) {
  const Device vulkan = open_device("vulkan");
  Buffer<uint32_t> x(vulkan, {1, 2, 3});
  for (const Device& device : {Device::host(), vulkan, Device::open("host,subgroup=2")}) {
    x = x.to(device);
    add_one(x, x);
  }
  EXPECT_EQ(x.to_vector(), (Words{4, 5, 6}));
}

TEST(HostMemory, IsRefusedByOtherDevices) {
  const Device vulkan = open_device("vulkan");
  Words numbers{1, 2, 3};
  EXPECT_TRUE(throws<InvalidArgument>([&] { adopt(vulkan, std::move(numbers)); }, {"ordinary memory"}));
  EXPECT_EQ(numbers, (Words{1, 2, 3}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { as_span(Buffer(vulkan, numbers)); }, {"to_vector"}));
}
#endif

}  // namespace
}  // namespace weft::test
