// Slices whose length is on the device.
#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

WEFT_DEVICE_SUITE(Counted);

const Kernel add_index = [](ItemIndex i, Item<const uint32_t> x, Item<uint32_t> y) { y = x + i.item_id() + i.items(); };

TEST_P(Counted, ItemKernelsStopAtTheCount) {
  constexpr uint32_t capacity = 400'003;
  const auto values = random_bits<uint32_t>(capacity);
  const Guarded x(device, values, 1);
  const Scalar<uint32_t> count(device);
  for (const uint32_t claimed : {0U, 1U, 777U, 399'999U, capacity, ~0U}) {
    const Guarded y(device, std::vector<uint32_t>(capacity, 5), 1);
    count.set(claimed);
    add_index(x.slice().first(count), y.slice());
    const uint32_t length = std::min(claimed, capacity);
    std::vector<uint32_t> wanted(capacity, 5);
    for (uint32_t i = 0; i < length; ++i) wanted[i] = values[i] + i + length;
    EXPECT_TRUE(same_bytes(y.to_vector(), wanted)) << claimed;
  }
}

TEST_P(Counted, GroupKernelsCoverTheCount) {
  const Kernel note = [](Thread t, Global<const std::uint8_t> x, Global<uint32_t> seen) {
    atomic_max(seen[0], x.size());
    atomic_max(seen[1], t.groups());
    atomic_max(seen[2], t.group_id() + 1);
  };
  const auto x = Buffer<std::uint8_t>::zeros(device, 140'000);
  const Buffer<uint32_t> words(device, {9, 0, 9});
  for (const uint32_t length : {0U, 5U, 139'999U}) {
    fill(words.slice(1, 1), length);
    const auto counted = x.first(words.slice(1, 1));
    const auto seen = Buffer<uint32_t>::zeros(device, 3);
    note.with_threads(1).covering(counted, 2)(counted, seen);
    EXPECT_EQ(seen.to_vector(), (std::vector{length, (length + 1) / 2, (length + 1) / 2}));
  }
}

TEST_P(Counted, TheTailIsOutOfRange) {
  const Kernel poke = [](Thread, Global<int> x) { x[3] = 1; };
  const auto x = Buffer<int>::zeros(device, 8);
  poke.with_groups(1)(x.first(Scalar<uint32_t>(device, 3)));
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"index 3", "length 3"}));
  EXPECT_EQ(x.to_vector(), std::vector(8, 0));
}

TEST_P(Counted, LengthsThatDisagreeAreFaults) {
  const auto x = Buffer<uint32_t>::zeros(device, 10);
  const Guarded y(device, std::vector<uint32_t>(4), 0);
  const Scalar<uint32_t> six(device, 6);
  add_index(x.first(six), y.slice());
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"6 items", "room for 4"}));
  add_index(x.first(six), y.slice().first(Scalar<uint32_t>(device, 2)));
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"6 items", "another has 2"}));
  EXPECT_EQ(y.to_vector().size(), 4U);
}

TEST_P(Counted, BufferOperationsFollowTheCount) {
  const Buffer x(device, {1.F, 2.F, 3.F, 4.F});
  const Scalar<uint32_t> count(device, 2);
  const Slice<float> two = x.first(count);
  EXPECT_EQ(two.capacity(), 4U);
  EXPECT_EQ(two.size(), 2U);
  EXPECT_EQ(cast<int>(two).to_vector(), (std::vector{1, 2}));
  const Buffer<float> clone = two.clone();
  fill(two, 0);
  count.set(3);
  EXPECT_EQ(clone.to_vector(), (std::vector{1.F, 2.F}));
  EXPECT_EQ(two.to_vector(), (std::vector{0.F, 0.F, 3.F}));
  EXPECT_EQ(two.first(1).size(), 1U);
}

TEST_P(Counted, RefusesWhatWouldRace) {
  const auto x = Buffer<uint32_t>::zeros(device, 4);
  EXPECT_TRUE(throws<InvalidArgument>([&] { fill(x.first(x.slice(0, 1)), 1); }, {"holds the count"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { x.first(x); }, {"one word"}));
}

}  // namespace
}  // namespace weft::test
