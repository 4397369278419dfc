#include <bit>
#include <cmath>
#include <numeric>

#include "algorithms/cases.hpp"
#include "algorithms/reduce.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Sum);

template <class T>
std::size_t tile_of(const Device& device, bool commutative = true) {
  return algorithms::tune_reduce(Buffer<T>::zeros(device, 1), commutative).tile.items();
}

template <class T>
void expect_integer_sums(const Device& device, const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    const std::vector<T> values = random_bits<T>(c.capacity, c.capacity);
    const auto sum = weft::sum(c.of(Guarded<T>(device, values, c.offset))).get();
    static_assert(sizeof(sum) == 8);
    std::uint64_t wanted = 0;
    for (const T value : std::span(values).first(c.length())) wanted += static_cast<std::uint64_t>(value);
    EXPECT_EQ(static_cast<std::uint64_t>(sum), wanted) << type_of<T>().name() << ", " << c;
  }
}

TEST_P(Sum, IntegersAccumulateIn64Bits) {
  expect_integer_sums<std::uint32_t>(device, all_cases(tile_of<std::uint32_t>(device)));
  expect_integer_sums<std::int8_t>(device, plain_cases(tile_of<std::int8_t>(device)));
}

TEST_P(Sum, HasMoreTilesThanGroups) {
  auto tuning = algorithms::tune_reduce(Buffer<std::uint32_t>::zeros(device, 1));
  tuning.max_groups = 5;
  const auto values = random_bits<std::uint32_t>((std::size_t{tuning.tile.items()} * (tuning.max_groups + 2)) + 5);
  EXPECT_EQ(algorithms::reduce("sum", Buffer(device, values), Type::u64, {}, Op::add, tuning)
                .as<std::uint64_t>()
                .to_vector()[0],
            std::accumulate(values.begin(), values.end(), std::uint64_t{0}));
}

TEST_P(Sum, FloatsAreAccurateAndRepeat) {
  const auto values = random_reals<float>(200'003, 0, 1);
  const Buffer input(device, values);
  const float first = sum(input).get();
  const double wanted = std::accumulate(values.begin(), values.end(), 0.0);
  EXPECT_NEAR(first, wanted, wanted * 1e-6);
  for (int run = 0; run < 5; ++run) EXPECT_EQ(sum(input).get(), first);
}

TEST_P(Sum, HalvesAccumulateInFloat) { EXPECT_EQ(sum(Buffer<f16>::filled(device, 100'001, f16(1))).get(), 100'001.F); }

TEST_P(Sum, FeedsAKernelWithoutAWait) {
  const Buffer x(device, {1.F, 3.F, 4.F});
  const Kernel normalize = [](Val<float> total, Item<float> item) { item /= total; };
  normalize(sum(x), x);
  EXPECT_EQ(x.to_vector(), (std::vector{0.125F, 0.375F, 0.5F}));
}

WEFT_DEVICE_SUITE(Reduce);

TEST_P(Reduce, KeepsOrderAndShowsTheOperatorNoPadding) {
  for (const Case& c : all_cases(tile_of<Stretch>(device, false))) {
    const std::vector<Stretch> values = stretches(c.capacity);
    const Stretch found = reduce(c.of(Guarded(device, values, c.offset)), first_stretch, join).get();
    const Stretch wanted = std::accumulate(values.data(), values.data() + c.length(), first_stretch, joined);
    EXPECT_TRUE(same_bytes(std::vector{found}, {wanted})) << c;
  }
}

TEST_P(Reduce, KeepsOrderOverMoreTilesThanGroups) {
  const auto tuning = algorithms::tune_reduce(Buffer<std::uint8_t>::zeros(device, 1), false);
  const auto values = random_bits<std::uint8_t>((std::size_t{tuning.tile.items()} * (tuning.max_groups + 2)) + 5);
  const auto last = [](Val<std::uint8_t> /*a*/, Val<std::uint8_t> b) { return b; };
  EXPECT_EQ(reduce(Buffer(device, values), 0, last).get(), values.back());
}

TEST_P(Reduce, AccumulatesInTheElementsTypeWhateverTheLiteral) {
  EXPECT_EQ(reduce(Buffer(device, {0.25F, 0.5F}), 1).get(), 1.75F);
  const auto bytes = Buffer<std::uint8_t>::filled(device, 3, 100);
  EXPECT_EQ(reduce(bytes, Scalar<std::uint8_t>(device, 1), [](auto a, auto b) { return a + b; }).get(), 45);
  EXPECT_TRUE(throws<InvalidArgument>([&] { reduce(bytes, 256); }, {"256", "u8"}));
}

TEST_P(Reduce, CountsAndAsks) {
  const Buffer x(device, {3, -1, 4, -1, 5});
  int limit = 0;
  const auto below = [&limit](auto v) { return v < limit; };
  EXPECT_EQ(count_if(x, below).get(), 2);
  for (limit = -1; limit <= 6; ++limit) {
    EXPECT_EQ(any_of(x, below).get(), limit > -1);
    EXPECT_EQ(all_of(x, below).get(), limit > 5);
  }
  EXPECT_FALSE(any_of(x.first(0), below).get());
  EXPECT_TRUE(all_of(x.first(0), below).get());
}

WEFT_DEVICE_SUITE(Extremes);

TEST_P(Extremes, TiesGoToTheLowestIndex) {
  for (const Case& c : all_cases(tile_of<std::int32_t>(device))) {
    std::vector<std::int32_t> values = random_bits<std::int32_t>(c.capacity, c.capacity);
    for (std::int32_t& value : values) value %= 700;
    const auto found = argmin(c.of(Guarded(device, values, c.offset))).get();
    ASSERT_EQ(found.has_value(), c.length() != 0) << c;
    if (!found) continue;
    const std::int32_t* wanted = std::min_element(values.data(), values.data() + c.length());
    EXPECT_EQ(found->index, wanted - values.data()) << c;
    EXPECT_EQ(found->value, *wanted) << c;
  }
}

TEST_P(Extremes, FindTheEndsOfTheType) {
  const auto top = Buffer<std::uint64_t>::filled(device, 3, UINT64_MAX);
  EXPECT_EQ(minimum(top).get(), UINT64_MAX);
  EXPECT_EQ(minimum(top.first(0)).get(), std::nullopt);
  const auto bottom = argmax(Buffer<std::int8_t>::filled(device, 70, INT8_MIN)).get().value();
  EXPECT_EQ(std::pair(bottom.index, bottom.value), std::pair(0U, std::int8_t{INT8_MIN}));
  const auto range = minmax(Buffer<std::int16_t>(device, {5, -7, 9, 0}));
  EXPECT_EQ(std::pair(range.minimum().get(), range.get()->maximum), (std::pair<std::int16_t, std::int16_t>(-7, 9)));
}

TEST_P(Extremes, FloatsGiveTheFirstNanOrTheFirstOfEquals) {
  const auto expect = [&](const std::vector<float>& values, std::size_t least, std::size_t greatest) {
    const Buffer x(device, values);
    const Interval<float> range = minmax(x).get().value();
    EXPECT_TRUE(same_bytes<float>({range.minimum, range.maximum}, {values[least], values[greatest]}));
    EXPECT_EQ(argmax(x).index().get(), greatest);
  };
  const auto bits = [](std::uint32_t word) { return std::bit_cast<float>(word); };
  expect({1, -2, INFINITY, -INFINITY, 3}, 3, 2);
  expect({0.F, -0.F}, 0, 0);
  expect({-0.F, 0.F}, 0, 0);
  expect({bits(2), bits(1), bits(3)}, 1, 2);
  std::vector<float> values = random_reals<float>(500, -1, 1);
  values[301] = bits(0xffc00005);
  values[402] = bits(0x7fc00001);
  expect(values, 301, 301);
}

}  // namespace
}  // namespace weft::test
