#include <algorithm>
#include <numeric>

#include "algorithms/cases.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

WEFT_DEVICE_SUITE(Views);

template <class T>
std::vector<T> elements_of(const View<T>& view) {
  const auto stored = Buffer<T>::uninitialized(view.device(), view.capacity());
  store(view, stored);
  return stored.to_vector();
}

std::uint64_t builds(const Device& device) {
  return device.counters().compilations + device.counters().disk_cache_hits;
}

TEST_P(Views, FuseIntoTheOnePassThatReadsThem) {
  const auto values = random_bits<uint32_t>(1 << 20);
  const Buffer x(device, values);
  const auto odd = views::filter(x, [](auto v) { return v % 2 == 1; });
  const auto halves = views::transform(odd, [](auto v) {
    check(v % 2 == 1, "the transform has seen {}", v);
    return v / 2;
  });
  std::uint64_t wanted = 0;
  for (const uint32_t v : values) wanted += v % 2 * (v / 2);
  device.wait();
  const Counters before = device.counters();
  const auto total = sum(halves);
  // The second launch adds the groups' totals.
  EXPECT_EQ(device.counters().launches - before.launches, 2);
  EXPECT_LT(device.counters().used_bytes, before.used_bytes + (x.size_bytes() / 16));
  EXPECT_EQ(total.get(), wanted);
}

TEST_P(Views, AFilterHidesElementsFromOperatorsAndExtremes) {
  const Buffer x(device, {0, 7, 0, 3, 9, 0});
  const auto kept = views::filter(x, [](auto v) { return v != 0; });
  EXPECT_EQ(reduce(kept, 1, [](auto a, auto b) { return a * b; }).get(), 189);
  EXPECT_EQ(argmin(kept).get()->index, 3);
  EXPECT_EQ(maximum(views::filter(kept, [](auto v) { return v > 9; })).get(), std::nullopt);
}

TEST_P(Views, Compose) {
  const Buffer table(device, {0.5F, 1.5F, 2.5F});
  const auto indices = views::transform(views::iota(device, 4, 10), [](auto i) { return i % 3; });
  const auto parts = views::zip(views::gather(table, indices), views::repeat(device, 4, Scalar<float>(device, 2)));
  EXPECT_EQ(elements_of(views::transform(parts, [](auto a, auto b) { return a * b; })),
            (std::vector{3.F, 5.F, 1.F, 3.F}));
  const auto mixed =
      elements_of(views::zip(views::iota<std::uint8_t>(device, 2, 7), table.first(2), views::repeat(device, 2, true)));
  EXPECT_EQ(std::tuple(mixed[1].first, mixed[1].second, mixed[1].third), std::tuple(8, 1.5F, true));
}

TEST_P(Views, AreItemsOfAKernel) {
  const Kernel saxpy = [](Spec<uint32_t> a, Item<const uint32_t> x, Item<const uint32_t> i, Item<uint32_t> y) {
    y += (a * x) + i;
  };
  for (const Case& c : {Case{40'003, 1}, Case{40'003, 0, 20'001}}) {
    std::vector<uint32_t> values = random_bits<uint32_t>(c.capacity);
    const Guarded y(device, values, c.offset);
    saxpy(3U, views::transform(c.of(y), [](auto v) { return v >> 4; }), views::iota(device, c.capacity), c.of(y));
    for (uint32_t i = 0; i < c.length(); ++i) values[i] += (3 * (values[i] >> 4)) + i;
    EXPECT_TRUE(same_bytes(y.to_vector(), values)) << c;
  }
}

TEST_P(Views, AZipFollowsItsShortestCount) {
  const auto ones = Buffer<uint32_t>::filled(device, 100'000, 1);
  const auto pairs = views::zip(ones.first(Scalar<uint32_t>(device, 5)), ones.first(Scalar<uint32_t>(device, 90'000)));
  const auto output = Buffer<uint32_t>::zeros(device, ones.size());
  EXPECT_EQ(inclusive_scan(views::transform(pairs, [](auto p) { return p.first + p.second; }), output).get(), 10);
  EXPECT_EQ(output.first(6).to_vector(), (std::vector<uint32_t>{2, 4, 6, 8, 10, 0}));
}

TEST_P(Views, ACapturedValueIsNeverStaleAndCompilesNothing) {
  const Buffer<std::int64_t> x(device, {1, 2, 3});
  const auto total = [&](std::int64_t scale, Vec<std::int64_t, 2> offset) {
    return sum(views::transform(x, [&](auto v) { return (v * scale) + Val(offset)[1]; })).get();
  };
  EXPECT_EQ(total(1, {0, 0}), 6);
  const std::uint64_t before = builds(device);
  for (const std::int64_t scale : {0LL, 1LL, -2LL, 1LL << 40}) EXPECT_EQ(total(scale, {9, scale}), 9 * scale);
  EXPECT_EQ(builds(device), before);
}

TEST_P(Views, AReplayTracesCompilesAndAllocatesNothing) {
  const auto x = Buffer<uint32_t>::filled(device, 200'000, 1);
  const auto sums = Buffer<uint32_t>::zeros(device, x.size());
  const auto bins = Buffer<uint32_t>::zeros(device, 2);
  const Scalar<uint32_t> count(device, 0);
  int traces = 0;
  Scalar<uint32_t> total;
  const Graph graph = device.record([&] {
    total = inclusive_scan(views::transform(x.first(count), [&](auto v) { return ++traces, v * 2; }), sums);
    histogram(sums.first(count), bins, minmax(sums.first(count)));
  });
  const std::uint64_t built = builds(device);
  const Counters before = device.counters();
  for (const uint32_t length : {10U, 200'000U, 0U}) {
    count.set(length);
    graph.run();
    EXPECT_EQ(total.get(), 2 * length);
    EXPECT_EQ(bins.to_vector(), std::vector(2, length / 2));
  }
  EXPECT_EQ(traces, 1);
  EXPECT_EQ(builds(device), built);
  EXPECT_EQ(device.counters().allocations, before.allocations);
}

TEST_P(Views, MistakesAreLoud) {
  const Buffer x(device, {1, 2, 3});
  const auto some = views::filter(x, [](auto v) { return v > 1; });
  EXPECT_TRUE(throws<InvalidArgument>([&] { inclusive_scan(some, x); }, {"inclusive_scan", "filtered"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { store(some, x); }, {"filtered"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { views::zip(x, some); }, {"zip", "filtered"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { views::zip(x, x.first(2)); }, {"zip", "2", "3"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { store(views::iota(device, 2, 0), x); }, {"2", "3"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { store(views::gather(x, x), x); }, {"overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { views::iota(device, std::size_t{1} << 32); }, {"limit"}));
  const auto leaves = [](auto v) { return break_if(v > 0), v; };
  EXPECT_TRUE(throws<CompileError>([&] { views::transform(x, leaves); }, {"break_", "views_test.cpp"}));
  const auto asks = [](auto v) { return Thread().thread_id() + cast<uint32_t>(v); };
  EXPECT_TRUE(throws<CompileError>([&] { views::transform(x, asks); }, {"thread"}));
}

WEFT_DEVICE_SUITE(Indexing);

TEST_P(Indexing, ScatterUndoesGather) {
  for (const Case& c : {Case{0}, Case{20'001, 1}, Case{20'001, 0, 777}}) {
    const std::vector<Stretch> values = stretches(c.capacity);
    std::vector<std::int32_t> order(c.capacity);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937(1));
    const Slice<std::int32_t> indices = c.of(Guarded(device, order, c.offset));
    std::vector<Stretch> gathered(c.capacity);
    std::vector<Stretch> scattered(c.capacity);
    const Guarded there(device, gathered, c.offset);
    const Guarded back(device, scattered, c.offset);
    gather(Buffer(device, values), indices, there.slice());
    scatter(there.slice(), indices, back.slice());
    for (std::size_t i = 0; i < c.length(); ++i) {
      const auto from = static_cast<std::size_t>(order[i]);
      gathered[i] = scattered[from] = values[from];
    }
    EXPECT_TRUE(same_bytes(there.to_vector(), gathered)) << c;
    EXPECT_TRUE(same_bytes(back.to_vector(), scattered)) << c;
  }
}

TEST_P(Indexing, AnIndexOutOfRangeFaults) {
  const Buffer values(device, {1, 2});
  const Guarded<int> output(device, {0, 0}, 3);
  for (const std::int64_t bad : {-1LL, 2LL, 1LL << 32}) {
    const Buffer<std::int64_t> indices(device, {0, bad});
    const std::string number = std::to_string(bad);
    EXPECT_TRUE(throws<KernelFault>([&] { gather(values, indices, output.slice()), device.wait(); }, {number}));
    EXPECT_TRUE(throws<KernelFault>([&] { scatter(values, indices, output.slice()), device.wait(); }, {number}));
  }
  EXPECT_EQ(output.to_vector(), (std::vector{1, 0}));
}

TEST_P(Indexing, BoundsAgreeWithTheStandardLibrary) {
  const auto needles = random_bits<std::int8_t>(300);
  const Buffer values(device, needles);
  const auto positions = Buffer<uint32_t>::zeros(device, needles.size());
  for (const Case& c : all_cases(100)) {
    std::vector<std::int8_t> sorted = random_bits<std::int8_t>(c.capacity, 5);
    const auto part = std::span(sorted).first(c.length());
    std::vector<uint32_t> wanted(needles.size());
    std::ranges::sort(part);
    lower_bound(c.of(Guarded(device, sorted, c.offset)), values, positions);
    for (std::size_t i = 0; i < wanted.size(); ++i)
      wanted[i] = static_cast<uint32_t>(std::ranges::lower_bound(part, needles[i]) - part.begin());
    EXPECT_EQ(positions.to_vector(), wanted) << c;

    std::ranges::reverse(part);
    upper_bound(c.of(Guarded(device, sorted, c.offset)), values, positions, [](auto a, auto b) { return a > b; });
    for (std::size_t i = 0; i < wanted.size(); ++i)
      wanted[i] = static_cast<uint32_t>(std::ranges::upper_bound(part, needles[i], std::greater()) - part.begin());
    EXPECT_EQ(positions.to_vector(), wanted) << c;
  }
}

TEST_P(Indexing, FloatsAreSoughtAsTheyAreSorted) {
  const Buffer sorted(device, {-1.F, 0.F, -0.F, INFINITY, NAN, NAN});
  const auto positions = Buffer<uint32_t>::zeros(device, 3);
  lower_bound(sorted, Buffer(device, {-0.F, INFINITY, NAN}), positions);
  EXPECT_EQ(positions.to_vector(), (std::vector<uint32_t>{1, 3, 4}));
}

}  // namespace
}  // namespace weft::test
