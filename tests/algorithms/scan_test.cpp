#include "algorithms/scan.hpp"

#include <numeric>

#include "algorithms/cases.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Scan);

template <class Out, class In>
std::vector<Out> running_sums(const std::vector<In>& values, bool inclusive) {
  std::vector<Out> sums;
  Out sum = 0;
  for (const In value : values) {
    const Out before = std::exchange(sum, static_cast<Out>(sum + static_cast<Out>(value)));
    sums.push_back(inclusive ? sum : before);
  }
  return sums;
}

template <class In, class Out>
void expect_scans(const Device& device, bool inclusive, std::size_t offset) {
  const auto tuning =
      algorithms::tune_scan(Buffer<In>::zeros(device, 2).slice(offset, 1), Buffer<Out>::zeros(device, 1));
  const std::size_t tile = tuning.tile.items();
  for (const std::size_t size : {std::size_t{0}, std::size_t{1}, tile - 1, tile, tile + 1, (70 * tile) + 7}) {
    const std::vector<In> values = random_bits<In>(size, size);
    const Guarded<In> input(device, values, offset);
    const Guarded<Out> output(device, std::vector<Out>(size), 0);
    inclusive ? inclusive_scan(input.slice(), output.slice()) : exclusive_scan(input.slice(), output.slice());
    EXPECT_TRUE(same_bytes(output.to_vector(), running_sums<Out>(values, inclusive))) << "size " << size;
  }
}

TEST_P(Scan, Inclusive) { expect_scans<std::uint32_t, std::uint32_t>(device, true, 0); }
TEST_P(Scan, Exclusive) { expect_scans<std::uint32_t, std::uint32_t>(device, false, 0); }
TEST_P(Scan, Unaligned) { expect_scans<std::uint32_t, std::uint32_t>(device, true, 1); }
TEST_P(Scan, AccumulatesInTheOutputsType) { expect_scans<std::int8_t, std::int64_t>(device, false, 0); }
TEST_P(Scan, WrapsInANarrowType) { expect_scans<std::uint8_t, std::uint8_t>(device, true, 0); }

TEST_P(Scan, InPlace) {
  for (const std::size_t size : {100U, 300'007U}) {
    const auto values = random_bits<std::uint32_t>(size);
    const Guarded<std::uint32_t> data(device, values, 4);
    exclusive_scan(data.slice(), data.slice());
    EXPECT_TRUE(same_bytes(data.to_vector(), running_sums<std::uint32_t>(values, false)));
  }
}

/// Past the length, the output must stay as it was.
void expect_joins(const Device& device, const Case& c, bool inclusive, bool in_place) {
  const std::vector<Stretch> values = stretches(c.capacity);
  std::vector<Stretch> wanted = values;
  Stretch total = first_stretch;
  for (std::size_t i = 0; i < c.length(); ++i) {
    const Stretch before = std::exchange(total, joined(total, values[i]));
    wanted[i] = inclusive ? total : before;
  }
  const Guarded output(device, values, c.offset);
  const Slice<Stretch> input = c.of(in_place ? output : Guarded(device, values, c.offset));
  const Scalar<Stretch> found = inclusive ? inclusive_scan(input, output.slice(), first_stretch, join)
                                          : exclusive_scan(input, output.slice(), first_stretch, join);
  EXPECT_TRUE(same_bytes(output.to_vector(), wanted)) << c;
  EXPECT_TRUE(same_bytes(std::vector{found.get()}, {total})) << c;
}

algorithms::ScanTuning tuning_for_joins(const Device& device) {
  const auto one = Buffer<Stretch>::zeros(device, 1);
  return algorithms::tune_scan(one, one, false);
}

TEST_P(Scan, KeepsOrderAndShowsTheOperatorNoPadding) {
  const std::size_t tile = tuning_for_joins(device).tile.items();
  for (const Case& c : all_cases(tile)) {
    if (c.offset == 0) expect_joins(device, c, !c.count, false);
  }
}

TEST_P(Scan, KeepsOrderInPlaceUnderACount) {
  const std::uint32_t tile = tuning_for_joins(device).tile.items();
  for (const std::uint32_t count : {0U, (2 * tile) + 1, 9 * tile})
    expect_joins(device, {3 * tile, 1, count}, true, true);
}

TEST_P(Scan, ALambdaOverFloatsRepeatsWhateverTheTiming) {
  const Buffer input(device, random_reals<float>(100'003, 0, 1));
  const auto output = Buffer<float>::uninitialized(device, input.size());
  const auto add = [](Val<float> a, Val<float> b) { return a + b; };
  const float total = inclusive_scan(input, output, add).get();
  EXPECT_NEAR(total, sum(input).get(), 1);
  const std::vector<float> first = output.to_vector();
  auto tuning = algorithms::tune_scan(input, output, false);
  tuning.look_back.patience = 0;
  algorithms::scan(Collective::inclusive_scan, input, output, tuning, {}, detail::operator_over<float>(add));
  EXPECT_TRUE(same_bytes(output.to_vector(), first));
}

TEST_P(Scan, TakesBuiltInOperatorsAndGivesTheTotal) {
  const Buffer x(device, {-3, -5, 2, 1, 7});
  const auto y = Buffer<int>::zeros(device, 5);
  EXPECT_EQ(inclusive_scan(x, y, ops::max).get(), 7);
  EXPECT_EQ(y.to_vector(), (std::vector{-3, -3, 2, 2, 7}));
  EXPECT_EQ(exclusive_scan(x, x, Scalar<int>(device, 10)).get(), 12);
  EXPECT_EQ(x.to_vector(), (std::vector{10, 7, 2, 4, 5}));
}

TEST_P(Scan, FaultsIfACountOutgrowsTheOutput) {
  const Guarded<int> output(device, {0, 0}, 0);
  const Scalar<std::uint32_t> count(device, 2);
  const Slice<int> input = Buffer(device, {1, 2, 3}).first(count);
  EXPECT_EQ(inclusive_scan(input, output.slice()).get(), 3);
  count.set(3);
  EXPECT_TRUE(throws<KernelFault>([&] { inclusive_scan(input, output.slice()).get(); }, {"has 3", "has 2"}));
  EXPECT_EQ(output.to_vector(), (std::vector{1, 3}));
}

TEST_P(Scan, HasMoreThan65535Tiles) {
  const auto values = random_bits<std::uint32_t>((std::size_t{66'000} * 128) + 1);
  const Buffer input(device, values);
  const auto output = Buffer<std::uint32_t>::uninitialized(device, values.size());
  auto tuning = algorithms::tune_scan(input, output);
  tuning.tile = {128, 1, 1};
  algorithms::scan(Collective::inclusive_scan, input, output, tuning);
  EXPECT_TRUE(same_bytes(output.to_vector(), running_sums<std::uint32_t>(values, true)));
}

TEST_P(Scan, FloatsAreAccurateAndRepeatWhateverTheTiming) {
  const auto values = random_reals<float>(500'003, 0, 1);
  const Buffer input(device, values);
  const auto output = Buffer<float>::uninitialized(device, values.size());
  inclusive_scan(input, output);
  const std::vector<float> first = output.to_vector();
  const std::vector<double> wanted = running_sums<double>(values, true);
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(first[i], wanted[i], wanted[i] * 1e-5) << i;

  // With no patience, a group works out every total that it does not find at once.
  for (const std::uint32_t patience : {0U, 100U}) {
    auto tuning = algorithms::tune_scan(input, output);
    tuning.look_back.patience = patience;
    fill(output, 0);
    algorithms::scan(Collective::inclusive_scan, input, output, tuning);
    EXPECT_TRUE(same_bytes(output.to_vector(), first)) << "patience " << patience;
  }
}

TEST_P(Scan, RefusesBadArguments) {
  const auto x = Buffer<float>::zeros(device, 10);
  EXPECT_TRUE(throws<InvalidArgument>([&] { inclusive_scan(x, x.first(9)); }, {"inclusive_scan", "10", "9"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { inclusive_scan(x.first(9), x.slice(1, 9)); }, {"overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { exclusive_scan(x, x.untyped().read_only()); }, {"read-only"}));
}

}  // namespace
}  // namespace weft::test
