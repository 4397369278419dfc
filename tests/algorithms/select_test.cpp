#include <ranges>

#include "algorithms/pack.hpp"
#include "algorithms/sequences.hpp"

namespace weft::test {
namespace {

using algorithms::Packing;
using std::uint32_t, std::uint8_t;

WEFT_DEVICE_SUITE(Select);

struct Colour {
  uint8_t r, g, b;
};
WEFT_STRUCT(Colour, r, g, b);

constexpr auto is_odd = [](const auto& x) { return (x & 1) != 0; };

auto below(uint32_t limit) {
  return [limit](auto x) { return x < limit; };
}

/// Those of the first `length` values whose index passes the test.
template <class T, class Test>
std::vector<T> chosen(const std::vector<T>& values, std::size_t length, const Test& test) {
  std::vector<T> kept;
  for (std::size_t i = 0; i < length; ++i) {
    if (test(i)) kept.push_back(values[i]);
  }
  return kept;
}

template <class T>
std::size_t tile_for(const Device& device) {
  const auto x = Buffer<T>::uninitialized(device, 1 << 16);
  return algorithms::tune_pack({"compact", Packing::by_predicate, x.untyped(), {x}}).tile.items();
}

TEST_P(Select, CompactsByPredicateAndCompilesNothingForANewLimit) {
  const std::size_t tile = tile_for<uint32_t>(device);
  const auto values = random_bits<uint32_t>((5 * tile) + 7);
  const Guarded<uint32_t> input(device, values, 0);
  std::optional<Counters> before;
  for (const uint32_t limit : {1U << 31, 0U, ~0U, 1U << 20}) {
    for_awkward_counts(device, tile, values.size(), [&](const Scalar<uint32_t>& count, std::size_t length) {
      const Output<uint32_t> output(device, values.size());
      const auto kept = compact(input.slice().first(count), output.slice(), below(limit));
      EXPECT_TRUE(output.holds(kept, chosen(values, length, [&](std::size_t i) { return values[i] < limit; })));
    });
    if (!before) before = device.counters();
  }
  EXPECT_EQ(device.counters().compilations, before->compilations);
  EXPECT_EQ(device.counters().disk_cache_hits, before->disk_cache_hits);
}

TEST_P(Select, WritesRowsInBatchesHoweverManyAreMarked) {
  const uint32_t threads = 2 * std::max(device.info().subgroup_size, 8U);
  auto values = random_bits<uint32_t>((threads * 100) + 3);
  // Stretches in which none, some and all are odd, and runs to match.
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::array{0U, values[i] % 4, values[i] | 1}[i / 101 % 3];
  const Buffer input(device, values);
  const auto first = Buffer<uint32_t>::zeros(device, values.size());
  const auto second = first.clone();
  const AnyFunction test = detail::unary_function<uint32_t, bool>(is_odd);
  const auto run = [&](const Packing& packing) {
    algorithms::PackTuning tuning{{threads, 5, 2}, algorithms::tune_look_back(device.info()), 2};
    tuning.max_groups = 3;
    return algorithms::pack(packing, tuning).as<uint32_t>().to_vector();
  };

  std::vector<uint32_t> odd, even, distinct, lengths;
  std::ranges::partition_copy(values, std::back_inserter(odd), std::back_inserter(even), is_odd);
  for (const auto same : values | std::views::chunk_by(std::equal_to())) {
    distinct.push_back(same.front());
    lengths.push_back(static_cast<uint32_t>(same.size()));
  }
  EXPECT_EQ(first.first(run({"compact", Packing::by_predicate, input, {first}, test})[0]).to_vector(), odd);
  const auto counted = input.first(Scalar<uint32_t>(device, static_cast<uint32_t>(values.size())));
  const auto counts = run({"partition", Packing::by_predicate, counted, {second}, test, {first}});
  EXPECT_EQ(second.first(counts[0]).to_vector(), odd);
  EXPECT_EQ(first.first(counts[1]).to_vector(), even);
  const Source ones(views::zip(input, views::repeat(device, values.size(), 1U)));
  const uint32_t runs = run({"runs", Packing::by_runs, ones, {first}, {}, {}, Op::add, second})[0];
  EXPECT_EQ(first.first(runs).to_vector(), distinct);
  EXPECT_EQ(second.first(runs).to_vector(), lengths);
}

TEST_P(Select, ReplaysWithNewContentsAndCounts) {
  const std::size_t size = (5 * tile_for<uint32_t>(device)) + 7;
  const auto input = Buffer<uint32_t>::zeros(device, size);
  const auto output = Buffer<uint32_t>::zeros(device, size);
  const Scalar<uint32_t> count(device);
  const uint32_t limit = 1U << 30;
  Slice<uint32_t> kept;
  const Graph graph = device.record([&] { kept = compact(input.first(count), output, below(limit)); });
  for (const std::size_t length : {size, std::size_t{0}, size / 2}) {
    const auto values = random_bits<uint32_t>(size, length);
    input.write(values);
    count.set(static_cast<uint32_t>(length));
    graph.run();
    EXPECT_TRUE(same_bytes(kept.to_vector(), chosen(values, length, [&](std::size_t i) { return values[i] < limit; })));
  }
}

TEST_P(Select, CarriesSeveralUnalignedArraysByAMask) {
  const std::size_t size = 70'001;
  const auto numbers = random_bits<std::uint64_t>(size);
  const auto colours = random_bits<Colour>(size, 2);
  const Guarded<std::uint64_t> first(device, numbers, 1);
  const Guarded<Colour> second(device, colours, 3);
  const Output<uint8_t> flags(device, size, 1);
  mask(first.slice(), flags.slice(), is_odd);
  std::vector<uint8_t> wanted_flags(size);
  std::ranges::transform(numbers, wanted_flags.begin(), is_odd);
  EXPECT_TRUE(flags.holds(wanted_flags));

  const Output<std::uint64_t> first_output(device, size, 3);
  const Output<Colour> second_output(device, size, 1);
  const auto [kept_numbers, kept_colours] =
      compact(views::zip(first.slice(), second.slice()), std::tuple{first_output.slice(), second_output.slice()},
              flags.slice());
  const auto keeps = [&](std::size_t i) { return is_odd(numbers[i]); };
  EXPECT_TRUE(first_output.holds(kept_numbers, chosen(numbers, size, keeps)));
  EXPECT_TRUE(second_output.holds(kept_colours, chosen(colours, size, keeps)));
}

TEST_P(Select, CompactsAFilteredViewOfLargeElements) {
  using Matrix = std::array<Vec<uint32_t, 4>, 3>;
  const std::size_t size = 100;
  const auto matrices = random_bits<Matrix>(size);
  const Buffer input(device, matrices);
  const Output<Matrix> output(device, size);
  const auto kept = compact(views::filter(input, [](auto m) { return is_odd(m[0].x); }), output.slice(),
                            [](auto m) { return is_odd(m[2].w); });
  const auto keeps = [&](std::size_t i) { return is_odd(matrices[i][0].x & matrices[i][2].w); };
  EXPECT_TRUE(output.holds(kept, chosen(matrices, size, keeps)));
}

TEST_P(Select, PartitionsBytes) {
  const std::size_t tile = tile_for<uint8_t>(device);
  const auto values = random_bits<uint8_t>((3 * tile) + 5);
  const Guarded<uint8_t> input(device, values, 0);
  for_awkward_counts(device, tile, values.size(), [&](const Scalar<uint32_t>& count, std::size_t length) {
    const Output<uint8_t> odd(device, values.size(), 1);
    const Output<uint8_t> even(device, values.size(), 2);
    const auto [selected, rejected] = partition(input.slice().first(count), odd.slice(), even.slice(), is_odd);
    EXPECT_TRUE(odd.holds(selected, chosen(values, length, [&](std::size_t i) { return is_odd(values[i]); })));
    EXPECT_TRUE(even.holds(rejected, chosen(values, length, [&](std::size_t i) { return !is_odd(values[i]); })));
  });
  const auto all = Buffer<uint8_t>::uninitialized(device, values.size() + 2);
  const Output<uint8_t> small(device, 10, 2);
  partition(input.slice().first(Scalar<uint32_t>(device, 100)), all.slice(1, 100), small.slice(), is_odd);
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"partition", "room for 10"}));
}

TEST_P(Select, UniqueKeepsTheFirstOfEachRun) {
  std::vector<uint32_t> values = keys_in_runs<uint32_t>(100'003);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] |= static_cast<uint32_t>(i << 2);
  const Guarded<uint32_t> input(device, values, 1);
  for_awkward_counts(device, tile_for<uint32_t>(device), values.size(), [&](const auto& count, std::size_t length) {
    const Output<uint32_t> output(device, values.size(), 3);
    const auto kept = unique(input.slice().first(count), output.slice(), [](auto a, auto b) { return a % 4 == b % 4; });
    const auto starts_run = [&](std::size_t i) { return i == 0 || values[i - 1] % 4 != values[i] % 4; };
    EXPECT_TRUE(output.holds(kept, chosen(values, length, starts_run)));
  });
}

TEST_P(Select, AnOutputMayBeJustLargeEnoughAndNoSmaller) {
  const auto numbers = views::iota(device, 100);
  const Output<uint32_t> exact(device, 50);
  std::vector<uint32_t> odd;
  for (uint32_t i = 1; i < 100; i += 2) odd.push_back(i);
  EXPECT_TRUE(exact.holds(compact(numbers, exact.slice(), is_odd), odd));

  const Output<uint32_t> small(device, 49);
  compact(numbers, small.slice(), is_odd);
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"compact", "50 elements", "room for 49"}));
  odd.pop_back();
  EXPECT_TRUE(small.holds(odd));
  EXPECT_EQ(compact(views::iota(device, 0), small.slice(), is_odd).size(), 0U);
}

TEST_P(Select, RefusesBadArguments) {
  const auto x = Buffer<uint32_t>::zeros(device, 10);
  const auto y = Buffer<uint32_t>::zeros(device, 10);
  EXPECT_TRUE(throws<InvalidArgument>([&] { compact(x, x, is_odd); }, {"compact", "overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { partition(x, y, y, is_odd); }, {"partition", "overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { compact(x, y, x.first(9)); }, {"compact", "10 elements", "9 flags"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { unique(views::filter(x, is_odd), y); }, {"unique", "filtered"}));
}

}  // namespace
}  // namespace weft::test
