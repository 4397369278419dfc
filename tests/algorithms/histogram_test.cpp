#include <cmath>

#include "algorithms/cases.hpp"
#include "algorithms/tuning.hpp"

namespace weft::test {
namespace {

using std::uint32_t;
using Counts = std::vector<uint32_t>;
__extension__ using Huge = __int128;

WEFT_DEVICE_SUITE(Histogram);

template <class T>
Counts counts_of(std::span<const T> samples, uint32_t bins, Huge lower, Huge upper) {
  Counts counts(bins);
  for (const Huge x : samples) {
    if (x >= lower && x < upper) ++counts[static_cast<std::size_t>((x - lower) * bins / (upper - lower))];
  }
  return counts;
}

/// Over random samples, and those on either side of the edges of bins.
template <class T, class Bound>
void expect_exact(const Device& device, uint32_t bins, Bound lower, Bound upper) {
  std::vector<T> samples = random_bits<T>(1000, bins);
  for (const uint32_t pick : random_bits<uint32_t>(1000, bins)) {
    const Huge edge = lower + ((Huge{upper} - lower) * (pick % (bins + 1)) / bins);
    for (const int step : {-1, 0, 1}) samples.push_back(static_cast<T>(edge + step));
  }
  const Guarded<uint32_t> counts(device, Counts(bins, 99), 0);
  histogram(Buffer(device, samples), counts.slice(), lower, upper);
  EXPECT_TRUE(same_bytes(counts.to_vector(), counts_of<T>(samples, bins, lower, upper)))
      << bins << " bins of " << type_of<T>().name() << " on " << lower << " to " << upper;
}

TEST_P(Histogram, BinsIntegersExactly) {
  expect_exact<std::uint8_t>(device, 256, 0, 256);
  expect_exact<std::uint8_t>(device, 7, -10, 1000);
  expect_exact<std::int16_t>(device, 16, -64, 64);
  std::mt19937_64 engine(1);
  for (int round = 0; round < 12; ++round) {
    const auto bins = static_cast<uint32_t>((engine() % 255) + 1);
    const auto lower = static_cast<std::int64_t>(engine() % 1000);
    expect_exact<uint32_t>(device, bins, lower, lower + 1 + static_cast<std::int64_t>(engine() >> (33 + (round * 2))));
    expect_exact<std::uint64_t>(device, bins, engine() >> 60, (engine() >> (round * 5)) | 16);
  }
  expect_exact<uint32_t>(device, 1, 0LL, 1LL << 32);
  expect_exact<uint32_t>(device, 255, 0LL, 1LL << 32);
  expect_exact<std::int64_t>(device, 3, INT64_MIN, INT64_MAX);
}

TEST_P(Histogram, HasMillionsOfBins) {
  expect_exact<uint32_t>(device, 3000, 5, 1'000'000'007);
  expect_exact<uint32_t>(device, 2'000'003, 5, 1'000'000'007);
  const auto counts = Buffer<uint32_t>::uninitialized(device, 2'000'003);
  histogram(Buffer<uint32_t>::filled(device, 70'001, 8), counts, 5, 1'000'000'007);
  EXPECT_EQ(counts.first(2).to_vector(), (Counts{70'001, 0}));
}

TEST_P(Histogram, CountsOnlyTheSlice) {
  const auto tile = algorithms::tune_histogram(Buffer<std::uint16_t>::zeros(device, 1), 10).tile.items();
  const auto counts = Buffer<uint32_t>::uninitialized(device, 10);
  for (const Case& c : all_cases(tile)) {
    const auto samples = random_bits<std::uint16_t>(c.capacity, c.capacity);
    histogram(c.of(Guarded(device, samples, c.offset)), counts, 0, Scalar<std::uint16_t>(device, 60'001));
    EXPECT_EQ(counts.to_vector(), counts_of(std::span(samples).first(c.length()), 10, 0, 60'001)) << c;
  }
}

TEST_P(Histogram, AFloatOnAnEdgeStartsItsBin) {
  const auto counts = Buffer<uint32_t>::uninitialized(device, 10);
  for (const uint32_t width : {1U, 3U, 41U, 49U, 107U}) {
    histogram(views::iota(device, 2000, -5.F), counts, 0, 10 * width);
    EXPECT_EQ(counts.to_vector(), Counts(10, width));
  }
}

TEST_P(Histogram, IgnoresNansAndTakesHugeRanges) {
  const Buffer x(device, {NAN, -INFINITY, INFINITY, -3e38F, -1e38F, 1e30F, 2e38F, 3e38F});
  const auto counts = Buffer<uint32_t>::uninitialized(device, 4);
  histogram(x, counts, -3e38F, 3e38F);
  EXPECT_EQ(counts.to_vector(), (Counts{1, 1, 1, 1}));
  const auto finite = views::filter(x, [](auto v) { return isfinite(v); });
  histogram(finite, counts, minmax(finite));
  EXPECT_EQ(counts.to_vector(), (Counts{1, 1, 1, 2}));
}

TEST_P(Histogram, TakesTinyRanges) {
  const auto counts = Buffer<uint32_t>::uninitialized(device, 1024);
  Counts wanted(1024);
  wanted[0] = wanted[128] = wanted[512] = 1;
  histogram(Buffer(device, {0.F, 0x1p-123F, 0x1p-121F, 0x1p-120F}), counts, 0, 0x1p-120F);
  EXPECT_EQ(counts.to_vector(), wanted);
  if (!device.info().features.float64) return;
  histogram(Buffer(device, {0., 0x1p-1019, 0x1p-1017, 0x1p-1016}), counts, 0, 0x1p-1016);
  EXPECT_EQ(counts.to_vector(), wanted);
}

TEST_P(Histogram, CountsFloatsInMillionsOfBins) {
  for (const uint32_t bins : {1U << 22, 3U << 22}) {
    const std::vector<uint32_t> chosen{0, 1, (bins / 2) + 1, bins - 3, bins - 1};
    Counts wanted(bins);
    for (const uint32_t bin : chosen) wanted[bin] = 1;
    const auto counts = Buffer<uint32_t>::uninitialized(device, bins);
    histogram(Buffer(device, std::vector<float>(chosen.begin(), chosen.end())), counts, 0, bins);
    EXPECT_TRUE(same_bytes(counts.to_vector(), wanted));
  }
}

TEST_P(Histogram, RefusesBadArgumentsAndLeavesTheBins) {
  const Buffer<uint32_t> x(device, {1, 2, 3});
  const Buffer<uint32_t> counts(device, {7, 7});
  EXPECT_TRUE(throws<InvalidArgument>([&] { histogram(x, counts, 5, 5); }, {"[5, 5)"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { histogram(x.bitcast<float>(), counts, 0, INFINITY); }, {"finite"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { histogram(x, counts.first(0), 0, 5); }, {"no bins"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { histogram(counts, counts, 0, 5); }, {"overlap"}));
  EXPECT_EQ(counts.to_vector(), (Counts{7, 7}));
}

}  // namespace
}  // namespace weft::test
