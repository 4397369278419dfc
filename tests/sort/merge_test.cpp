// What rests on merging: `merge`, sorts by a comparison, and sorts of segments.
#include "algorithms/sort/tuning.hpp"
#include "sort/reference.hpp"

namespace weft::test {
namespace {

/// Too large to be compared in group memory.
struct Record {
  std::uint32_t rank;
  std::uint32_t filler[8];
  std::uint16_t id;
  std::uint16_t tie_break;
};
WEFT_STRUCT(Record, rank, filler, id, tie_break);

WEFT_DEVICE_SUITE(Merge);

std::size_t block_size(const Device& device) {
  return sorting::tune(device.info(), {0, Type::u32, Type::u32, Type::u32, true}).merge.block.size();
}

Indices counting(std::size_t size) {
  Indices indices(size);
  std::iota(indices.begin(), indices.end(), 0U);
  return indices;
}

Indices descending_keys(Spread spread, std::size_t size) {
  const Indices keys = keys_of<std::uint32_t>(spread, size);
  return permuted(keys, order_of(keys, true));
}

TEST_P(Merge, TakesEqualKeysFromTheFirstSliceFirst) {
  const std::size_t block = block_size(device);
  const std::vector<std::array<std::size_t, 2>> sizes{{0, 0},         {0, 5},         {block, 0},
                                                      {block, block}, {1, 3 * block}, {(2 * block) + 7, block - 1}};
  for (const auto [first, second] : sizes) {
    for (const Spread spread : {Spread::uniform, Spread::sorted, Spread::few}) {
      Indices keys = descending_keys(spread, first);
      keys.append_range(descending_keys(spread, second));
      const Buffer given(device, keys);
      const Buffer indices(device, counting(keys.size()));
      const Guarded<std::uint32_t> merged(device, Indices(keys.size()), 4);
      const Guarded<std::uint32_t> moved(device, Indices(keys.size()), 4);
      merge_by_key(given.first(first), indices.first(first), given.slice(first, second).clone(),
                   indices.slice(first, second).clone(), merged.slice(), moved.slice(), {.descending = true});
      EXPECT_TRUE(same_bytes(moved.to_vector(), order_of(keys, true))) << first << " and " << second;
      EXPECT_TRUE(same_bytes(merged.to_vector(), permuted(keys, order_of(keys, true)))) << first << " and " << second;
    }
  }
}

TEST_P(Merge, FollowsCountsAndAComparison) {
  const auto by_tens = [](auto a, auto b) { return a / 10 < b / 10; };
  const auto merged = Buffer<int>::zeros(device, 6);
  const Slice<int> result =
      merge(Buffer(device, {19, 35, 20}).first(Scalar(device, 2U)), Buffer(device, {11, 27, 31}), merged, by_tens);
  EXPECT_EQ(result.size(), 5U);
  EXPECT_EQ(merged.to_vector(), (std::vector{19, 11, 27, 35, 31, 0}));
}

TEST_P(Merge, StaysInItsSlicesWhateverTheOrder) {
  const std::size_t size = 2 * block_size(device);
  const Buffer keys(device, random_bits<std::uint32_t>(size));
  const auto sevens = Buffer<std::uint32_t>::filled(device, size, 7);
  const Guarded<std::uint32_t> merged(device, Indices(2 * size), 4);
  const Guarded<std::uint32_t> moved(device, Indices(2 * size), 4);
  merge_by_key(keys, sevens, Buffer(device, random_bits<std::uint32_t>(size, 2)), sevens.clone(), merged.slice(),
               moved.slice());
  EXPECT_EQ(merged.to_vector().size(), 2 * size);
  EXPECT_TRUE(same_bytes(moved.to_vector(), Indices(2 * size, 7)));
}

TEST_P(Merge, RefusesOutputsThatDoNotSuit) {
  const auto keys = Buffer<int>::zeros(device, 8);
  const auto out = Buffer<int>::zeros(device, 9);
  EXPECT_TRUE(throws<InvalidArgument>([&] { merge(keys, keys, out); }, {"16 keys in all, but 9 merged keys"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { merge(keys, out.first(1), out); }, {"overlap the second keys"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { merge(keys, Buffer(device, {1.F}), out); }, {"second keys are f32"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { merge_by_key(keys, keys, keys.first(1), keys, out, out.clone()); },
                                      {"1 second keys, but 8 second values"}));
}

TEST_P(Merge, SortsByAComparison) {
  const std::size_t block = block_size(device);
  for (const std::size_t size : {block + 1, 4 * block, (6 * block) - 5}) {
    const Indices keys = keys_of<std::uint32_t>(Spread::uniform, size);
    const auto modulus = static_cast<std::uint32_t>(size / 7);
    const Guarded<std::uint32_t> sorted(device, keys, 4);
    weft::sort(sorted.slice(), [modulus](auto a, auto b) { return a % modulus < b % modulus; });
    const auto less = [&](std::uint32_t a, std::uint32_t b) { return keys[a] % modulus < keys[b] % modulus; };
    EXPECT_TRUE(same_bytes(sorted.to_vector(), permuted(keys, stable_order(size, less)))) << size;
  }
}

TEST_P(Merge, ComparesLargeElementsWhereTheyLie) {
  std::vector<Record> records = random_bits<Record>((2 * block_size(device)) - 3);
  for (Record& record : records) record.rank %= 20;
  const auto indices = Buffer<std::uint32_t>::zeros(device, records.size());
  argsort(Buffer(device, records), indices,
          [](auto a, auto b) { return a.rank > b.rank || (a.rank == b.rank && a.tie_break % 2 < b.tie_break % 2); });
  const auto key = [&](std::uint32_t i) { return std::pair(~records[i].rank, records[i].tie_break % 2); };
  EXPECT_TRUE(same_bytes(indices.to_vector(), stable_order(records.size(), [&](std::uint32_t a, std::uint32_t b) {
                           return key(a) < key(b);
                         })));
}

TEST_P(Merge, SortsEachSegment) {
  const std::size_t block = block_size(device);
  std::mt19937_64 engine(1);
  for (const std::size_t longest : {std::size_t{3}, block / 3, block, 3 * block, 20 * block}) {
    for (const std::size_t grain : {std::size_t{1}, block / 2}) {
      const std::size_t size = (9 * block) + (engine() % block);
      Indices offsets{0};
      while (offsets.back() < size)
        offsets.push_back(static_cast<std::uint32_t>(
            std::min(size, offsets.back() + (engine() % (1 + (longest / grain) + 1) * grain))));
      const Indices keys = keys_of<std::uint32_t>(Spread::zipf, size);
      const auto key = [&](std::uint32_t i) { return std::pair(std::ranges::upper_bound(offsets, i), keys[i]); };
      const Indices wanted = stable_order(size, [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });

      const Guarded<std::uint32_t> sorted(device, keys, 4);
      const Guarded<std::uint32_t> moved(device, counting(size), 4);
      segmented_sort_by_key(sorted.slice(), moved.slice(), Buffer(device, offsets));
      EXPECT_TRUE(same_bytes(moved.to_vector(), wanted)) << longest << " by " << grain;
      EXPECT_TRUE(same_bytes(sorted.to_vector(), permuted(keys, wanted))) << longest << " by " << grain;
    }
  }
}

TEST_P(Merge, WrongOffsetsFaultAndMoveNothing) {
  const Indices given{5, 4, 3, 2, 1, 0};
  const Buffer keys(device, given);
  const Buffer values(device, given);
  for (const Indices& offsets : {Indices{}, {0}, {1, 6}, {0, 4, 2, 6}, {0, 5}, {0, 3, 7}}) {
    segmented_sort_by_key(keys, values, Buffer(device, offsets));
    EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"6 values"}));
    EXPECT_EQ(keys.to_vector(), given);
  }
  EXPECT_TRUE(throws<InvalidArgument>([&] { segmented_sort(keys, keys.first(2)); }, {"overlap the offsets"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { segmented_sort(keys, Buffer(device, {0, 6})); }, {"where u32 is needed"}));
  segmented_sort_by_key(keys.first(Scalar(device, 5U)), values, Buffer(device, Indices{0, 2, 2, 5}));
  EXPECT_EQ(values.to_vector(), (Indices{4, 5, 1, 2, 3, 0}));
}

}  // namespace
}  // namespace weft::test
