#include <cmath>

#include "algorithms/marks.hpp"
#include "algorithms/sequences.hpp"

namespace weft::test {
namespace {

using algorithms::Packing;
using std::uint32_t, std::uint8_t;

WEFT_DEVICE_SUITE(KeyedRuns);

template <class Key, class T>
struct Totals {
  std::vector<Key> keys;
  std::vector<T> values;
};

template <class Key, class T, class Combine>
Totals<Key, T> totals_of(const std::vector<Key>& keys, const std::vector<T>& values, std::size_t length,
                         const Combine& combine) {
  Totals<Key, T> runs;
  for (std::size_t i = 0; i < length; ++i) {
    if (i != 0 && keys[i - 1] == keys[i]) {
      runs.values.back() = combine(runs.values.back(), values[i]);
      continue;
    }
    runs.keys.push_back(keys[i]);
    runs.values.push_back(values[i]);
  }
  return runs;
}

Packing sums_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& run_keys, const AnySlice& totals) {
  return {.name = "reduce_by_key",
          .rule = Packing::by_runs,
          .input = algorithms::side_by_side("reduce_by_key", keys, "keys", values, "values"),
          .outputs = {run_keys},
          .op = Op::add,
          .totals = totals};
}

TEST_P(KeyedRuns, EncodesFloatsByEqualityAndReportsTheFirstKey) {
  std::vector<float> keys = keys_in_runs<float>(100'003);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] == 0 && i % 3 == 0) keys[i] = -0.F;
    if (i % 9973 < 2 && i > 2) keys[i] = std::numeric_limits<float>::quiet_NaN();
  }
  const Guarded<float> input(device, keys, 0);
  const auto words = input.slice().bitcast<uint32_t>();
  const std::size_t tile = algorithms::tune_pack(sums_by_key(words, words, words, words)).tile.items();
  for_awkward_counts(device, tile, keys.size(), [&](const Scalar<uint32_t>& count, std::size_t length) {
    const Output<float> values(device, keys.size(), 1);
    const Output<uint32_t> lengths(device, keys.size(), 2);
    const Runs<float> runs = run_length_encode(input.slice().first(count), values.slice(), lengths.slice());
    const auto wanted = totals_of(keys, std::vector<uint32_t>(length, 1), length, std::plus());
    EXPECT_TRUE(values.holds(runs.values, wanted.keys));
    EXPECT_TRUE(lengths.holds(runs.lengths, wanted.values));
  });
  const Output<float> values(device, keys.size(), 1);
  const Output<uint32_t> small(device, 3, 2);
  run_length_encode(input.slice().first(Scalar<uint32_t>(device, ~0U)), values.slice(), small.slice());
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"run_length_encode", "room for 3"}));
}

TEST_P(KeyedRuns, ReducesInOrder) {
  const auto keys = keys_in_runs<uint8_t>(60'001);
  const auto maps = random_maps(keys.size());
  const Guarded<uint8_t> key_input(device, keys, 3);
  const Guarded<OddMap> input(device, maps, 1);
  for_awkward_counts(device, 8192, keys.size(), [&](const Scalar<uint32_t>& count, std::size_t length) {
    const Output<uint8_t> run_keys(device, keys.size(), 1);
    const Output<OddMap> totals(device, keys.size());
    const auto found = reduce_by_key(key_input.slice().first(count), input.slice().first(count), run_keys.slice(),
                                     totals.slice(), then_on_device);
    const auto wanted = totals_of(keys, maps, length, then);
    EXPECT_TRUE(run_keys.holds(found.keys, wanted.keys));
    EXPECT_TRUE(totals.holds(found.values, wanted.values));
  });
}

/// Tiles of T items over T * T + 1, each way of staging, and groups that do not wait for each other.
TEST_P(KeyedRuns, FloatsAreAccurateAndRepeatWhateverTheTiming) {
  const uint32_t threads = 128;
  const std::size_t size = (std::size_t{2} * threads * 2 * threads) + 1;
  const auto keys = keys_in_runs<uint32_t>(size);
  const auto reals = random_reals<float>(size, 1, 2);
  const auto wanted = totals_of(keys, std::vector<double>(reals.begin(), reals.end()), size, std::plus());
  const auto run_keys = Buffer<uint32_t>::zeros(device, wanted.keys.size());
  const auto totals = Buffer<float>::zeros(device, wanted.keys.size());
  const Packing packing = sums_by_key(Buffer(device, keys), Buffer(device, reals), run_keys, totals);

  for (const uint32_t staged_rows : {0U, 1U}) {
    std::vector<float> first;
    for (int run = 0; run < 2; ++run) {
      algorithms::PackTuning tuning{{threads, 2, 1}, algorithms::tune_look_back(device.info()), staged_rows};
      tuning.by_index = staged_rows == 0;
      if (run == 1) tuning.look_back.patience = 0;
      fill(totals, 0);
      fill(run_keys, 9);
      algorithms::pack(packing, tuning);
      if (run == 0) first = totals.to_vector();
      EXPECT_TRUE(same_bytes(totals.to_vector(), first)) << "run " << run;
      EXPECT_TRUE(same_bytes(run_keys.to_vector(), wanted.keys));
    }
    for (std::size_t i = 0; i < first.size(); ++i) ASSERT_NEAR(first[i], wanted.values[i], wanted.values[i] * 1e-5);
  }
}

TEST_P(KeyedRuns, TheLeastOfNothingButNaNsIsNaN) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Buffer<uint32_t> keys(device, {1, 1, 2, 2});
  const Buffer<float> values(device, {nan, nan, nan, 3});
  const auto least = reduce_by_key(keys, values, keys.clone(), values.clone(), ops::min).values.to_vector();
  EXPECT_TRUE(std::isnan(least.at(0)));
  EXPECT_EQ(least.at(1), 3);
}

TEST_P(KeyedRuns, Decodes) {
  const std::vector<uint32_t> offsets = random_offsets(100'003);
  const auto values = random_bits<std::uint16_t>(offsets.size() - 1);
  std::vector<uint32_t> lengths;
  for (std::size_t i = 0; i < values.size(); ++i) lengths.push_back(offsets[i + 1] - offsets[i]);
  const Buffer input(device, values);
  const Buffer repeats(device, lengths);
  for_awkward_counts(device, 2048, values.size(), [&](const Scalar<uint32_t>& count, std::size_t runs) {
    std::vector<std::uint16_t> wanted;
    for (std::size_t i = 0; i < runs; ++i) wanted.insert(wanted.end(), lengths[i], values[i]);
    const Output<std::uint16_t> output(device, offsets.back(), 1);
    EXPECT_TRUE(output.holds(run_length_decode(input.first(count), repeats.first(count), output.slice()), wanted));
  });

  // In 32 bits these would add up to nothing.
  fill(repeats, 1U << 31);
  const Scalar<uint32_t> two(device, 2);
  const Output<std::uint16_t> output(device, 1000, 1);
  run_length_decode(input.first(two), repeats.first(two), output.slice());
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"4294967296 elements", "room for 1000"}));
  EXPECT_TRUE(output.holds(std::vector(1000, values[0])));
}

TEST_P(KeyedRuns, ScansWideElements) {
  using Wide = Vec<std::uint64_t, 3>;
  // On a GPU, enough that many tiles wait for one another at once.
  const auto keys = keys_in_runs<uint32_t>(device.info().kind < DeviceKind::host ? 4'000'001 : 20'001);
  auto sums = random_bits<Wide>(keys.size());
  const Output<Wide> output(device, keys.size());
  inclusive_scan_by_key(Buffer(device, keys), Buffer(device, sums), output.slice(),
                        [](Val<Wide> a, Val<Wide> b) { return a + b; });
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (keys[i] == keys[i - 1])
      sums[i] = {sums[i].x + sums[i - 1].x, sums[i].y + sums[i - 1].y, sums[i].z + sums[i - 1].z};
  }
  EXPECT_TRUE(output.holds(sums));
}

TEST_P(KeyedRuns, Scans) {
  const auto keys = keys_in_runs<uint32_t>(70'001);
  const auto maps = random_maps(keys.size());
  const auto numbers = random_bits<uint32_t>(keys.size());
  const Guarded<uint32_t> key_input(device, keys, 0);
  const Guarded<OddMap> map_input(device, maps, 1);
  const Guarded<uint32_t> number_input(device, numbers, 0);
  for_awkward_counts(device, 4096, keys.size(), [&](const Scalar<uint32_t>& count, std::size_t length) {
    const OddMap initial{3, 4};
    std::vector<uint32_t> inclusive;
    std::vector<OddMap> exclusive;
    for (std::size_t i = 0; i < length; ++i) {
      const bool goes_on = i != 0 && keys[i - 1] == keys[i];
      inclusive.push_back(numbers[i] + (goes_on ? inclusive.back() : 0));
      exclusive.push_back(goes_on ? then(exclusive.back(), maps[i - 1]) : initial);
    }
    const Output<uint32_t> sums(device, keys.size());
    const Output<OddMap> products(device, keys.size(), 1);
    const auto counted_keys = key_input.slice().first(count);
    inclusive_scan_by_key(counted_keys, number_input.slice(), sums.slice());
    exclusive_scan_by_key(counted_keys, map_input.slice(), products.slice(), initial, then_on_device);
    EXPECT_TRUE(sums.holds(inclusive));
    EXPECT_TRUE(products.holds(exclusive));
  });
}

TEST_P(KeyedRuns, RefusesBadArguments) {
  const auto x = Buffer<uint32_t>::zeros(device, 10);
  const auto y = Buffer<uint32_t>::zeros(device, 10);
  EXPECT_TRUE(throws<InvalidArgument>([&] { reduce_by_key(x, x.first(9), y, y); }, {"10 keys", "9 values"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { run_length_encode(x, y, y); }, {"run_length_encode", "overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { inclusive_scan_by_key(x, y, x); }, {"overlaps the keys"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { run_length_decode(x, x.first(9), y); }, {"10 values", "9 lengths"}));
}

}  // namespace
}  // namespace weft::test
