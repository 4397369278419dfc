// Built-in values, atomics, barriers and subgroups.
#include <fmt/core.h>

#include <bit>

#include "harness.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(WgslThreads);

TEST_P(WgslThreads, BuiltinValuesInThreeDimensions) {
  const WgslKernel kernel(seed(R"(
    requires linear_indexing;
    struct Group { @builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) count: vec3u, @builtin(workgroup_index) index: u32 }
    @group(0) @binding(0) var<storage, read_write> out: array<array<u32, 6>>;
    fn digits(v: vec3u) -> u32 { return dot(v, vec3(1, 10, 100)); }
    @compute @workgroup_size(4, 2, 3)
    fn main(@builtin(global_invocation_id) at: vec3u, @builtin(local_invocation_id) own: vec3u, group: Group,
            @builtin(local_invocation_index) index: u32, @builtin(global_invocation_index) i: u32) {
      out[i] = array(digits(at), digits(own), index, digits(group.id), digits(group.count), group.index);
    })"));
  const auto out = Buffer<uint32_t>::zeros(device, 6 * 8 * 6 * 6);
  kernel.with_groups(2, 3, 2)(out);
  Words expected;
  for (uint32_t i = 0; i < 8 * 6 * 6; ++i) {
    const uint32_t x = i % 8, y = i / 8 % 6, z = i / 48;
    expected.insert(expected.end(), {x + (10 * y) + (100 * z), (x % 4) + (y % 2 * 10) + (z % 3 * 100),
                                     (x % 4) + (y % 2 * 4) + (z % 3 * 8), (x / 4) + (y / 2 * 10) + (z / 3 * 100), 232,
                                     (x / 4) + (y / 2 * 2) + (z / 3 * 6)});
  }
  EXPECT_EQ(out.to_vector(), expected);
}

TEST_P(WgslThreads, Atomics) {
  const WgslKernel kernel(seed(R"(
    struct Totals { u: array<atomic<u32>, 8>, low: atomic<i32>, high: atomic<i32>, real: atomic<f32> }
    @group(0) @binding(0) var<storage, read_write> t: Totals;
    var<workgroup> ours: atomic<u32>;
    @compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x;
      atomicAdd(&ours, i);
      atomicSub(&t.u[1], 2);
      atomicOr(&t.u[2], 1u << (i % 20));
      atomicXor(&t.u[3], i + 1);
      atomicAdd(&t.u[5], atomicExchange(&t.u[4], 1));
      atomicMin(&t.low, 5 - i32(i));
      atomicMax(&t.high, 5 - i32(i));
      atomicAdd(&t.real, 0.5);
      var seen = atomicLoad(&t.u[6]);
      loop {
        let tried = atomicCompareExchangeWeak(&t.u[6], seen, seen + 3);
        if tried.exchanged { break; }
        seen = tried.old_value;
      }
      let sum = workgroupUniformLoad(&ours);
      if i % 32 == 0 { atomicAdd(&t.u[0], sum); }
      if i == 0 { atomicStore(&t.u[7], 14); atomicAnd(&t.u[7], 7); }
    })"));
  const auto totals = Buffer<uint32_t>::zeros(device, 11);
  kernel.with_groups(3)(totals.bitcast<std::byte>());
  EXPECT_EQ(totals.to_vector(),
            (Words{95 * 48, -192U, 0xfffff, 96, 1, 95, 288, 6, -90U, 5, std::bit_cast<uint32_t>(48.F)}));
}

TEST_P(WgslThreads, WorkgroupMemoryStartsAtZeroInEveryGroup) {
  const Words found = run_shader(device, R"(
    struct S { flag: bool, rows: array<array<vec2u, 50>, 3> }
    var<workgroup> s: S;
    var<workgroup> line: array<u32, 700>;
    @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32, @builtin(global_invocation_id) id: vec3u) {
      var sum = 1 + u32(s.flag);
      workgroupBarrier();
      for (var k = i; k < 700; k += 16) { sum += line[k]; line[k] = 9; }
      for (var k = i; k < 150; k += 16) { sum += s.rows[k / 50][k % 50].y; s.rows[k / 50][k % 50] = vec2(9); }
      if i == 0 { s.flag = true; }
      out[id.x] = sum;
    })",
                                 16 * 8, 8);
  EXPECT_EQ(found, Words(16 * 8, 1));
}

// Each barrier is uniform by WGSL's rules, though its variable or its function is not so throughout.
TEST_P(WgslThreads, BarriersWhereverWgslAllowsThem) {
  const Words found = run_shader(device, R"(
    var<workgroup> cells: array<u32, 64>;
    var<workgroup> rounds: u32;
    fn rotate(i: u32, by: u32) -> u32 {
      if by == 0 { return cells[i]; }
      workgroupBarrier();
      let x = cells[(i + by) % 64];
      workgroupBarrier();
      cells[i] = x;
      if i % 2 == 0 { return x; }
      for (var k = 0u; k < 9; k++) { if k == i { return x; } }
      return x;
    }
    fn clear(p: ptr<function, u32>) { *p = zero(); }
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
      var n = i;
      cells[n] = n;
      if i == 5 { rounds = 3; }
      n = workgroupUniformLoad(&rounds);
      for (var k = 0u; k < n; k++) { rotate(i, k); }
      n = i;
      clear(&n);
      switch n { case 0 { rotate(i, 10); if i == 1 { break; } n = i; } default {} }
      loop { rotate(i, 20); if i == 2 { break; } n = i; break; }
      out[63 - i] = cells[i];
      storageBarrier();
      out[64 + i] = out[i];
    })",
                                 128);
  for (uint32_t i = 0; i < 64; ++i) EXPECT_EQ(found[64 + i], (63 - i + 33) % 64);
}

TEST_P(WgslThreads, Subgroups) {
  const uint32_t size = device.info().subgroup_size;
  constexpr uint32_t threads = 128;
  const auto x = [](uint32_t i) { return ((i * 37) % 101) | 1; };
  using Combine = uint32_t (*)(uint32_t, uint32_t);
  const auto over = [&](uint32_t i, uint32_t lanes, uint32_t start, Combine combine) {
    for (uint32_t lane = 0; lane < lanes; ++lane) start = combine(start, x((i / size * size) + lane));
    return start;
  };
  const Combine add = [](uint32_t a, uint32_t b) { return a + b; };
  const Combine times = [](uint32_t a, uint32_t b) { return a * b; };
  const auto in_quad = [&](uint32_t other) { return size < 4 ? 0 : x(other); };
  const std::vector<std::pair<const char*, std::function<uint32_t(uint32_t)>>> cases = {
      {"id * size + lane + count * 1000", [&](uint32_t i) { return i + (threads / size * 1000); }},
      {"subgroupAdd(x)", [&](uint32_t i) { return over(i, size, 0, add); }},
      {"u32(subgroupAdd(vec2(1, f32(x))).y)", [&](uint32_t i) { return over(i, size, 0, add); }},
      {"subgroupMul(x)", [&](uint32_t i) { return over(i, size, 1, times); }},
      {"subgroupInclusiveAdd(x)", [&](uint32_t i) { return over(i, (i % size) + 1, 0, add); }},
      {"subgroupExclusiveAdd(x)", [&](uint32_t i) { return over(i, i % size, 0, add); }},
      {"subgroupInclusiveMul(x)", [&](uint32_t i) { return over(i, (i % size) + 1, 1, times); }},
      {"subgroupExclusiveMul(x)", [&](uint32_t i) { return over(i, i % size, 1, times); }},
      {"subgroupMin(x)",
       [&](uint32_t i) { return over(i, size, ~0U, [](uint32_t a, uint32_t b) { return std::min(a, b); }); }},
      {"subgroupMax(x)",
       [&](uint32_t i) { return over(i, size, 0, [](uint32_t a, uint32_t b) { return std::max(a, b); }); }},
      {"subgroupAnd(x)", [&](uint32_t i) { return over(i, size, ~0U, [](uint32_t a, uint32_t b) { return a & b; }); }},
      {"subgroupOr(x)", [&](uint32_t i) { return over(i, size, 0, [](uint32_t a, uint32_t b) { return a | b; }); }},
      {"subgroupXor(x)", [&](uint32_t i) { return over(i, size, 0, [](uint32_t a, uint32_t b) { return a ^ b; }); }},
      {"u32(subgroupAll(i != 70))", [&](uint32_t i) { return i / size != 70 / size; }},
      {"u32(subgroupAny(i == 70))", [&](uint32_t i) { return i / size == 70 / size; }},
      {"subgroupBallot(lane == size - 1)[(size - 1) / 32]", [&](uint32_t) { return 1U << ((size - 1) % 32); }},
      {"dot(countOneBits(subgroupBallot()), vec4(1))", [&](uint32_t) { return size; }},
      {"u32(subgroupElect())", [&](uint32_t i) { return i % size == 0; }},
      {"subgroupBroadcastFirst(x) + subgroupBroadcast(x, 0)", [&](uint32_t i) { return 2 * x(i / size * size); }},
      {"subgroupShuffle(x, size - 1 - lane)", [&](uint32_t i) { return x(i ^ (size - 1)); }},
      {"subgroupShuffleXor(x, size / 2)", [&](uint32_t i) { return x(i ^ (size / 2)); }},
      {"select(0, subgroupShuffleUp(x, 1), lane >= 1)", [&](uint32_t i) { return i % size >= 1 ? x(i - 1) : 0; }},
      {"select(0, subgroupShuffleDown(x, 2), lane + 2 < size)",
       [&](uint32_t i) { return (i % size) + 2 < size ? x(i + 2) : 0; }},
      {"quadBroadcast(x, 2) * u32(size >= 4)", [&](uint32_t i) { return in_quad((i & ~3U) + 2); }},
      {"quadSwapX(x) * u32(size >= 4)", [&](uint32_t i) { return in_quad(i ^ 1); }},
      {"quadSwapY(x) * u32(size >= 4)", [&](uint32_t i) { return in_quad(i ^ 2); }},
      {"quadSwapDiagonal(x) * u32(size >= 4)", [&](uint32_t i) { return in_quad(i ^ 3); }}};
  std::string source = R"(
    enable subgroups;
    @compute @workgroup_size(128)
    fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_invocation_id) lane: u32,
            @builtin(subgroup_id) id: u32, @builtin(subgroup_size) size: u32, @builtin(num_subgroups) count: u32) {
      let x = (i * 37 % 101) | 1;
      if id < count { subgroupBarrier(); })";
  for (std::size_t k = 0; k < cases.size(); ++k)
    source += fmt::format("out[{} + i] = {};\n", k * threads, cases[k].first);
  const Words found = run_shader(device, source + "}", cases.size() * threads);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    for (uint32_t i = 0; i < threads; ++i)
      ASSERT_EQ(found[(k * threads) + i], cases[k].second(i)) << cases[k].first << " in thread " << i;
  }
}

}  // namespace
}  // namespace weft::test
