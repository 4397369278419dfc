// Parameters, launches, and where a thread is.
#include "language/harness.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Kernels);

TEST_P(Kernels, AValMayChangeWithEveryLaunchOrLiveOnTheDevice) {
  const Kernel add = [](Val<int> amount, Item<int> x) { x += amount; };
  const auto x = Buffer<int>::zeros(device, 2);
  add(1, x);
  const std::uint64_t builds = device.counters().compilations + device.counters().disk_cache_hits;
  add(20, x);
  EXPECT_EQ(device.counters().compilations + device.counters().disk_cache_hits, builds);
  const Scalar<int> amount(device, 100);
  add(200, amount.slice());
  add(amount, x);
  EXPECT_THAT(x.to_vector(), ElementsAre(321, 321));
}

TEST_P(Kernels, ASpecIsBuiltOnceForEachValue) {
  const Kernel scale = [](Spec<int> factor, Spec<bool> negate, Item<int> x) {
    x *= select(negate, -factor, factor) * 1009;
  };
  const auto x = Buffer<int>::filled(device, 1, 1);
  const auto builds = [&] { return device.counters().compilations + device.counters().disk_cache_hits; };
  const std::uint64_t before = builds();
  scale(2, false, x);
  scale(3, true, x);
  scale(2, false, x);
  EXPECT_EQ(builds() - before, 2);
  EXPECT_THAT(x.to_vector(), ElementsAre(static_cast<int>(-12LL * 1009 * 1009 * 1009)));
}

TEST_P(Kernels, WhatIsCapturedIsAConstantFromThenOn) {
  int amount = 1;
  int traces = 0;
  const auto body = [&](Item<int> x) { x += amount + (0 * ++traces); };
  const Kernel add_one = body;
  amount = 10;
  const Kernel add_ten = body;  // Only the captured value tells the two apart in a cache.
  amount = 100;
  const auto x = Buffer<int>::zeros(device, 1);
  add_one(x);
  add_ten(x);
  add_one(x);
  EXPECT_THAT(x.to_vector(), ElementsAre(12));
  EXPECT_EQ(traces, 2);
}

void halve(Item<float> x) { x /= 2; }

TEST_P(Kernels, MayBeMembersOrFunctionsOrGenericLambdas) {
  struct Pipeline {
    Kernel<void(Val<float>, Item<float>)> shift = [](const auto& amount, auto&& x) { x += amount; };
    Kernel<void(Item<float>)> later;
  } pipeline;
  pipeline.later = Kernel(halve);
  const Buffer<float> x(device, {1, 2});
  pipeline.shift(3, x);
  pipeline.later(x);
  EXPECT_THAT(x.to_vector(), ElementsAre(2, 2.5));
}

TEST_P(Kernels, AnItemKernelKnowsItsIndexAndMayTakeGlobals) {
  const Kernel reverse = [](ItemIndex index, Global<const U32> from, Item<U32> to) {
    to = from[index.items() - 1 - index.item_id()] + from.size();
  };
  const auto to = Buffer<U32>::uninitialized(device, 5003);
  reverse(Buffer(device, tabulate<U32>(6000, std::identity())), to.slice(2, 5001));
  EXPECT_EQ(to.slice(2, 5001).to_vector(), tabulate<U32>(5001, [](U32 i) { return 11000 - i; }));

  const Kernel count = [](ItemIndex index, Global<U32> out) { out[index.item_id()] = index.items(); };
  count.with_global_threads(3)(to);
  EXPECT_THAT(to.first(4).to_vector(), ElementsAre(3, 3, 3, 10999));
}

TEST_P(Kernels, BadArgumentsAreRefusedByName) {
  const Kernel add([](Val<std::uint8_t> extra, Item<const int> a, Item<int> b) { b += a + extra; }, {.name = "add"});
  const auto x = Buffer<int>::zeros(device, 10);
  const auto y = Buffer<int>::zeros(device, 7);
  EXPECT_TRUE(throws<InvalidArgument>([&] { add(0, x, y); }, {"add", "10", "7"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { add(256, y, y); }, {"add", "256", "u8"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { add(0, x.first(7), x.slice(1, 7)); }, {"add", "overlap"}));
  EXPECT_TRUE(
      throws<InvalidArgument>([&] { add(0, AnyBuffer::zeros(device, Type::f32, 7), y); }, {"add", "f32", "i32"}));
}

TEST_P(Kernels, AGroupKernelHasADefaultSizeAndRoundsUp) {
  const Kernel sizes = [](Thread t, Global<U32> out) {
    return_if(t.global_id() != 0);
    out[0] = t.threads(), out[1] = t.groups(), out[2] = t.global_threads();
  };
  const auto out = Buffer<U32>::zeros(device, 3);
  const U32 threads = std::min(256U, device.info().limits.threads);
  sizes.with_global_threads(513)(out);
  EXPECT_THAT(out.to_vector(), ElementsAre(threads, (512 / threads) + 1, 512 + threads));
  EXPECT_TRUE(throws<InvalidArgument>([&] { sizes(out); }, {"with_groups"}));
}

TEST_P(Kernels, EveryThreadKnowsWhereItIsInThreeDimensions) {
  using Triple = Vec<U32, 3>;
  using Position = std::array<Triple, 10>;
  const Kernel locate = [](Thread t, Global<Position> out) {
    out[t.global_id()] = make<Position>(t.global_id3(), t.global_threads3(), t.group_id3(), t.groups3(), t.thread_id3(),
                                        t.threads3(), make<Triple>(t.global_id(), t.group_id(), t.thread_id()),
                                        make<Triple>(t.global_threads(), t.groups(), t.threads()),
                                        make<Triple>(t.subgroup_id(), t.subgroup_thread_id(), 0),
                                        make<Triple>(t.subgroups(), t.subgroup_threads(), 0));
  };
  const auto out = Buffer<Position>::zeros(device, 720);
  locate.with_threads(5, 3, 2).with_global_threads(9, 12, 5)(out);

  const U32 lanes = device.info().subgroup_size;
  const auto expected = [&](U32 i) {
    const Triple group{i / 30 % 2, i / 60 % 4, i / 240};
    const Triple thread{i % 5, i / 5 % 3, i / 15 % 2};
    return Position{{{(group.x * 5) + thread.x, (group.y * 3) + thread.y, (group.z * 2) + thread.z},
                     {10, 12, 6},
                     group,
                     {2, 4, 3},
                     thread,
                     {5, 3, 2},
                     {i, i / 30, i % 30},
                     {720, 24, 30},
                     {i % 30 / lanes, i % 30 % lanes, 0},
                     {(30 + lanes - 1) / lanes, lanes, 0}}};
  };
  EXPECT_EQ(out.to_vector(), tabulate<Position>(720, expected));
}

TEST_P(Kernels, GroupMemoryStartsAsZerosInEveryGroup) {
  const auto results = in_groups<U32>(device, 40, 7, 280, [](Thread t, Global<U32> out) {
    const Shared<std::uint8_t> bytes(23);
    const Shared<Vec<U32, 3>> triples(t.threads() * 3);
    out[t.global_id()] = bytes[t.thread_id() + 16] + triples[t.thread_id() * 3].z;
    barrier();
    bytes[t.thread_id() + 16] = 255;
    triples[t.thread_id() * 3].z = 9;
    barrier();
    out[t.global_id()] += bytes[22 - t.thread_id()] + triples[18 - (t.thread_id() * 3)].z;
  });
  EXPECT_EQ(results, std::vector<U32>(280, 264));
}

TEST_P(Kernels, ASharedLengthIsAnExpressionOfSpecsAndMayBeZero) {
  const Kernel measure = [](Thread t, Spec<U32> rows, Global<U32> out) {
    const Shared<float> tile(min(rows * t.threads(), 1'000'000U) + (rows / 2));
    for_(t.thread_id(), tile.size(), t.threads(), [&](Count i) { tile[i] = 1; });
    barrier();
    return_if(t.thread_id() != 0);
    out[0] = 0;
    for_(0, tile.size(), [&](Count i) { out[0] += cast<U32>(tile[i]); });
  };
  const Scalar<U32> out(device);
  for (const U32 rows : {5U, 0U}) {
    measure.with_threads(4).with_groups(1)(rows, out.slice());
    EXPECT_EQ(out.get(), (rows * 4) + (rows / 2));
  }
  EXPECT_TRUE(
      throws<Unsupported>([&] { measure.with_threads(4).with_groups(1)(200'000, out.slice()); }, {"group memory"}));
}

}  // namespace
}  // namespace weft::test
