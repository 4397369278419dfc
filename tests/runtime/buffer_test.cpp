#include <array>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Buffers);

struct Padded {
  std::uint8_t tag;
  std::uint32_t count;
};
WEFT_STRUCT(Padded, tag, count);

using Bytes3 = std::array<std::uint8_t, 3>;

TEST_P(Buffers, HoldWhatTheyAreMadeFrom) {
  EXPECT_EQ(Buffer(device, std::array{1, 2, 3}).to_vector(), (std::vector{1, 2, 3}));
  EXPECT_EQ(Buffer<float>::zeros(device, 3).to_vector(), std::vector(3, 0.F));
  EXPECT_EQ(Buffer<std::int16_t>::filled(device, 5, -2).to_vector(), std::vector<std::int16_t>(5, -2));
  EXPECT_EQ(Buffer<bool>::filled(device, 3, true).to_vector(), std::vector(3, true));
  EXPECT_TRUE(Buffer<float>::zeros(device, 0).to_vector().empty());
  EXPECT_EQ(Scalar<std::int64_t>(device, -5).get(), -5);
}

TEST_P(Buffers, TransferAnySizeAtAnyOffset) {
  for (const std::size_t size : {0U, 1U, 5U, 4099U, (4U << 20) + 1, (21U << 20) + 3}) {
    const auto values = random_bits<std::uint8_t>(size, size);
    EXPECT_TRUE(same_bytes(Guarded(device, values, 3).to_vector(), values));
  }
}

TEST_P(Buffers, SmallTransfersReserveLittleMemory) {
  device.trim();
  const std::uint64_t before = device.counters().reserved_bytes;
  EXPECT_EQ(Buffer(device, {7}).to_vector()[0], 7);
  EXPECT_LE(device.counters().reserved_bytes - before, 2U << 20);
}

TEST_P(Buffers, SlicesCountInElementsAndKeepTheirMemory) {
  const Slice<std::uint64_t> tail = Buffer<std::uint64_t>(device, {1, 2, 3, 4}).slice(1, 3).slice(1, 2);
  const auto other = Buffer<std::uint64_t>::filled(device, 4, 9);
  std::array<std::uint64_t, 2> read{};
  tail.read(read);
  EXPECT_EQ(read, (std::array<std::uint64_t, 2>{3, 4}));
}

TEST_P(Buffers, ReadAsyncSeesOnlyEarlierWork) {
  const Buffer x(device, {1, 2, 3});
  const Readback<int> before = x.read_async();
  fill(x, 9);
  static_cast<void>(x.read_async());  // Dropped while in flight.
  EXPECT_EQ(x.to_vector(), (std::vector{9, 9, 9}));
  EXPECT_TRUE(before.ready());
  EXPECT_EQ(before.get(), (std::vector{1, 2, 3}));
}

TEST_P(Buffers, FillTouchesOnlyItsSlice) {
  for (const std::size_t size : {1U, 4U, 70'001U}) {
    for (const std::size_t offset : {0U, 1U}) {
      const Guarded bytes(device, std::vector<std::uint8_t>(size), offset);
      fill(bytes.slice(), 0xab);
      EXPECT_TRUE(same_bytes(bytes.to_vector(), std::vector<std::uint8_t>(size, 0xab)));
      const Guarded triples(device, std::vector<Bytes3>(size), offset);
      fill(triples.slice(), {1, 2, 3});
      EXPECT_TRUE(same_bytes(triples.to_vector(), std::vector<Bytes3>(size, {1, 2, 3})));
    }
  }
  const auto longs = Buffer<std::uint64_t>::filled(device, 3, 1);
  EXPECT_EQ(longs.to_vector(), std::vector<std::uint64_t>(3, 1));
}

TEST_P(Buffers, CopyAndCloneAreByteForByte) {
  const auto values = random_bits<Padded>(1001);
  const Buffer original(device, values);
  const Buffer<Padded> clone = original.clone();
  fill(original, {});
  const Guarded target(device, std::vector<Padded>(1001), 1);
  copy(clone, target.slice());
  copy(target.slice(), target.slice());
  EXPECT_TRUE(same_bytes(target.to_vector(), values));
}

TEST_P(Buffers, BitcastKeepsTheBytes) {
  const Buffer x(device, {1.F, -2.F});
  EXPECT_EQ(x.slice(1, 1).bitcast<std::uint32_t>().to_vector(), std::vector{0xc0000000U});
  EXPECT_EQ(x.bitcast<std::uint8_t>().size(), 8U);
  EXPECT_TRUE(throws<InvalidArgument>([&] { x.bitcast<Bytes3>(); }, {"8 bytes", "u8[3]"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { x.bitcast<std::uint8_t>().slice(1, 4).bitcast<float>(); }, {"alignment"}));
}

TEST_P(Buffers, AnyBufferCarriesItsType) {
  const AnyBuffer any = Buffer(device, {1.5F, 2.5F});
  EXPECT_EQ(any.type(), Type::f32);
  EXPECT_EQ(cast(any, Type::i16).as<std::int16_t>().to_vector(), (std::vector<std::int16_t>{1, 2}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { any.as<int>(); }, {"f32", "i32"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { any.read_only().as<float>(); }, {"read-only"}));
}

TEST_P(Buffers, MoveBetweenDevices) {
  const Device other = Device::open(device.info().id.ends_with("minimal") ? "vulkan" : "vulkan,minimal");
  const Buffer here(device, {1, 2, 3});
  const Buffer<int> there = here.to(other);
  EXPECT_EQ(there.device(), other);
  EXPECT_EQ(there.to_vector(), (std::vector{1, 2, 3}));
  const Kernel add = [](Item<const int> a, Item<int> b) { b += a; };
  EXPECT_TRUE(throws<InvalidArgument>([&] { add(here, there); }, {"argument 2", "another device"}));
}

TEST_P(Buffers, RefuseBadRanges) {
  const auto x = Buffer<int>::zeros(device, 10);
  std::vector<int> nine(9);
  EXPECT_TRUE(throws<InvalidArgument>([&] { x.slice(4, 7); }, {"7 elements at 4", "10"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { x.slice(2, SIZE_MAX); }, {"does not fit"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { x.read(nine); }, {"40", "36"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { x.write(nine); }, {"40", "36"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { copy(x, x.first(9)); }, {"10", "9"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { copy(x.first(6), x.slice(4, 6)); }, {"overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { copy(x, x.bitcast<float>()); }, {"f32", "i32"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { Slice<int>().to_vector(); }, {"no buffer"}));
}

}  // namespace
}  // namespace weft::test
