#include <cmath>
#include <numeric>

#include "algorithms/tuning.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Sum);

template <class T>
void expect_integer_sums(const Device& device) {
  const std::size_t tile = algorithms::tune_reduce(Buffer<T>::zeros(device, 1)).tile.items();
  for (const std::size_t size : {std::size_t{0}, std::size_t{1}, tile - 1, tile, tile + 1, (5 * tile) + 3}) {
    for (const std::size_t offset : {0U, 1U}) {
      const std::vector<T> values = random_bits<T>(size, size);
      const Guarded<T> input(device, values, offset);
      const auto sum = weft::sum(input.slice()).get();
      static_assert(sizeof(sum) == 8);
      std::uint64_t wanted = 0;
      for (const T value : values) wanted += static_cast<std::uint64_t>(value);
      EXPECT_EQ(static_cast<std::uint64_t>(sum), wanted)
          << type_of<T>().name() << " size " << size << " offset " << offset;
    }
  }
}

TEST_P(Sum, IntegersAccumulateIn64Bits) {
  expect_integer_sums<std::uint32_t>(device);
  expect_integer_sums<std::int8_t>(device);
  expect_integer_sums<std::int64_t>(device);
}

TEST_P(Sum, HasMoreTilesThanGroups) {
  const auto tuning = algorithms::tune_reduce(Buffer<std::uint32_t>::zeros(device, 1));
  const auto values = random_bits<std::uint32_t>((std::size_t{tuning.tile.items()} * (tuning.max_groups + 2)) + 5);
  EXPECT_EQ(sum(Buffer(device, values)).get(), std::accumulate(values.begin(), values.end(), std::uint64_t{0}));
}

TEST_P(Sum, FloatsAreAccurateAndRepeat) {
  const auto values = random_reals<float>(1'000'003, 0, 1);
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

}  // namespace
}  // namespace weft::test
