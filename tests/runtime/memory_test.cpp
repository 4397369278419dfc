#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t, std::uint8_t;

WEFT_DEVICE_SUITE(Memory);

TEST_P(Memory, ThousandsOfBuffersShareAFewBlocksAndNeverOverlap) {
  std::mt19937 engine(1);
  const Counters before = device.counters();
  std::vector<std::pair<Buffer<uint32_t>, uint32_t>> alive(5000);
  for (uint32_t i = 0; i < 12'000; ++i) {
    const uint32_t byte = i % 251;
    alive[i < alive.size() ? i : engine() % alive.size()] = {
        Buffer<uint32_t>::filled(device, 1 + (engine() % 700), byte), byte};
  }
  EXPECT_LT(device.counters().allocations - before.allocations, 20U);
  for (std::size_t i = 0; i < alive.size(); i += 10) {
    ASSERT_EQ(alive[i].first.to_vector(), std::vector(alive[i].first.size(), alive[i].second));
  }
  alive.clear();
  device.trim();
  EXPECT_EQ(device.counters().used_bytes, before.used_bytes);
  EXPECT_LE(device.counters().reserved_bytes, before.reserved_bytes);
}

TEST_P(Memory, GrowingBuffersLeaveNoTrail) {
  device.trim();
  constexpr std::size_t largest = 100 << 20;
  for (std::size_t size = 40 << 20; size <= largest; size += 2 << 20) Buffer<uint8_t>::uninitialized(device, size);
  EXPECT_LE(device.counters().reserved_bytes, 3 * largest);
  device.trim();
}

TEST_P(Memory, AnAllocationTooLargeIsRefusedAndHarmsNothing) {
  const Buffer kept(device, {1, 2, 3});
  const std::uint64_t limit = device.info().limits.allocation_bytes;
  EXPECT_TRUE(throws<OutOfMemory>([&] { Buffer<uint8_t>::zeros(device, limit + 1); }, {std::to_string(limit)}));
  EXPECT_TRUE(throws<OutOfMemory>([&] { Buffer<double>::zeros(device, (SIZE_MAX / 8) + 2); }, {"f64"}));
  EXPECT_EQ(kept.clone().to_vector(), (std::vector{1, 2, 3}));
}

TEST_P(Memory, RunningOutLeavesTheDeviceUsable) {
  const Buffer kept(device, {1, 2, 3});
  const std::uint64_t size = std::min(device.info().limits.allocation_bytes, device.info().memory / 3);
  const auto hoard = [&] {
    std::vector<Buffer<uint8_t>> buffers;
    for (std::uint64_t held = 0; held <= device.info().memory; held += size)
      buffers.push_back(Buffer<uint8_t>::uninitialized(device, size));
  };
  EXPECT_TRUE(throws<OutOfMemory>(hoard, {"bytes"}));
  // This fits no block that was just freed.
  EXPECT_EQ(Buffer<uint8_t>::uninitialized(device, size / 2).size(), size / 2);
  EXPECT_EQ(sum(kept).get(), 6);
  device.trim();
}

}  // namespace
}  // namespace weft::test
