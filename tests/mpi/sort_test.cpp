#include <numeric>

#include "mpi/on_ranks.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

WEFT_RANKS_SUITE(Sorts);

/// Uniform, all equal, Zipf, sorted, reversed, and in three overlapping runs.
std::vector<std::vector<uint32_t>> distributions(std::size_t total) {
  std::vector<std::vector<uint32_t>> all(6, random_bits<uint32_t>(total));
  for (std::size_t i = 0; i < total; ++i) {
    all[1][i] = 7;
    all[2][i] = static_cast<uint32_t>(std::exp2(all[2][i] * 0x1p-28)) * 0x9e37'79b9U;
    all[3][i] = static_cast<uint32_t>(i / 3);
    all[4][i] = static_cast<uint32_t>(total - i);
    all[5][i] = static_cast<uint32_t>(i % ((total / 3) + 1));
  }
  return all;
}

std::vector<uint32_t> indices(std::size_t total) {
  std::vector<uint32_t> numbers(total);
  std::iota(numbers.begin(), numbers.end(), 0U);
  return numbers;
}

template <class T, class Less>
std::pair<std::vector<T>, std::vector<uint32_t>> sorted_with_indices(const std::vector<T>& keys, Less less) {
  std::vector<uint32_t> order = indices(keys.size());
  std::ranges::stable_sort(order, [&](uint32_t a, uint32_t b) { return less(keys[a], keys[b]); });
  std::vector<T> sorted;
  for (const uint32_t index : order) sorted.push_back(keys[index]);
  return {sorted, order};
}

TEST_P(Sorts, EveryRankGetsExactlyItsShare) {
  for (const std::size_t total : {0U, 2U, 6007U}) {
    for (std::vector<uint32_t> keys : distributions(total)) {
      const std::vector<uint32_t> given = keys;
      std::ranges::sort(keys);
      for (const mpi::Stretch& own : divisions(total)) {
        EXPECT_TRUE(same_bytes(mpi::sort(world, upload(given, own)).to_vector(), part(keys, world.share(total))));
      }
    }
  }
}

TEST_P(Sorts, PairsAreStable) {
  constexpr std::size_t total = 1201;
  for (const std::vector<uint32_t>& keys : distributions(total)) {
    const auto [sorted, order] =
        sorted_with_indices(keys, [](uint32_t a, uint32_t b) { return (a & 0xff0) > (b & 0xff0); });
    for (const mpi::Stretch& own : divisions(total)) {
      const auto found = mpi::sort_by_key(world, upload(keys, own), upload(indices(total), own),
                                          {.descending = true, .begin_bit = 4, .end_bit = 12});
      EXPECT_TRUE(same_bytes(found.keys.to_vector(), part(sorted, world.share(total))));
      EXPECT_TRUE(same_bytes(found.values.to_vector(), part(order, world.share(total))));
    }
  }
}

TEST_P(Sorts, CountedKeysLeaveTheirTailAlone) {
  const auto rank = static_cast<uint32_t>(world.rank());
  const auto ranks = static_cast<uint32_t>(world.size());
  const Buffer<uint32_t> keys(device, {ranks + rank, rank, 0U});
  EXPECT_EQ(mpi::sort(world, keys.first(Scalar<uint32_t>(device, 2))).to_vector(),
            (std::vector{2 * rank, (2 * rank) + 1}));
  EXPECT_EQ(keys.to_vector(), (std::vector{rank, ranks + rank, 0U}));
}

struct Sample {
  float level;
  uint32_t id;
};
WEFT_STRUCT(Sample, level, id);

TEST_P(Sorts, StructsByAFloatKey) {
  std::vector<Sample> samples;
  for (const uint32_t word : random_bits<uint32_t>(150))
    samples.push_back({std::array{0.F, -0.F, NAN, -NAN, -1.F, INFINITY}[word % 6], word});
  const auto is_before = [](Sample a, Sample b) {
    return a.level < b.level || (std::isnan(b.level) && !std::isnan(a.level));
  };
  const Slice<Sample> sorted =
      mpi::sort(world, upload(samples, divisions(150).back()), [](auto sample) { return sample.level; });
  EXPECT_TRUE(same_bytes(sorted.to_vector(), part(sorted_with_indices(samples, is_before).first, world.share(150))));
}

TEST_P(Sorts, ByAComparison) {
  const auto words = random_bits<uint32_t>(150);
  const auto is_before = [](auto a, auto b) { return a % 10 > b % 10; };
  EXPECT_TRUE(same_bytes(mpi::sort(world, upload(words, world.share(150)), is_before).to_vector(),
                         part(sorted_with_indices(words, is_before).first, world.share(150))));
}

TEST_P(Sorts, TopKIsOnEveryRank) {
  constexpr std::size_t total = 150;
  const std::vector<uint32_t> keys = distributions(total)[2];
  const std::vector<uint32_t> least = sorted_with_indices(keys, std::less()).first;
  const auto [greatest, order] = sorted_with_indices(keys, std::greater());
  for (const mpi::Stretch& own : divisions(total)) {
    for (const std::size_t k : {0U, 1U, 40U, 200U}) {
      const auto room = [&] { return Buffer<uint32_t>::uninitialized(device, k); };
      const mpi::Stretch first{0, std::min(k, total), total};
      EXPECT_EQ(mpi::top_k(world, upload(keys, own), room(), {.smallest = true}).to_vector(), part(least, first));
      const auto best = mpi::top_k_by_key(world, upload(keys, own), upload(indices(total), own), room(), room());
      EXPECT_EQ(best.keys.to_vector(), part(greatest, first));
      EXPECT_EQ(best.values.to_vector(), part(order, first));
    }
  }
}

}  // namespace
}  // namespace weft::test
