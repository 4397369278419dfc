#include <algorithm>
#include <numeric>

#include "language/harness.hpp"

namespace weft::test {
namespace {

U32 sample(U32 i) { return ((i * 7919) + 13) % 101; }
Count sample(const Count& i) { return ((i * 7919) + 13) % 101; }

/// x -> scale * x + shift. Composing these is associative, and does not commute.
struct Affine {
  U32 scale, shift;
  bool operator==(const Affine&) const = default;
};
WEFT_STRUCT(Affine, scale, shift);

// The last subgroup of this many threads is short at any size but 1.
constexpr U32 threads = 101;

WEFT_DEVICE_SUITE(Collectives);

TEST_P(Collectives, SubgroupsVote) {
  using Votes = std::array<U32, 6>;
  const auto results = in_groups<Votes>(device, 1, threads, threads, [](Thread t, Global<Votes> out) {
    const Count x = sample(t.thread_id());
    const auto bits = subgroup_ballot(x % 2 == 1);
    out[t.thread_id()] =
        make<Votes>(bits.x, bits.y, bits.z, bits.w, cast<U32>(subgroup_any(x < 9)), cast<U32>(subgroup_all(x >= 9)));
  });
  const U32 lanes = device.info().subgroup_size;
  EXPECT_EQ(results, tabulate<Votes>(threads, [&](U32 i) {
              Votes votes{0, 0, 0, 0, 0, 1};
              for (U32 lane = 0, other = i - (i % lanes); lane < lanes && other < threads; ++lane, ++other) {
                votes.at(lane / 32) |= (sample(other) % 2) << (lane % 32);
                if (sample(other) < 9) votes[4] = 1, votes[5] = 0;
              }
              return votes;
            }));
}

TEST_P(Collectives, SubgroupsExchangeValuesOfAnyType) {
  using Results = std::array<Affine, 6>;
  const auto results = in_groups<Results>(device, 1, 128, 128, [](Thread t, Global<Results> out) {
    const auto mine = make<Affine>({.scale = t.thread_id(), .shift = 5});
    const Count lane = t.subgroup_thread_id();
    const Count last = t.subgroup_threads() - 1;
    out[t.thread_id()] = make<Results>(subgroup_shuffle(mine, lane / 2), subgroup_shuffle_xor(mine, last),
                                       select(lane > 0, subgroup_shuffle_up(mine, 1), mine),
                                       select(lane < last, subgroup_shuffle_down(mine, 1), mine),
                                       subgroup_broadcast(mine, last), subgroup_broadcast_first(mine));
  });
  const U32 lanes = device.info().subgroup_size;
  EXPECT_TRUE(results == tabulate<Results>(128, [&](U32 i) {
                const U32 lane = i % lanes;
                const auto from = [&](U32 other) { return Affine{i - lane + other, 5}; };
                return Results{from(lane / 2),
                               from(lanes - 1 - lane),
                               from(std::max(lane, 1U) - 1),
                               from(std::min(lane + 1, lanes - 1)),
                               from(lanes - 1),
                               from(0)};
              }));
}

TEST_P(Collectives, SubgroupsCombineOnlyTheirActiveThreads) {
  using Results = std::array<U32, 5>;
  const auto results = in_groups<Results>(device, 1, threads, threads, [](Thread t, Global<Results> out) {
    const Count x = sample(t.thread_id());
    if_(x % 3 != 0, [&] {
      out[t.thread_id()] = make<Results>(subgroup_reduce(x), cast<U32>(subgroup_reduce(cast<float>(x), ops::max)),
                                         subgroup_inclusive_scan(x, ops::bit_xor), subgroup_exclusive_scan(x, ops::min),
                                         subgroup_broadcast_first(x));
    });
  });
  const U32 lanes = device.info().subgroup_size;
  EXPECT_EQ(results, tabulate<Results>(threads, [&](U32 i) {
              if (sample(i) % 3 == 0) return Results{};
              Results wanted{0, 0, 0, ~0U, 0};
              for (U32 other = std::min(i - (i % lanes) + lanes, threads); other-- > i - (i % lanes);) {
                const U32 x = sample(other);
                if (x % 3 == 0) continue;
                wanted = {wanted[0] + x, std::max(wanted[1], x), wanted[2] ^ (other <= i ? x : 0),
                          std::min(wanted[3], other < i ? x : ~0U), x};
              }
              return wanted;
            }));
}

TEST_P(Collectives, ASubgroupComesTogetherAgainWhereItsGroupDoesNot) {
  const auto results = in_groups<U32>(device, 1, 128, 128, [](Thread t, Global<U32> out) {
    if_(t.subgroup_id() % 2 == 0, [&] {
      Var<U32> x = sample(t.thread_id());
      while_([&] { return x >= 7; }, [&] { x -= 7; });
      out[t.thread_id()] = subgroup_shuffle(x, t.subgroup_threads() - 1 - t.subgroup_thread_id());
    });
  });
  const U32 lanes = device.info().subgroup_size;
  EXPECT_EQ(results, tabulate<U32>(128, [&](U32 i) { return i / lanes % 2 == 0 ? sample(i ^ (lanes - 1)) % 7 : 0; }));
}

TEST_P(Collectives, TheFirstThreadsFloatSumIsBroadcast) {
  const auto results = in_groups<float>(device, 1, 8, 8, [](Thread t, Global<float> out) {
    const Shared<float> tile(t.threads());
    const auto first = subgroup_broadcast_first(tile[t.thread_id()] + 2.5);
    barrier();
    out[t.thread_id()] = first;
  });
  EXPECT_EQ(results, std::vector(8, 2.5F));
}

TEST_P(Collectives, ASubgroupBarrierOrdersGroupMemory) {
  const auto results = in_groups<U32>(device, 1, 128, 128, [](Thread t, Global<U32> out) {
    const auto tile = Shared<U32>::uninitialized(t.threads());
    tile[t.thread_id()] = t.thread_id();
    subgroup_barrier();
    out[t.thread_id()] = tile[t.thread_id() ^ (t.subgroup_threads() - 1)];
  });
  EXPECT_EQ(results, tabulate<U32>(128, [&](U32 i) { return i ^ (device.info().subgroup_size - 1); }));
}

TEST_P(Collectives, GroupsKeepTheOrderOfOperands) {
  using Results = std::array<Affine, 4>;
  const auto results =
      in_groups<Results>(device, 2, threads, std::size_t{2} * threads, [](Thread t, Global<Results> out) {
        const auto then = [](const Val<Affine>& f, const Val<Affine>& g) {
          return make<Affine>({.scale = f.scale * g.scale, .shift = (f.shift * g.scale) + g.shift});
        };
        const auto mine = make<Affine>({.scale = sample(t.global_id()) | 1, .shift = t.global_id()});
        out[t.global_id()] = make<Results>(group_reduce(mine, then), group_inclusive_scan(mine, then),
                                           group_exclusive_scan(mine, Affine{3, 4}, then), group_broadcast(mine, 77));
      });
  const auto fold = [](Affine f, U32 begin, U32 end) {
    for (U32 i = begin; i < end; ++i) f = {f.scale * (sample(i) | 1), (f.shift * (sample(i) | 1)) + i};
    return f;
  };
  EXPECT_TRUE(results == tabulate<Results>(std::size_t{2} * threads, [&](U32 i) {
                const U32 first = i - (i % threads);
                return Results{fold({1, 0}, first, first + threads), fold({1, 0}, first, i + 1), fold({3, 4}, first, i),
                               fold({1, 0}, first + 77, first + 78)};
              }));
}

TEST_P(Collectives, WhatAGroupBroadcastsOrReducesMaySteerBarriers) {
  const auto results = in_groups<U32>(device, 1, threads, threads, [](Thread t, Global<U32> out) {
    Var<U32> total = t.thread_id();
    for_(0, group_broadcast(total, 3), [&](auto) { total += group_exclusive_scan(Count(1)); });
    if_(group_reduce(total, ops::max) == 400, [&] { total += group_inclusive_scan(Count(10)); });
    out[t.thread_id()] = total;
  });
  EXPECT_EQ(results, tabulate<U32>(threads, [](U32 i) { return (4 * i) + (10 * (i + 1)); }));
}

}  // namespace
}  // namespace weft::test
