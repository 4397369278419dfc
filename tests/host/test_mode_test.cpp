// Test mode must show what a GPU might do to a kernel that assumes too much.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/look_back.hpp"
#include "algorithms/scan.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t;
using Words = std::vector<uint32_t>;

Words counting(uint32_t size) {
  Words numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0U);
  return numbers;
}

TEST(TestMode, HasSubgroupsOfTheSizeAskedFor) {
  const Kernel count = [](Thread t, Global<uint32_t> sizes) {
    sizes[t.thread_id()] = subgroup_reduce(Val<uint32_t>(1));
  };
  for (uint32_t size = 1; size <= 128; size *= 2) {
    const auto sizes = Buffer<uint32_t>::zeros(Device::open(fmt::format("host,test,subgroup={}", size)), 256);
    count.with_threads(256).with_groups(1)(sizes);
    EXPECT_EQ(sizes.to_vector(), Words(256, size));
  }
}

/// The order in which the groups of a launch, or the subgroups of its one group, come to a counter.
Words arrivals(uint32_t seed, uint32_t groups, uint32_t subgroups) {
  static const Kernel queue = [](Thread t, Global<uint32_t> next, Global<uint32_t> order) {
    if_(t.subgroup_thread_id() == 0, [&] { order[atomic_add(next[0], 1U)] = t.group_id() + t.subgroup_id(); });
  };
  const Device device = Device::open(fmt::format("host,test,subgroup=4,seed={}", seed));
  const auto order = Buffer<uint32_t>::zeros(device, std::size_t{groups} * subgroups);
  queue.with_threads(4 * subgroups).with_groups(groups)(Buffer<uint32_t>::zeros(device, 1), order);
  return order.to_vector();
}

TEST(TestMode, ShufflesGroupsAndSubgroupsByItsSeed) {
  for (const auto& [groups, subgroups] : {std::pair(30U, 1U), std::pair(1U, 30U)}) {
    const Words order = arrivals(1, groups, subgroups);
    EXPECT_TRUE(std::ranges::is_permutation(order, counting(30)));
    EXPECT_NE(order, counting(30));
    EXPECT_EQ(order, arrivals(1, groups, subgroups));
    EXPECT_NE(order, arrivals(2, groups, subgroups));
  }
}

TEST(TestMode, HoldsOneGroupAfterItsFirstAtomicOperation) {
  const Kernel wait_in_line = [](Thread /*t*/, Global<uint32_t> tickets, Global<uint32_t> overtaken_by) {
    const Val<uint32_t> ticket = atomic_add(tickets[0], 1U);
    overtaken_by[ticket] = atomic_load(tickets[0]) - ticket - 1;
  };
  const Device device = Device::open("host,test");
  const auto overtaken_by = Buffer<uint32_t>::zeros(device, 20);
  wait_in_line.with_threads(1).with_groups(20)(Buffer<uint32_t>::zeros(device, 1), overtaken_by);
  const Words found = overtaken_by.to_vector();
  const auto held = std::ranges::max_element(found);
  EXPECT_EQ(std::ranges::count(found, 0U), 19);
  EXPECT_EQ(*held, found.end() - held - 1);
}

TEST(TestMode, MakesAScanFallBack) {
  const Device device = Device::open("host,test");
  const Words values = random_bits<uint32_t>(100'000);
  const Buffer input(device, values);
  const auto output = Buffer<uint32_t>::uninitialized(device, values.size());
  const AnySlice states =
      algorithms::scan(Collective::inclusive_scan, input, output, algorithms::tune_scan(input, output)).states;
  Words wanted(values.size());
  std::inclusive_scan(values.begin(), values.end(), wanted.begin());
  EXPECT_TRUE(same_bytes(output.to_vector(), wanted));
  EXPECT_EQ(algorithms::count_fallbacks(states), 1);
}

TEST(TestMode, PoisonsUninitializedGroupMemory) {
  const Kernel peek = [](Thread t, Global<float> seen) {
    const auto tile = Shared<float>::uninitialized(t.threads());
    seen[t.global_id()] = tile[t.thread_id()];
    tile[t.thread_id()] = 1.F;
  };
  const auto seen = Buffer<float>::zeros(Device::open("host,test"), 30);
  peek.with_threads(10).with_groups(3)(seen);
  EXPECT_TRUE(std::ranges::all_of(seen.to_vector(), [](float x) { return std::isnan(x); }));
}

TEST(TestMode, ChecksUncheckedAccesses) {
  const Kernel overrun = [](Thread t, Global<uint32_t> x) { x.unchecked(t.thread_id()) = 1U; };
  const Device device = Device::open("host,test");
  const Guarded<uint32_t> x(device, Words(9), 0);
  overrun.with_threads(10).with_groups(1)(x.slice());
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"index 9", "length 9"}));
  EXPECT_EQ(x.to_vector(), Words(9, 1));
}

enum class Between : std::uint8_t { nothing, subgroup_barrier, barrier };

/// Each thread writes its own cell, and reads that of the thread whose number differs in the bits of `flip`.
struct Exchange {
  void run(Between between, uint32_t flip, bool read_first = false) {
    const Kernel exchange = [&](Thread t, Global<uint32_t> seen) {
      const Shared<uint32_t> cells(t.threads());
      const auto write = [&] { cells[t.thread_id()] = 1U, write_line = __LINE__; };
      const auto read = [&] { seen[t.thread_id()] = cells[t.thread_id() ^ flip], read_line = __LINE__; };
      read_first ? read() : write();
      if (between == Between::subgroup_barrier) subgroup_barrier();
      if (between == Between::barrier) barrier();
      read_first ? write() : read();
    };
    exchange.with_threads(32).with_groups(2)(Buffer<uint32_t>::zeros(device, 32));
  }

  testing::AssertionResult raced() const {
    return throws<KernelFault>([&] { device.wait(); }, {"race", fmt::format("test_mode_test.cpp:{}", write_line),
                                                        fmt::format("test_mode_test.cpp:{}", read_line)});
  }

  Device device = Device::open("host,test,subgroup=8");
  int write_line = 0;
  int read_line = 0;
};

TEST(TestMode, ReportsARaceWithBothLines) {
  Exchange exchange;
  for (const bool read_first : {false, true}) {
    exchange.run(Between::nothing, 1, read_first);
    EXPECT_TRUE(exchange.raced());
    exchange.run(Between::subgroup_barrier, 8, read_first);
    EXPECT_TRUE(exchange.raced());
  }
}

TEST(TestMode, FindsNoRaceAcrossABarrier) {
  Exchange exchange;
  exchange.run(Between::nothing, 0);
  exchange.run(Between::subgroup_barrier, 1);
  exchange.run(Between::barrier, 8);
  EXPECT_NO_THROW(exchange.device.wait());
}

TEST(TestMode, LetsOnlyAtomicOperationsShareACell) {
  const Device device = Device::open("host,test");
  const auto count = [&](bool with_barrier) {
    const Kernel kernel = [&](Thread t, Global<uint32_t> total) {
      const Shared<uint32_t> counter(1);
      atomic_add(counter[0], 1U);
      if (with_barrier) barrier();
      if_(t.thread_id() == 0, [&] { total[0] = counter[0]; });
    };
    const auto total = Buffer<uint32_t>::zeros(device, 1);
    kernel.with_threads(70).with_groups(1)(total);
    return total.to_vector();
  };
  EXPECT_EQ(count(true), Words{70});
  EXPECT_TRUE(throws<KernelFault>([&] { count(false); }, {"race", "atomically writes", "reads"}));
}

}  // namespace
}  // namespace weft::test
