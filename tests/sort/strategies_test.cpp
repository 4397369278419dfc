// Every strategy, forced at small sizes. A few kernels serve all of these tests.
#include "algorithms/sort/sort.hpp"
#include "sort/reference.hpp"

namespace weft::test {
namespace {

using sorting::Ranking;
using sorting::Tuning;
using Retune = std::function<void(Tuning&)>;

WEFT_DEVICE_SUITE(SortStrategies);

template <class T>
Tuning tuning_for(const Device& device, Type value) {
  return sorting::tune(device.info(), type_of<T>(), value, type_of<T>(), true);
}

template <class T>
void expect_sorts(const Device& device, const std::vector<T>& keys, bool with_values, bool in_place,
                  const Retune& retune) {
  const Indices values = random_bits<std::uint32_t>(keys.size(), 5);
  const Guarded<T> given_keys(device, keys, 4);
  const Guarded<T> other_keys(device, std::vector<T>(keys.size()), 4);
  const Guarded<std::uint32_t> given_values(device, values, 4);
  const Guarded<std::uint32_t> other_values(device, Indices(keys.size()), 4);
  const Guarded<T>& sorted_keys = in_place ? given_keys : other_keys;
  const Guarded<std::uint32_t>& sorted_values = in_place ? given_values : other_values;

  sorting::Move move{{given_keys.slice()}, {sorted_keys.slice()}};
  if (with_values) move = {{given_keys.slice(), given_values.slice()}, {sorted_keys.slice(), sorted_values.slice()}};
  const sorting::Order order("sort", type_of<T>(), {}, {});
  Tuning tuning = sorting::tune(order, move);
  retune(tuning);
  sorting::sort(order, move, tuning);

  const Indices wanted = order_of(keys);
  SCOPED_TRACE(testing::Message() << "values " << with_values << ", in place " << in_place);
  EXPECT_TRUE(same_bytes(sorted_keys.to_vector(), permuted(keys, wanted)));
  EXPECT_TRUE(!with_values || same_bytes(sorted_values.to_vector(), permuted(values, wanted)));
  EXPECT_TRUE(in_place || same_bytes(given_keys.to_vector(), keys));
}

void in_passes(Tuning& tuning) {
  tuning.small_rows = 0;
  tuning.max_spans = 2;
}

template <class T>
void expect_every_spread(const Device& device, bool with_values, const Retune& retune) {
  const std::size_t size = (3 * std::size_t{tuning_for<T>(device, Type::none).tile()}) + 77;
  bool in_place = false;
  for (const Spread spread : all_spreads) {
    SCOPED_TRACE(static_cast<int>(spread));
    expect_sorts(device, keys_of<T>(spread, size), with_values, in_place = !in_place, retune);
  }
}

TEST_P(SortStrategies, PassesTakeEverySize) {
  const std::size_t tile = tuning_for<std::uint32_t>(device, Type::u32).tile();
  for (const std::size_t size : {std::size_t{1}, tile - 1, tile, tile + 1, 3 * tile}) {
    expect_sorts(device, keys_of<std::uint32_t>(Spread::uniform, size), true, size % 2 == 0, in_passes);
  }
}

TEST_P(SortStrategies, PassesTakeEverySpread) {
  expect_every_spread<std::uint32_t>(device, true, in_passes);
  expect_sorts(device, keys_of<std::uint32_t>(Spread::equal, 100), true, false, in_passes);
}

TEST_P(SortStrategies, SumsMoreSpansThanOneRoundHolds) {
  // The tiles are as small as they can be, so that this takes few keys.
  Tuning small = tuning_for<std::uint32_t>(device, Type::none);
  small.rows = 1;
  const std::vector<std::uint32_t> keys = keys_of<std::uint32_t>(Spread::gaps, (std::size_t{small.tile()} * 1030) + 1);
  const Buffer sorted(device, keys);
  small.small_rows = 0;
  small.max_spans = 2000;
  sorting::sort({"sort", Type::u32, {}, {.end_bit = 10}}, {{sorted}, {sorted}}, small);
  const auto less = [&](std::uint32_t a, std::uint32_t b) { return keys[a] % 1024 < keys[b] % 1024; };
  EXPECT_TRUE(same_bytes(sorted.to_vector(), permuted(keys, stable_order(keys.size(), less))));
}

TEST_P(SortStrategies, UnstableRanksAreFoundAndDoneAgain) {
  if (device.info().kind == DeviceKind::host) GTEST_SKIP() << "the CPU's strategy has no ranks";
  for (const bool with_values : {false, true}) {
    for (const Spread spread : {Spread::uniform, Spread::zipf}) {
      const std::size_t size = (3 * std::size_t{tuning_for<std::uint32_t>(device, Type::none).tile()}) + 5;
      expect_sorts(device, keys_of<std::uint32_t>(spread, size), with_values, true, [](Tuning& tuning) {
        in_passes(tuning);
        tuning.ranking = Ranking::atomics_backwards;
      });
    }
  }
}

void as_hybrid(Tuning& tuning) {
  in_passes(tuning);
  tuning.hybrid_from = 0;
}

TEST_P(SortStrategies, TheHybridTakesEverySpread) { expect_every_spread<std::uint64_t>(device, true, as_hybrid); }

TEST_P(SortStrategies, TheHybridTakesOnePieceOfAnyLengthAnywhere) {
  constexpr std::size_t size = 160;
  for (const std::size_t length : {2U, 12U, 13U, 70U}) {
    for (const std::size_t begin : {std::size_t{0}, std::size_t{31}, 64 - (length / 2), size - length}) {
      // Only the last key of the piece is out of place.
      std::vector<std::uint64_t> keys(size);
      for (std::size_t i = 0; i < size; ++i) keys[i] = ((i - begin < length ? begin : i) << 56) | 0x00ff'ffff'ffff'ffff;
      keys[begin + length - 1] &= 0xffff'ff00'0000'0000;
      keys[begin == 0 ? size - 1 : 0] ^= 0x00ff'ffff'0000'0000;
      SCOPED_TRACE(testing::Message() << length << " keys from " << begin);
      expect_sorts(device, keys, true, true, as_hybrid);
    }
  }
}

}  // namespace
}  // namespace weft::test
