// Every strategy, forced at small sizes. A few kernels serve all of these tests.
#include "algorithms/sort/sort.hpp"
#include "sort/reference.hpp"

namespace weft::test {
namespace {

using sorting::Plan;
using sorting::Ranking;
using sorting::Tuning;

WEFT_DEVICE_SUITE(SortStrategies);

struct Case {
  bool with_values = true;
  bool in_place = false;
  bool descending = false;
};

/// With few spans and groups, so that each takes several tiles.
template <class T>
Tuning tuning_for(const DeviceInfo& device, bool with_values, std::size_t capacity = 0) {
  Tuning tuning =
      sorting::tune(device, {capacity, type_of<T>(), with_values ? Type::u32 : Type::none,
                             sizeof(T) == 8 ? Type::u64 : Type::u32, std::is_integral_v<T>, false, detail::Real<T>});
  if (tuning.pass.ranking == Ranking::serial) {
    tuning.pass.tile.rows = 1024;
    tuning.pieces = {.shape = {1, 320}, .window = 100};
  }
  tuning.radix_from = 0;
  tuning.pass.spans = 2;
  tuning.pass.max_groups = 3;
  return tuning;
}

template <class T>
Tuning hybrid_for(const DeviceInfo& device, bool with_values) {
  Tuning tuning = tuning_for<T>(device, with_values);
  tuning.pieces.from = 0;
  return tuning;
}

/// What the device chose to do.
struct Choice {
  bool began_hybrid = false;
  bool ended_plain = false;
  std::ptrdiff_t splits = 0;  ///< Of the plain sort.
};

Choice read_choice(const Plan& plan) {
  const std::vector<sorting::Step> top = plan.top_steps.to_vector();
  return {!top.empty() && top[0].first_shift != 0, plan.switches.to_vector()[Plan::plain] != 0,
          std::ranges::count(plan.all_steps.to_vector(), sorting::Action::split, &sorting::Step::action)};
}

template <class T>
Choice expect_sorts(const Device& device, const std::vector<T>& keys, const Tuning& tuning, const Case& how = {}) {
  const Indices values = random_bits<std::uint32_t>(keys.size(), 5);
  const Guarded<T> given_keys(device, keys, 4);
  const Guarded<T> other_keys(device, std::vector<T>(keys.size()), 4);
  const Guarded<std::uint32_t> given_values(device, values, 4);
  const Guarded<std::uint32_t> other_values(device, Indices(keys.size()), 4);
  const Guarded<T>& sorted_keys = how.in_place ? given_keys : other_keys;
  const Guarded<std::uint32_t>& sorted_values = how.in_place ? given_values : other_values;

  sorting::Move move{{given_keys.slice()}, {sorted_keys.slice()}};
  if (how.with_values)
    move = {{given_keys.slice(), given_values.slice()}, {sorted_keys.slice(), sorted_values.slice()}};
  const sorting::Order order("sort", type_of<T>(), {{.descending = how.descending}});
  Choice choice;
  if (tuning.radix_from == 0) {
    choice = read_choice(radix_sort(order, move, tuning));
  } else {
    merge_sort(order, move, tuning.merge);
  }

  const Indices wanted = order_of(keys, how.descending);
  SCOPED_TRACE(testing::Message() << keys.size() << " keys, values " << how.with_values << ", in place "
                                  << how.in_place);
  EXPECT_TRUE(same_bytes(sorted_keys.to_vector(), permuted(keys, wanted)));
  EXPECT_TRUE(!how.with_values || same_bytes(sorted_values.to_vector(), permuted(values, wanted)));
  EXPECT_TRUE(how.in_place || same_bytes(given_keys.to_vector(), keys));
  return choice;
}

/// Gives the choice for uniform keys.
template <class T>
Choice expect_every_spread(const Device& device, const Tuning& tuning, bool with_values) {
  const std::size_t size = (3 * std::size_t{tuning.pass.tile.size()}) + 77;
  std::vector<Choice> choices;
  for (const Spread spread : all_spreads) {
    SCOPED_TRACE(static_cast<int>(spread));
    const Case how{with_values, choices.size() % 2 == 0, choices.size() % 3 == 0};
    choices.push_back(expect_sorts(device, keys_of<T>(spread, size), tuning, how));
  }
  return choices[0];
}

TEST_P(SortStrategies, PassesTakeEverySize) {
  const Tuning tuning = tuning_for<std::uint32_t>(device.info(), true);
  const std::size_t tile = tuning.pass.tile.size();
  for (const std::size_t size : {std::size_t{1}, tile - 1, tile, tile + 1, 3 * tile}) {
    expect_sorts(device, keys_of<std::uint32_t>(Spread::uniform, size), tuning, {.in_place = size % 2 == 0});
  }
}

TEST_P(SortStrategies, PassesTakeEverySpread) {
  expect_every_spread<std::uint32_t>(device, tuning_for<std::uint32_t>(device.info(), true), true);
}

TEST_P(SortStrategies, BitsThatNeverDifferCostNoPass) {
  const Tuning tuning = tuning_for<std::uint32_t>(device.info(), true);
  Indices keys(5000, 0x1234'5678);
  EXPECT_EQ(expect_sorts(device, keys, tuning).splits, 0);
  keys[4321] ^= 0x0001'8000;
  EXPECT_EQ(expect_sorts(device, keys, tuning).splits, 1);
  keys[77] ^= 0x8000'0000;
  EXPECT_EQ(expect_sorts(device, keys, tuning, {.in_place = true}).splits, 2);
}

TEST_P(SortStrategies, SumsMoreSpansThanOneRoundHolds) {
  for (const bool in_bands : {false, true}) {
    // The tiles are as small as they can be, so that this takes few keys.
    Tuning tuning = tuning_for<std::uint32_t>(device.info(), false);
    tuning.pass.tile.rows = tuning.pass.ranking == Ranking::serial ? 64 : 1;
    tuning.pass.in_bands = in_bands;
    tuning.pass.spans = tuning.pass.max_groups = 2000;
    Indices keys = random_bits<std::uint32_t>((std::size_t{tuning.pass.tile.size()} * (in_bands ? 260 : 1030)) + 1);
    for (std::uint32_t& key : keys) key %= 8;
    const Buffer sorted(device, keys);
    sorting::sort({"sort", Type::u32, {}}, {{sorted}, {sorted}}, tuning);
    std::ranges::sort(keys);
    EXPECT_TRUE(same_bytes(sorted.to_vector(), keys)) << in_bands;
  }
}

TEST_P(SortStrategies, RanksFromAtomicsAreCheckedAndDoneAgain) {
  DeviceInfo nvidia = device.info();
  if (nvidia.kind == DeviceKind::host || !nvidia.features.subgroups) GTEST_SKIP() << "only subgroups rank by atomics";
  nvidia.vendor = "NVIDIA";
  for (const auto& [ranking, with_values, guarded] : {std::tuple{Ranking::atomics, false, false},
                                                      {Ranking::atomics_backwards, false, true},
                                                      {Ranking::atomics_backwards, true, false}}) {
    Tuning tuning = tuning_for<std::uint32_t>(nvidia, with_values);
    tuning.pass.tile.rows = 4;
    tuning.pass.ranking = ranking;
    tuning.pass.guarded = guarded;
    const std::size_t tile = tuning.pass.tile.size();
    for (const Spread spread : {Spread::uniform, Spread::zipf, Spread::sorted}) {
      expect_sorts(device, keys_of<std::uint32_t>(spread, (4 * tile) + 5), tuning, {with_values, true});
    }
    // A tile's empty slots must not take the places of keys with the last digit.
    Indices keys(tile + (2 * nvidia.subgroup_size), 0xff);
    keys.front() = keys.back() = 0;
    expect_sorts(device, keys, tuning, {with_values, true});
  }
}

TEST_P(SortStrategies, FloatsThatTieKeepTheirOrderWhereAtomicsWouldLoseItUnseen) {
  DeviceInfo nvidia = device.info();
  if (nvidia.kind == DeviceKind::host || !nvidia.features.subgroups) GTEST_SKIP() << "only subgroups rank by atomics";
  nvidia.vendor = "NVIDIA";
  Tuning tuning = tuning_for<float>(nvidia, false, 1 << 21);
  ASSERT_TRUE(tuning.pass.watches_ties);
  tuning.pass.tile.rows = 4;
  const std::size_t size = (4 * tuning.pass.tile.size()) + 5;
  const Indices bits = random_bits<std::uint32_t>(size, 1);
  const auto floats = [&](std::uint32_t kept, std::uint32_t set, std::uint32_t rarity) {
    std::vector<float> keys(size);
    for (std::size_t i = 0; i < size; ++i)
      keys[i] = std::bit_cast<float>(bits[size - 1 - i] % rarity == 0 ? (bits[i] & kept) | set : bits[i] >> 2);
    keys.back() = 0.1F;  // So that no pass is skipped, but the full tiles can hold nothing but ties.
    return keys;
  };
  for (const Ranking ranking : {Ranking::atomics, Ranking::atomics_backwards}) {
    tuning.pass.ranking = ranking;
    for (const std::uint32_t rarity : {1U, 100U}) {
      expect_sorts(device, floats(1U << 31, 0, rarity), tuning, {false});
      expect_sorts(device, floats(~0U, 0x7f80'0001, rarity), tuning, {false, true, true});
    }
  }
}

TEST_P(SortStrategies, TheHybridTakesEverySpread) {
  EXPECT_FALSE(
      expect_every_spread<std::uint64_t>(device, hybrid_for<std::uint64_t>(device.info(), true), true).ended_plain);
  EXPECT_FALSE(
      expect_every_spread<std::uint32_t>(device, hybrid_for<std::uint32_t>(device.info(), false), false).ended_plain);
}

TEST_P(SortStrategies, TheHybridKeepsEqualKeysInOrder) {
  Tuning tuning = hybrid_for<std::uint32_t>(device.info(), true);
  tuning.pieces.narrow_entries = true;
  // With 21 bits an index fits beside a key, and with 32 it does not.
  for (const int shift : {0, 11}) {
    const Indices distinct = random_bits<std::uint32_t>(2 * tuning.pieces.shape.size() / 5);
    Indices keys(distinct.size() * 40);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = distinct[i % distinct.size()] >> shift;
    expect_sorts(device, keys, tuning, {.descending = true});
  }
}

TEST_P(SortStrategies, ALongBucketThatTheSampleMissesEndsTheHybrid) {
  const Tuning tuning = hybrid_for<std::uint32_t>(device.info(), false);
  const std::size_t piece = tuning.pieces.shape.size();
  Indices keys = random_bits<std::uint32_t>(8 * piece);
  for (std::size_t i = 0; i <= piece; ++i) keys[i * 7] = 0x5500'0000 | (keys[i * 7] % 0x1'0000);
  for (const bool in_place : {false, true}) {
    const Choice choice = expect_sorts(device, keys, tuning, {false, in_place});
    EXPECT_TRUE(choice.began_hybrid && choice.ended_plain);
  }
}

TEST_P(SortStrategies, TheHybridSeesTheLowestBitsOfAWideKey) {
  std::vector<std::uint64_t> keys = random_bits<std::uint64_t>(2000);
  for (std::size_t i = 0; i < keys.size(); i += 100) keys[i] = keys[i + 1] ^ 1;
  EXPECT_TRUE(
      expect_sorts(device, keys, hybrid_for<std::uint64_t>(device.info(), true), {.in_place = true}).began_hybrid);
}

TEST_P(SortStrategies, TheHybridKeepsTheBitsOfSpecialFloats) {
  std::vector<float> keys = random_bits<float>(2000);
  for (std::size_t i = 0; i < keys.size(); i += 50) keys[i] = std::array{0.F, -0.F, INFINITY, NAN, -NAN}[i / 50 % 5];
  EXPECT_FALSE(
      expect_sorts(device, keys, hybrid_for<float>(device.info(), false), {.with_values = false, .descending = true})
          .ended_plain);
}

TEST_P(SortStrategies, MergingBySearchingTakesEverySpread) {
  Tuning tuning = tuning_for<std::uint32_t>(device.info(), true);
  tuning.merge = {.block = {64, 3}, .searching_up_to = SIZE_MAX};
  tuning.radix_from = SIZE_MAX;
  expect_every_spread<std::uint32_t>(device, tuning, true);
}

}  // namespace
}  // namespace weft::test
