// Grids and arguments past what Vulkan promises.
#include <array>
#include <numeric>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

WEFT_DEVICE_SUITE(Grids);

std::vector<uint32_t> counting(std::size_t size) {
  std::vector<uint32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

TEST_P(Grids, MoreThan65535GroupsOnAnyAxis) {
  const Kernel mark = [](Thread t, Global<uint32_t> out) {
    const auto id = t.group_id3();
    atomic_add(out[(((id.z * t.groups3().y) + id.y) * t.groups3().x) + id.x], t.group_id() + 1);
  };
  for (const auto& [x, y, z] : {std::array{70'001U, 1U, 1U}, {2U, 65'537U, 1U}, {1U, 3U, 65'536U}}) {
    const auto out = Buffer<uint32_t>::zeros(device, std::size_t{x} * y * z);
    mark.with_threads(1).with_groups(x, y, z)(out);
    EXPECT_TRUE(same_bytes(out.to_vector(), counting(out.size())));
  }
}

TEST_P(Grids, MoreThan65535GroupsOfItems) {
  const Kernel number = [](ItemIndex i, Item<uint32_t> out) { out += i.item_id() + 1; };
  const auto out = Buffer<uint32_t>::zeros(device, 1'200'001);
  number.with_threads(1)(out);
  EXPECT_TRUE(same_bytes(out.to_vector(), counting(out.size())));
}

TEST_P(Grids, LargeParametersGoThroughMemory) {
  using Table = std::array<uint32_t, 100>;
  const Kernel total = [](Val<Table> table, Item<uint32_t> out) {
    for (uint32_t i = 0; i < 100; ++i) out += table[i];
  };
  const Kernel pick = [](Val<Table> table, Item<uint32_t> out) { out = table[out % 100]; };
  Table table{};
  std::iota(table.begin(), table.end(), 1);
  const Buffer<uint32_t> out(device, {0, 7});
  total(table, out);
  table[57] = 0;
  EXPECT_EQ(out.to_vector(), (std::vector<uint32_t>{5050, 5057}));
  pick(table, out);
  EXPECT_EQ(out.to_vector(), (std::vector<uint32_t>{51, 0}));
}

TEST_P(Grids, RefuseWhatCannotRun) {
  const Kernel touch = [](Thread t, Global<uint32_t> out) { out[0] = t.groups(); };
  const auto out = Buffer<uint32_t>::zeros(device, 1);
  const uint32_t most = device.info().limits.threads;
  EXPECT_TRUE(throws<InvalidArgument>([&] { touch(out); }, {"with_groups"}));
  EXPECT_TRUE(
      throws<InvalidArgument>([&] { touch.with_threads(most + 1).with_groups(1)(out); }, {std::to_string(most)}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { touch.with_threads(0).with_groups(1)(out); }, {"0 threads"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { touch.with_groups(1 << 20, 1 << 20, 1 << 24)(out); }, {"limit"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { touch.with_groups(-1)(out); }, {"limit"}));
  touch.with_groups(0)(out);
  EXPECT_EQ(out.to_vector()[0], 0U);
}

}  // namespace
}  // namespace weft::test
