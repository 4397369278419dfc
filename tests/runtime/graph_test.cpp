#include <utility>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

WEFT_DEVICE_SUITE(Graphs);

const Kernel scale_and_add = [](Val<uint32_t> factor, Val<uint32_t> addend, Item<uint32_t> x) {
  x = (x * factor) + addend;
};

TEST_P(Graphs, ReplaySeesNewScalarsAndContentsButFrozenValues) {
  const Buffer<uint32_t> x(device, {1, 2, 3});
  const Scalar<uint32_t> addend(device, 0);
  const Scalar<uint32_t> count(device, 3);
  uint32_t factor = 2;
  Buffer<float> result;
  const Graph graph = device.record([&] {
    scale_and_add(factor, addend, x.first(count));
    result = cast<float>(x.clone());
  });
  EXPECT_EQ(x.to_vector(), (std::vector<uint32_t>{1, 2, 3})) << "recording runs nothing";
  factor = 100;
  graph.run();
  EXPECT_EQ(result.to_vector(), (std::vector{2.F, 4.F, 6.F}));
  x.write(std::vector<uint32_t>{5, 6, 7});
  addend.set(1);
  count.set(2);
  graph.run();
  graph.run();
  EXPECT_EQ(result.to_vector(), (std::vector{23.F, 27.F, 7.F}));
}

TEST_P(Graphs, ReplayNeitherTracesNorCompilesNorAllocates) {
  const auto x = Buffer<uint32_t>::filled(device, 100'000, 1);
  Scalar<std::uint64_t> total;
  int traces = 0;
  const Graph graph = device.record([&] {
    const auto sums = Buffer<uint32_t>::uninitialized(device, x.capacity());
    inclusive_scan(x, sums);
    total = sum(views::transform(sums, [&](auto each) {
      ++traces;
      return each;
    }));
  });
  graph.run();
  static_cast<void>(total.get());
  const Counters before = device.counters();
  const int traces_before = traces;
  for (int i = 0; i < 20; ++i) graph.run();
  EXPECT_EQ(total.get(), std::uint64_t{100'000} * 100'001 / 2);
  const Counters after = device.counters();
  EXPECT_EQ(traces, traces_before);
  EXPECT_EQ(after.compilations + after.disk_cache_hits, before.compilations + before.disk_cache_hits);
  EXPECT_EQ(after.allocations, before.allocations);
  EXPECT_EQ(after.used_bytes, before.used_bytes);
  EXPECT_GT(after.launches, before.launches);
}

TEST_P(Graphs, KeepTheirTemporariesAndUploads) {
  const auto out = Buffer<uint32_t>::zeros(device, 2);
  const Graph graph = device.record([&] {
    const Buffer<uint32_t> temporary(device, {4, 5});
    scale_and_add(2, 1, temporary);
    copy(temporary, out);
  });
  const auto other = Buffer<uint32_t>::filled(device, 2, 7);
  graph.run();
  graph.run();
  EXPECT_EQ(out.to_vector(), (std::vector<uint32_t>{9, 11}));
  EXPECT_EQ(other.to_vector(), (std::vector<uint32_t>{7, 7}));
}

TEST_P(Graphs, EachRunReportsItsOwnFaults) {
  const Kernel poke = [](Thread, Val<uint32_t> at, Global<int> x) { x[at] = 1; };
  const auto x = Buffer<int>::zeros(device, 4);
  const Scalar<uint32_t> at(device);
  const Graph graph = device.record([&] { poke.with_groups(1)(at, x); });
  for (const uint32_t bad : {9U, 17U}) {
    at.set(bad);
    graph.run();
    at.set(1);
    graph.run();
    EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"index " + std::to_string(bad)}));
    graph.run();
    device.wait();
  }
}

TEST_P(Graphs, NestAndOutliveTheirHandles) {
  const Buffer<uint32_t> x(device, {1});
  Graph inner = device.record([&] { scale_and_add(3, Scalar<uint32_t>(device, 0), x); });
  const Graph outer = device.record([&] {
    scale_and_add(1, 1, x);
    std::exchange(inner, {}).run();
    scale_and_add(1, 2, x);
  });
  outer.run();
  outer.run();
  EXPECT_EQ(x.to_vector(), std::vector{29U});
}

TEST_P(Graphs, LongChainsAreSplitIntoShortSubmissions) {
  const auto x = Buffer<uint32_t>::zeros(device, 1);
  const auto chain = [&] {
    for (int i = 0; i < 2500; ++i) scale_and_add(1, 1, x);
  };
  const Graph graph = device.record(chain);
  device.wait();
  const std::uint64_t before = device.counters().submissions;
  graph.run();
  EXPECT_GE(device.counters().submissions - before, 3U);
  chain();
  EXPECT_GE(device.counters().submissions - before, 40U);
  EXPECT_EQ(x.to_vector(), std::vector{5000U});
}

TEST_P(Graphs, AreProfiled) {
  const auto x = Buffer<uint32_t>::zeros(device, 4);
  const Graph graph = device.record([&] { scale_and_add(1, 1, x); });
  const Profiler profiler(device);
  graph.run();
  graph.run();
  ASSERT_EQ(profiler.times().size(), 1U);
  EXPECT_EQ(profiler.times()[0].launches, 2U);
}

TEST_P(Graphs, RefuseToReadOrWaitWhileRecording) {
  const Buffer x(device, {1});
  const auto refused = [&](FunctionRef<void()> work) {
    return throws<InvalidArgument>([&] { device.record(work); }, {"inside record"});
  };
  EXPECT_TRUE(refused([&] { x.to_vector(); }));
  EXPECT_TRUE(refused([&] { x.read_async(); }));
  EXPECT_TRUE(refused([&] { device.wait(); }));
  EXPECT_TRUE(refused([&] { device.record([] {}); }));
  EXPECT_EQ(x.to_vector(), std::vector{1});
}

}  // namespace
}  // namespace weft::test
