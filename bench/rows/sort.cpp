#include <atomic>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "harness/row.hpp"
#include "weft/algorithms.hpp"

namespace weft::bench {
namespace {

using std::uint32_t, std::uint64_t;

/// The same for any order of the same keys.
template <class Key>
uint64_t fingerprint(std::span<Key> keys) {
  using Bits = std::conditional_t<sizeof(Key) == 8, uint64_t, uint32_t>;
  std::atomic<uint64_t> total = 0;
  in_parallel(keys.size(), [&](std::size_t begin, std::size_t end) {
    uint64_t sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += Random(std::bit_cast<Bits>(keys[i]), 1).bits();
    total += sum;
  });
  return total;
}

template <class Key, class Make = RandomBits<Key>>
void sort_keys(Run& run) {
  const auto keys = run.input<Key>(run.size, Make());
  const auto sorted = run.output<Key>(run.size);
  const auto check = [&] {
    expect_each(run.size, [&](std::size_t i) { return i == 0 || sorted.result[i - 1] <= sorted.result[i]; });
    expect(fingerprint(sorted.result) == fingerprint(keys.given), "set of keys");
  };
  run.measure({[&] { sort(keys.device, sorted.device); }, check});
}

/// Each value is its key's index, which lets the check see that the sort is stable.
template <class Key>
void sort_pairs(Run& run) {
  const auto keys = run.input<Key>(run.size);
  const auto values = run.input<uint32_t>(run.size, [](Random random) { return static_cast<uint32_t>(random.index); });
  const auto sorted = run.output<Key>(run.size);
  const auto moved = run.output<uint32_t>(run.size);
  const auto pair_at = [&](std::size_t i) { return std::pair(sorted.result[i], moved.result[i]); };
  const auto right = [&](std::size_t i) {
    return moved.result[i] < run.size && keys.given[moved.result[i]] == sorted.result[i] &&
           (i == 0 || pair_at(i - 1) < pair_at(i));
  };
  run.measure({[&] { sort_by_key(keys.device, values.device, sorted.device, moved.device); },
               [&] { expect_each(run.size, right); }});
}

void merge_u32(Run& run) {
  const auto rising = [](Random random) { return static_cast<uint32_t>((random.index * 8) + (random.bits() % 8)); };
  const auto first = run.input<uint32_t>(run.size / 2, rising);
  const auto second = run.input<uint32_t>(run.size - (run.size / 2), rising);
  const auto merged = run.output<uint32_t>(run.size);
  const auto check = [&] {
    expect_each(run.size, [&](std::size_t i) { return i == 0 || merged.result[i - 1] <= merged.result[i]; });
    expect(fingerprint(merged.result) == fingerprint(first.given) + fingerprint(second.given), "set of keys");
  };
  run.measure({[&] { merge(first.device, second.device, merged.device); }, check});
}

void top_k_f32(Run& run) {
  const std::size_t k = std::min<std::size_t>(1000, run.size);
  const auto keys = run.input<float>(run.size, random_real);
  const auto best = run.output<float>(k);
  run.numbers["k"] = static_cast<double>(k);
  std::vector<float> wanted(k);
  std::ranges::partial_sort_copy(keys.given, wanted, std::greater());
  run.measure(
      {[&] { top_k(keys.device, best.device); }, [&] { expect(std::ranges::equal(best.result, wanted), "keys"); }});
}

/// Keeps one item in 16, sorts those, and adds them up. Only the sum comes back to the host.
void counted_chain(Run& run) {
  const auto items = run.input<uint32_t>(run.size);
  const auto sorted = run.output<uint32_t>(run.size);
  const auto total = run.output<uint64_t>(1, Memory::ordinary);
  std::vector<uint32_t> wanted;
  std::ranges::copy_if(items.given, std::back_inserter(wanted), [](uint32_t item) { return item % 16 == 0; });
  std::ranges::sort(wanted);
  run.result.bytes -= static_cast<double>((run.size - wanted.size()) * sizeof(uint32_t));
  const auto call = [&] {
    const Slice<uint32_t> kept = compact(items.device, sorted.device, [](auto item) { return item % 16 == 0; });
    sort(kept);
    total.result[0] = sum(kept).get();
  };
  const auto check = [&] {
    expect(std::ranges::equal(sorted.result.first(wanted.size()), wanted), "keys");
    expect(total.result[0] == std::accumulate(wanted.begin(), wanted.end(), uint64_t{0}), "sum");
  };
  run.measure({call, check});
}

uint32_t key_of_rank(uint64_t rank) { return static_cast<uint32_t>(Random(0, rank + 1).bits()); }

using Normal = decltype([](Random random) {
  const float radius = std::sqrt(-2 * std::log(1 - random.real()));
  return radius * std::cos(2 * std::numbers::pi_v<float> * random.real());
});
/// Of 2^24 keys, the kth is as likely as 1 / k.
using Zipf = decltype([](Random random) { return key_of_rank(static_cast<uint64_t>(std::exp2(24 * random.real()))); });
using Sorted = decltype([](Random random) { return static_cast<uint32_t>((random.index * 8) + (random.bits() % 8)); });
using Reversed = decltype([](Random random) { return ~Sorted()(random); });
using Equal = decltype([](Random /*random*/) { return key_of_rank(0); });
using Bell = decltype([](Random random) {
  return static_cast<uint32_t>(0x1p31 + (0x1p28 * Normal()(random)) + (256 * random.real()));
});
/// 1,024 clusters, each 4,096 wide.
using Clustered = decltype([](Random random) {
  return key_of_rank(random.bits() % 1024) ^ static_cast<uint32_t>(random.bits() % 4096);
});
using Few = decltype([](Random random) { return key_of_rank(random.bits() % 16); });

const Rows sort_rows{{"sort_u32", sort_keys<uint32_t>},
                     {"sort_u64", sort_keys<uint64_t>},
                     {"merge_u32", merge_u32, {.most = 1 << 30}},
                     {"top_k_f32", top_k_f32},
                     {"counted_chain", counted_chain, {.gpu = 1 << 24}, Timing::wait_each},
                     {"sort_pairs_u32", sort_pairs<uint32_t>},
                     {"sort_pairs_u64", sort_pairs<uint64_t>},
                     {"sort_f32_normal", sort_keys<float, Normal>},
                     {.name = "sort_u32_skewed", .body = sort_keys<uint32_t, Zipf>, .peers = "sort_u32"},
                     {.name = "sort_u32_skewed_sorted", .body = sort_keys<uint32_t, Sorted>, .peers = "sort_u32"},
                     {.name = "sort_u32_skewed_reversed", .body = sort_keys<uint32_t, Reversed>, .peers = "sort_u32"},
                     {.name = "sort_u32_skewed_equal", .body = sort_keys<uint32_t, Equal>, .peers = "sort_u32"},
                     {.name = "sort_u32_skewed_normal", .body = sort_keys<uint32_t, Bell>, .peers = "sort_u32"},
                     {.name = "sort_u32_skewed_clustered", .body = sort_keys<uint32_t, Clustered>, .peers = "sort_u32"},
                     {.name = "sort_u32_skewed_few", .body = sort_keys<uint32_t, Few>, .peers = "sort_u32"}};

}  // namespace
}  // namespace weft::bench
