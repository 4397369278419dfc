#include <numeric>

#include "algorithms/sequences.hpp"
#include "mpi/on_ranks.hpp"

namespace weft::test {
namespace {

using std::uint32_t;
using std::uint64_t;

WEFT_RANKS_SUITE(Sequences);

/// Nothing, fewer elements than ranks, and some for all.
constexpr std::array<std::size_t, 3> totals{0, 2, 211};

TEST_P(Sequences, SharesAreEvenAndLocated) {
  for (const uint64_t total : {uint64_t{0}, uint64_t{4}, (uint64_t{1} << 40) + 3}) {
    const mpi::Stretch share = world.share(total);
    EXPECT_EQ(mpi::locate(world, share.length), share);
    EXPECT_LE(share.length - (total / static_cast<uint64_t>(world.size())), 1U);
  }
}

TEST_P(Sequences, RedistributeBetweenAnyDivisions) {
  const auto bytes = random_bits<std::uint8_t>(20'011);
  for (const mpi::Stretch& from : divisions(bytes.size())) {
    for (const mpi::Stretch& to : divisions(bytes.size())) {
      const auto output = Buffer<std::uint8_t>::uninitialized(device, to.length);
      mpi::redistribute(world, upload(bytes, from), output);
      EXPECT_TRUE(same_bytes(output.to_vector(), part(bytes, to)));
    }
  }
}

TEST_P(Sequences, LargeChunksAreCopiedOnOtherThreads) {
  const mpi::Communicator wide(MPI_COMM_WORLD, {.device = device, .chunk_bytes = 300'000});
  const auto words = random_bits<uint64_t>(1'000'003);
  const mpi::Stretch share = world.share(words.size());
  const auto output = Buffer<uint64_t>::uninitialized(device, share.length);
  mpi::redistribute(wide, upload(words, divisions(words.size()).back()), output);
  EXPECT_TRUE(output.to_vector() == part(words, share));
}

TEST_P(Sequences, ATransferPassesTwoGibibytes) {
  if (world.size() != 2 || device.info().kind > DeviceKind::host) GTEST_SKIP() << "once is enough";
  constexpr std::size_t size = (std::size_t{1} << 28) + 1001;
  constexpr std::size_t step = 50'000'017;
  const auto numbers = Buffer<uint64_t>::uninitialized(device, size);
  for (std::size_t i = size - 1; i < size; i -= step) Scalar(numbers.slice(i, 1)).set(is_last() ? 0 : i);
  mpi::redistribute(mpi::Communicator(MPI_COMM_WORLD, {.device = device}), numbers.first(is_last() ? 0 : size),
                    numbers.first(is_last() ? size : 0));
  for (std::size_t i = size - 1; i < size; i -= step) EXPECT_EQ(Scalar(numbers.slice(i, 1)).get(), i);
}

TEST_P(Sequences, Sum) {
  for (const std::size_t total : totals) {
    const auto words = random_bits<uint32_t>(total);
    const auto reals = random_reals<float>(total, 0, 1);
    for (const mpi::Stretch& own : divisions(total)) {
      EXPECT_EQ(mpi::sum(world, upload(words, own)), std::accumulate(words.begin(), words.end(), uint64_t{0}));
      const float sum = mpi::sum(world, upload(reals, own));
      EXPECT_NEAR(sum, std::accumulate(reals.begin(), reals.end(), 0.0), 1e-6 * sum);
      float first = sum;
      MPI_Bcast(&first, 1, MPI_FLOAT, 0, MPI_COMM_WORLD);
      EXPECT_EQ(sum, first);
    }
  }
}

TEST_P(Sequences, ReduceKeepsTheOrderAndTakesTheInitialValueOnce) {
  const OddMap initial{3, 5};
  for (const std::size_t total : totals) {
    const std::vector<OddMap> maps = random_maps(total);
    std::vector<OddMap> rare;
    std::ranges::copy_if(maps, std::back_inserter(rare), [](OddMap map) { return map.shift % 64 == 0; });
    for (const mpi::Stretch& own : divisions(total)) {
      const Buffer<OddMap> input = upload(maps, own);
      // It leaves some ranks with elements, but none that pass.
      const auto filtered = views::filter(input, [](auto map) { return map.shift % 64 == 0; });
      EXPECT_TRUE(same_bytes<OddMap>({mpi::reduce(world, input, initial, then_on_device),
                                      mpi::reduce(world, filtered, Scalar(device, initial), then_on_device)},
                                     {std::accumulate(maps.begin(), maps.end(), initial, then),
                                      std::accumulate(rare.begin(), rare.end(), initial, then)}));
    }
  }
}

TEST_P(Sequences, ExtremesFindTheFirstOfEqualsAndOfNaNs) {
  for (const std::size_t total : totals) {
    std::vector<float> reals = random_reals<float>(total, -3, 3);
    for (float& real : reals) real = std::trunc(real * real * real / 13);
    for (const bool has_nans : {false, true}) {
      if (has_nans && total != 0) reals[total - 1] = reals[total / 2] = NAN;
      const auto index_of = [&](auto found) {
        return has_nans ? total / 2 : static_cast<std::size_t>(found - reals.begin());
      };
      for (const mpi::Stretch& own : divisions(total)) {
        const Buffer<float> input = upload(reals, own);
        const auto least = mpi::argmin(world, input);
        const auto greatest = mpi::argmax(world, input);
        const std::optional<float> minimum = mpi::minimum(world, input);
        const std::optional<float> maximum = mpi::maximum(world, input);
        EXPECT_EQ(least && greatest && minimum && maximum, total != 0);
        EXPECT_EQ(least || greatest || minimum || maximum, total != 0);
        if (!least || !greatest || !minimum || !maximum) continue;
        const std::size_t low = index_of(std::ranges::min_element(reals));
        const std::size_t high = index_of(std::ranges::max_element(reals));
        EXPECT_EQ(least->index, low);
        EXPECT_EQ(greatest->index, high);
        EXPECT_TRUE(same_bytes<float>({least->value, *minimum, greatest->value, *maximum},
                                      {reals[low], reals[low], reals[high], reals[high]}));
      }
    }
  }
}

TEST_P(Sequences, AnIndexFollowsCountsOnTheDevice) {
  const Buffer<float> input(device, {5.F, is_last() ? 1.F : 4.F, 0.F});
  const auto found = mpi::argmin(world, input.first(Scalar<uint32_t>(device, 2)));
  EXPECT_EQ(found.value().index, (2 * world.size()) - 1);
}

TEST_P(Sequences, ScansOfAUsersOperator) {
  const OddMap initial{3, 5};
  for (const std::size_t total : totals) {
    const std::vector<OddMap> maps = random_maps(total);
    std::vector<OddMap> inclusive(total);
    std::vector<OddMap> exclusive(total);
    std::inclusive_scan(maps.begin(), maps.end(), inclusive.begin(), then);
    std::exclusive_scan(maps.begin(), maps.end(), exclusive.begin(), initial, then);
    for (const mpi::Stretch& own : divisions(total)) {
      const Buffer<OddMap> input = upload(maps, own);
      const auto output = Buffer<OddMap>::uninitialized(device, own.length);
      const OddMap last = mpi::inclusive_scan(world, input, output, then_on_device);
      EXPECT_TRUE(same_bytes(output.to_vector(), part(inclusive, own)));
      const OddMap all = mpi::exclusive_scan(world, input, input, initial, then_on_device);
      EXPECT_TRUE(same_bytes(input.to_vector(), part(exclusive, own)));
      EXPECT_TRUE(same_bytes<OddMap>({last, all}, {total == 0 ? OddMap{} : inclusive.back(),
                                                   std::accumulate(maps.begin(), maps.end(), initial, then)}));
    }
  }
}

TEST_P(Sequences, ScansAccumulateInTheOutputsType) {
  const auto words = random_bits<uint32_t>(totals.back());
  std::vector<uint64_t> sums(words.size());
  std::exclusive_scan(words.begin(), words.end(), sums.begin(), uint64_t{0});
  for (const mpi::Stretch& own : divisions(words.size())) {
    const auto output = Buffer<uint64_t>::uninitialized(device, own.length);
    EXPECT_EQ(mpi::exclusive_scan(world, upload(words, own), output), sums.back() + words.back());
    EXPECT_TRUE(same_bytes(output.to_vector(), part(sums, own)));
  }
}

TEST_P(Sequences, HalfFloatsAreRoundedOnceInAScan) {
  // Past 2,048, f16 has no odd numbers, so a carry of 2,049 that was rounded would give 2,048 next.
  const Buffer<f16> input(
      device, world.rank() == 0 ? std::vector{f16(2048.F), f16(1.F)} : std::vector{f16(is_last() ? 1.F : 0.F)});
  EXPECT_EQ(float(mpi::inclusive_scan(world, input, input)), world.size() == 1 ? 2048 : 2050);
}

TEST_P(Sequences, Histogram) {
  const auto words = random_bits<uint32_t>(5000);
  std::vector<uint64_t> counts(7);
  for (const uint32_t word : words) {
    if (word >= 100 && word < 3'500'000'100) ++counts[(word - 100) / 500'000'000];
  }
  for (const mpi::Stretch& own : divisions(words.size())) {
    EXPECT_EQ(mpi::histogram(world, upload(words, own), 7, 100, 3'500'000'100), counts);
  }
}

TEST_P(Sequences, CompactGivesGlobalOffsets) {
  const auto is_kept = [](auto word) { return word % 3 == 0; };
  for (const std::size_t total : totals) {
    const auto words = random_bits<uint32_t>(total);
    std::vector<uint32_t> wanted;
    std::ranges::copy_if(words, std::back_inserter(wanted), is_kept);
    for (const mpi::Stretch& own : divisions(total)) {
      const auto kept =
          mpi::compact(world, upload(words, own), Buffer<uint32_t>::uninitialized(device, own.length), is_kept);
      EXPECT_EQ(kept.offset, std::ranges::count_if(std::span(words).first(own.offset), is_kept));
      EXPECT_EQ(kept.length, std::ranges::count_if(part(words, own), is_kept));
      EXPECT_EQ(kept.total, wanted.size());
      EXPECT_TRUE(same_bytes(kept.elements.to_vector(), part(wanted, kept)));
    }
  }
}

TEST_P(Sequences, RunsCrossAnyNumberOfRanks) {
  std::mt19937 engine(4);
  for (const std::size_t total : totals) {
    // The two zeros are one run, and each NaN is its own.
    for (const std::size_t mean_length : {1U, 3U, 30U, 100U, 100'000U}) {
      const std::vector<OddMap> maps = random_maps(total);
      std::vector<float> keys;
      std::vector<float> run_keys;
      std::vector<OddMap> run_totals;
      for (std::size_t i = 0; i < total; ++i) {
        keys.push_back(i == 0 || engine() % mean_length == 0
                           ? std::array{0.F, -0.F, 1.F, 2.F, NAN}[engine() % (i == 0 ? 4 : 5)]
                           : keys.back());
        if (i != 0 && keys[i] == keys[i - 1]) {
          run_totals.back() = then(run_totals.back(), maps[i]);
        } else {
          run_keys.push_back(keys[i]);
          run_totals.push_back(maps[i]);
        }
      }
      for (const mpi::Stretch& own : divisions(total)) {
        const auto runs = mpi::reduce_by_key(world, upload(keys, own), upload(maps, own),
                                             Buffer<float>::uninitialized(device, own.length),
                                             Buffer<OddMap>::uninitialized(device, own.length), then_on_device);
        EXPECT_EQ(mpi::locate(world, runs.keys.size()), (mpi::Stretch{runs.offset, runs.length, run_keys.size()}));
        EXPECT_TRUE(same_bytes(runs.keys.to_vector(), part(run_keys, runs)));
        EXPECT_TRUE(same_bytes(runs.values.to_vector(), part(run_totals, runs)));
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
