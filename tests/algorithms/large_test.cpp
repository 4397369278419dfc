// These need a real GPU with 8 GiB, so they run only where WEFT_TEST_LARGE is set.
#include <cstdlib>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t, std::uint64_t, std::uint8_t;

class Large : public OnDevice {
  void SetUp() override {
    if (std::getenv("WEFT_TEST_LARGE") == nullptr) GTEST_SKIP() << "WEFT_TEST_LARGE is not set";
  }
};
INSTANTIATE_TEST_SUITE_P(, Large, testing::ValuesIn(device_ids()));

template <class T>
void expect_sum_and_scan(const Device& device, uint32_t size) {
  const auto x = Buffer<T>::uninitialized(device, size);
  store(views::transform(views::iota(device, size), [](auto i) { return cast<T>((i * 2654435761U) >> 9); }), x);
  const auto y = Buffer<T>::uninitialized(device, size);
  inclusive_scan(x, y);
  const std::vector<T> found = y.to_vector();
  uint64_t total = 0;
  for (uint32_t i = 0; i < size; ++i) {
    total += static_cast<T>((i * 2654435761U) >> 9);
    if (found[i] != static_cast<T>(total)) FAIL() << "element " << i;
  }
  EXPECT_EQ(sum(x).get(), total);
}

TEST_P(Large, MoreThan2To31Bytes) { expect_sum_and_scan<uint32_t>(device, (1U << 29) + 12'345); }
TEST_P(Large, MoreThan2To31Items) { expect_sum_and_scan<uint8_t>(device, (1U << 31) + 12'345); }

TEST_P(Large, TheMostItemsThatAnOperationTakes) {
  const auto all = views::iota(device, UINT32_MAX);
  EXPECT_EQ(sum(all).get(), uint64_t{UINT32_MAX} * (UINT32_MAX - 1) / 2);
  EXPECT_EQ(argmax(all).get()->index, UINT32_MAX - 1);
  const auto bins = Buffer<uint32_t>::uninitialized(device, 2);
  histogram(all, bins, 0, 1LL << 32);
  EXPECT_EQ(bins.to_vector(), (std::vector{1U << 31, (1U << 31) - 1}));
}

TEST_P(Large, FloatsRepeatOver100Runs) {
  const Buffer x(device, random_reals<float>((1 << 25) + 3, -1, 1));
  const auto first = Buffer<float>::uninitialized(device, x.size());
  const auto again = Buffer<float>::uninitialized(device, x.size());
  inclusive_scan(x, first);
  const float total = sum(x).get();
  const auto pairs = views::zip(first.bitcast<uint32_t>(), again.bitcast<uint32_t>());
  for (int run = 0; run < 100; ++run) {
    inclusive_scan(x, again);
    ASSERT_EQ(count_if(pairs, [](auto a, auto b) { return a != b; }).get(), 0) << "run " << run;
    ASSERT_TRUE(same_bytes(std::vector{sum(x).get()}, {total})) << "run " << run;
  }
}

}  // namespace
}  // namespace weft::test
