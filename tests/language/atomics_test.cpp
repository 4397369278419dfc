#include <algorithm>

#include "language/harness.hpp"

namespace weft::test {
namespace {

constexpr U32 groups = 5;
constexpr U32 group_size = 40;
constexpr U32 everyone = groups * group_size;

struct Account {
  std::uint8_t flags;
  float balance;
  U32 visits;
};
WEFT_STRUCT(Account, flags, balance, visits);

template <class T>
void expect_no_update_is_lost(const Device& device) {
  const auto results = in_groups<T>(device, groups, group_size, 5, [](Thread t, Global<T> out) {
    const auto x = cast<T>(t.global_id());
    const Shared<T> ours(1);
    atomic_add(out[0], x);
    atomic_sub(out[1], 2);
    atomic_min(out[2], 50 - x);
    atomic_max(out[3], x - 50);
    atomic_add(ours[0], x);
    barrier();
    if_(t.thread_id() == 0, [&] { atomic_add(out[4], atomic_load(ours[0])); });
  });
  EXPECT_THAT(results, ElementsAre(19900, -400, -149, 149, 19900));
}

WEFT_DEVICE_SUITE(Atomics);

TEST_P(Atomics, NoUpdateIsLost) {
  expect_no_update_is_lost<int>(device);
  expect_no_update_is_lost<float>(device);
}

TEST_P(Atomics, WideOnesWorkOrAreRefusedByName) {
  const Features& features = device.info().features;
  if (features.int64_atomics) {
    expect_no_update_is_lost<std::int64_t>(device);
    if (features.float64) expect_no_update_is_lost<double>(device);
  } else {
    EXPECT_TRUE(throws<Unsupported>([&] { expect_no_update_is_lost<std::int64_t>(device); }, {"int64_atomics"}));
  }
}

TEST_P(Atomics, BitwiseOperations) {
  const auto results = in_groups<U32>(device, 1, 20, 3, [](Thread t, Global<U32> out) {
    if_(t.thread_id() == 0, [&] { atomic_store(out[1], ~0U); });
    barrier();
    atomic_or(out[0], 1 << (t.thread_id() / 2));
    atomic_and(out[1], ~(1 << t.thread_id()));
    atomic_xor(out[2], 3 << t.thread_id());
  });
  EXPECT_THAT(results, ElementsAre(0x3ff, 0xfff0'0000, 0x10'0001));
}

TEST_P(Atomics, EachThreadGetsADifferentEarlierValue) {
  std::vector<U32> results =
      in_groups<U32>(device, groups, group_size, (2 * everyone) + 2, [](Thread t, Global<U32> out) {
        out[t.global_id()] = atomic_add(out[everyone], 1);
        out[everyone + 1 + t.global_id()] = atomic_exchange(out[(2 * everyone) + 1], t.global_id() + 1);
      });
  std::ranges::sort(results);
  EXPECT_EQ(results, tabulate<U32>(results.size(), [](U32 i) { return i / 2; }));
}

TEST_P(Atomics, CompareExchangeBuildsAnyUpdate) {
  const auto results = in_groups<U32>(device, groups, group_size, 1, [](Thread, Global<U32> out) {
    Var<U32> seen = atomic_load(out[0]);
    while_([] { return true; },
           [&] {
             const Count before = atomic_compare_exchange(out[0], seen, (seen * 3) + 1);
             break_if(before == seen);
             seen = before;
           });
  });
  U32 wanted = 0;
  for (U32 i = 0; i < everyone; ++i) wanted = (wanted * 3) + 1;
  EXPECT_THAT(results, ElementsAre(wanted));
}

TEST_P(Atomics, ReachFieldsOfStructs) {
  const auto results = in_groups<Account>(device, groups, group_size, 2, [](Thread t, Global<Account> accounts) {
    atomic_add(accounts[t.global_id() % 2].balance, 0.5);
    atomic_max(accounts[1].visits, t.global_id());
  });
  EXPECT_EQ(results[0].balance, 50);
  EXPECT_EQ(results[0].visits, 0);
  EXPECT_EQ(results[1].visits, everyone - 1);
}

TEST_P(Atomics, ExchangesADoubleThatWasWorkedOut) {
  if (!device.info().features.float64 || !device.info().features.int64_atomics) GTEST_SKIP() << "it lacks them";
  const Kernel swap_in = [](ItemIndex i, Global<double> cells, Item<double> x) {
    x = atomic_exchange(cells[i.item_id()], x + 0.25) * 2;
  };
  const Buffer<double> cells(device, {1, 2, 3});
  const Buffer<double> x(device, {10, 20, 30});
  swap_in(cells, x);
  EXPECT_EQ(cells.to_vector(), (std::vector{10.25, 20.25, 30.25}));
  EXPECT_EQ(x.to_vector(), (std::vector{2., 4., 6.}));
}

TEST_P(Atomics, TheLastGroupToReleaseAcquiresWhatAllThreadsWrote) {
  constexpr U32 many = 100;
  constexpr U32 cells = many * group_size;
  const auto results = in_groups<U32>(device, many, group_size, cells + 2, [&](Thread t, Global<U32> out) {
    out[2 + t.global_id()] = t.global_id() + 1;
    barrier();
    Var<U32> finished;
    if_(t.thread_id() == 0, [&] { finished = atomic_add(out[0], 1, MemoryOrder::acquire_release); });
    return_if(group_broadcast(finished) != many - 1);
    Var<U32> sum;
    for_(t.thread_id(), cells, group_size, [&](Count i) { sum += out[2 + i]; });
    atomic_add(out[1], sum);
  });
  EXPECT_EQ(results[1], cells * (cells + 1) / 2);
}

/// Subgroups go round the loop different numbers of times, and some not at all.
TEST_P(Atomics, ThreadsClimbATreeAndTheSecondAtEachNodeGoesOn) {
  constexpr U32 leaves = 150;
  const Kernel climb = [&](ItemIndex leaf, Global<U32> visits, Global<U32> sizes) {
    Var<U32> node = leaves + leaf.item_id();
    sizes[node] = 1;
    while_([&] { return node != 1; },
           [&] {
             node /= 2;
             return_if(atomic_add(visits[node], 1, MemoryOrder::acquire_release) == 0);
             sizes[node] = sizes[2 * node] + sizes[(2 * node) + 1];
           });
  };
  const auto sizes = Buffer<U32>::zeros(device, 2 * leaves);
  climb.with_global_threads(leaves)(Buffer<U32>::zeros(device, leaves), sizes);
  EXPECT_EQ(sizes.to_vector()[1], leaves);
}

TEST_P(Atomics, SubgroupsPassDifferentNumbersOfTheirOwnBarriers) {
  const auto results = in_groups<U32>(device, 1, group_size, 2, [](Thread t, Global<U32> out) {
    for_(0, t.subgroup_id(), [&](Count /*round*/) {
      subgroup_barrier();
      atomic_add(out[0], 1);
    });
    atomic_add(out[1], 1);
  });
  EXPECT_EQ(results[1], group_size);
}

}  // namespace
}  // namespace weft::test
