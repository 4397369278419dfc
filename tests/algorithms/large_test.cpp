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

TEST_P(Large, CompactsMoreThan2To31Items) {
  static constexpr uint32_t period = 251;
  constexpr std::size_t periods = 9'000'000;
  const auto input = Buffer<uint8_t>::uninitialized(device, period * periods);
  const auto output = Buffer<uint8_t>::zeros(device, input.size());
  Kernel([](ItemIndex i, Item<uint8_t> x) { x = cast<uint8_t>(i.item_id() % period); })(input);
  const std::vector<uint8_t> kept = compact(input, output, [](auto x) { return x != 0; }).to_vector();
  ASSERT_EQ(kept.size(), (period - 1) * periods);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < kept.size(); i += period - 1) {
    for (uint32_t j = 0; j < period - 1; ++j) wrong += kept[i + j] != j + 1 ? 1U : 0U;
  }
  EXPECT_EQ(wrong, 0U);

  const auto words = output.bitcast<uint32_t>();
  const auto indices = compact(views::iota(device, input.size()), words, [](auto i) { return i % 4 == 3; });
  ASSERT_EQ(indices.size(), words.size());
  Kernel([](ItemIndex i, Item<const uint32_t> x) { check(x == (4 * i.item_id()) + 3); })(indices);
}

TEST_P(Large, CompactsTheMostItemsThatAnOperationTakes) {
  const auto ends = Buffer<uint32_t>::uninitialized(device, 4);
  const auto kept = compact(views::iota(device, UINT32_MAX), ends, [](auto i) { return i + 3 < 5; });
  EXPECT_EQ(kept.to_vector(), (std::vector{0U, 1U, UINT32_MAX - 2, UINT32_MAX - 1}));
}

TEST_P(Large, TotalsOfRunsAndSegmentsRepeatOver100Runs) {
  constexpr uint32_t length = 100'003;
  constexpr uint32_t runs = 300;
  const Buffer x(device, random_reals<float>(std::size_t{length} * runs, -1, 1));
  const auto keys = views::transform(views::iota(device, x.size()), [](auto i) { return i / +length; });
  const auto offsets = views::transform(views::iota(device, runs + 1), [](auto i) { return i * +length; });
  const auto run_keys = Buffer<uint32_t>::uninitialized(device, runs);
  const auto totals = Buffer<float>::uninitialized(device, 2 * std::size_t{runs});
  std::vector<float> first;
  for (int run = 0; run < 100; ++run) {
    reduce_by_key(keys, x, run_keys, totals.first(runs));
    segmented_reduce(x, offsets, totals.slice(runs, runs));
    if (run == 0) first = totals.to_vector();
    ASSERT_TRUE(same_bytes(totals.to_vector(), first)) << "run " << run;
  }
  for (uint32_t i = 0; i < runs; ++i) EXPECT_NEAR(first[i], first[runs + i], 0.01);
}

}  // namespace
}  // namespace weft::test
