#include "algorithms/scan.hpp"

#include <numeric>

#include "algorithms/look_back.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"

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
  for (const std::size_t size : {std::size_t{0}, std::size_t{1}, tile - 1, tile, tile + 1, (150 * tile) + 7}) {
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
  const auto values = random_reals<float>(2'000'003, 0, 1);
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
