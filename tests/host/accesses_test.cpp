// The patterns of access that the host device turns into whole vectors, and their near misses.
#include <algorithm>
#include <numeric>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t, std::uint8_t, std::uint16_t, std::uint64_t;
using Uint = Val<uint32_t>;

WEFT_DEVICE_SUITE(Accesses);

/// Not a whole number of vectors, nor of groups.
constexpr uint32_t items = 301;

/// Reads and writes at `index(i)`, which is written once for both the host and the device, for most i.
template <class T, class IndexOf>
void expect_moved(const Device& device, const IndexOf& index) {
  const auto skipped = [](auto i) { return (i < 3U) | ((i > 100U) & (i % 7U == 0U)); };
  const std::vector<T> table = random_bits<T>(5 * items);
  std::vector<T> gathered(items);
  std::vector<T> scattered(table.size());
  for (uint32_t i = 0; i < items; ++i) {
    if (!skipped(i)) gathered[i] = scattered[index(i)] = table[index(i)];
  }

  const Guarded<T> gather(device, std::vector<T>(items), 1);
  const Guarded<T> scatter(device, std::vector<T>(table.size()), 3);
  const Kernel move = [&](ItemIndex item, Global<const T> from, Item<T> mine, Global<T> to) {
    return_if(skipped(item.item_id()));
    mine = from[index(item.item_id())];
    to[index(item.item_id())] = mine;
  };
  move(Buffer(device, table), gather.slice(), scatter.slice());
  EXPECT_TRUE(same_bytes(gather.to_vector(), gathered));
  EXPECT_TRUE(same_bytes(scatter.to_vector(), scattered));
}

template <class IndexOf>
void expect_moved_at_each_size(const Device& device, const IndexOf& index) {
  expect_moved<uint8_t>(device, index);
  expect_moved<uint64_t>(device, index);
}

TEST_P(Accesses, StartBeforeTheBuffer) {
  expect_moved_at_each_size(device, [](auto i) { return i - 3U; });
}
TEST_P(Accesses, RunBackwards) {
  expect_moved_at_each_size(device, [](auto i) { return items - 1 - i; });
}
TEST_P(Accesses, SkipElements) {
  expect_moved_at_each_size(device, [](auto i) { return (3U * i) - 7U; });
}
TEST_P(Accesses, SkipBackwards) {
  expect_moved<uint16_t>(device, [](auto i) { return 2U * (items - i); });
}
TEST_P(Accesses, SkipTooFarForOneVector) {
  expect_moved<uint32_t>(device, [](auto i) { return 5U * i; });
}
TEST_P(Accesses, FollowRowsOfAnyWidth) {
  expect_moved_at_each_size(device, [](auto i) { return (i / 37U * 50U) + (i % 37U); });
  expect_moved<uint32_t>(device, [](auto i) { return (i / 32U * 41U) + (i % 32U); });
  expect_moved<uint32_t>(device, [](auto i) { return ((i + 1U) / 32U * 41U) + ((i + 1U) % 32U); });
}

TEST_P(Accesses, AreClampedAtTheEdges) {
  const std::vector<uint32_t> input = random_bits<uint32_t>(items);
  std::vector<uint32_t> wanted(items);
  for (uint32_t i = 0; i < items; ++i) wanted[i] = input[std::max(i, 2U) - 2] - input[std::min(i + 5, items - 1)];
  const Kernel difference = [](ItemIndex item, Global<const uint32_t> x, Item<uint32_t> y) {
    y = x[max(cast<int>(item.item_id()) - 2, 0)] - x[min(item.item_id() + 5, x.size() - 1)];
  };
  const auto output = Buffer<uint32_t>::zeros(device, items);
  difference(Buffer(device, input), output);
  EXPECT_TRUE(same_bytes(output.to_vector(), wanted));
}

struct Mixed {
  uint8_t a, b;
  uint16_t c;
  uint8_t d, untouched;
};
WEFT_STRUCT(Mixed, a, b, c, d, untouched);

TEST_P(Accesses, ToFieldsKeepTheirOrder) {
  std::vector<Mixed> wanted = random_bits<Mixed>(items);
  const Guarded<Mixed> records(device, wanted, 1);
  for (Mixed& m : wanted) m = {m.a, m.d, m.a, m.d, m.untouched};
  // The second parameter is the first again, so each read must see the writes before it.
  const Kernel shuffle_fields = [](Item<Mixed> m, Item<Mixed> same) {
    m.b = same.a;
    same.c = cast<uint16_t>(m.b);
    m.a = same.d;
    same.b = m.a;
    m.d = same.b;
    same.a = cast<uint8_t>(m.c);
  };
  shuffle_fields(records.slice(), records.slice());
  EXPECT_TRUE(same_bytes(records.to_vector(), wanted));
}

TEST_P(Accesses, ToARunOfElementsKeepTheirOrder) {
  std::vector<uint32_t> wanted = random_bits<uint32_t>(4 * items);
  const Guarded<uint32_t> runs(device, wanted, 1);
  for (auto run = wanted.begin(); run != wanted.end(); run += 4) std::partial_sum(run, run + 4, run);
  const Kernel scan_runs = [](ItemIndex item, Global<uint32_t> x) {
    const Uint first = 4 * item.item_id();
    for (uint32_t i = 1; i < 4; ++i) x.unchecked(first + i) += x.unchecked(first + i - 1);
  };
  scan_runs.with_global_threads(items)(runs.slice());
  EXPECT_TRUE(same_bytes(runs.to_vector(), wanted));
}

// The buffer's pages are never touched, but for the first and the last.
TEST_P(Accesses, WrapAroundInTheLargestBuffer) {
  const auto bytes = Buffer<uint8_t>::uninitialized(device, 0xffff'ffff);
  const Kernel number = [](ItemIndex item, Global<uint8_t> x) {
    if_(item.item_id() != 2, [&] { x[item.item_id() - 3] = cast<uint8_t>(item.item_id()); });
  };
  number.with_global_threads(6)(bytes);
  EXPECT_EQ(bytes.slice(0xffff'fffd, 2).to_vector(), (std::vector<uint8_t>{0, 1}));
  EXPECT_EQ(bytes.first(3).to_vector(), (std::vector<uint8_t>{3, 4, 5}));
}

}  // namespace
}  // namespace weft::test
