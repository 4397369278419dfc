// The points at which WGSL differs from what a C++ programmer expects, and at which compilers have gone wrong.
#include <bit>

#include "harness.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(WgslLanguage);

/// One thread runs `body`, and `put` appends a word to the result.
void expect_output(const Device& device, const std::string& declarations, const std::string& body,
                   const Words& expected, const WgslOptions& options = {}) {
  const std::string source = declarations + "\n@compute @workgroup_size(1) fn main() {" + body + R"(}
    var<private> next = 0u;
    fn put(x: u32) { out[next] = x; next++; })";
  Words found = run_shader(device, source, expected.size() + 1, 1, options);
  EXPECT_EQ(found.back(), 0U);
  found.pop_back();
  EXPECT_EQ(found, expected);
}

TEST_P(WgslLanguage, LiteralsAreAbstractUntilTheyMeetAType) {
  expect_output(device, "const big = 1 << 40; const third = 1.0 / 3; const pair = array(1, 2.5); const v = vec2(1, 2);",
                R"(
    put(big >> 10);
    put(u32(third * 3e9));
    put(u32((16777217.0 - 16777216.0) * f32(zero() + 1)));
    let concrete = 16777217.0;
    put(u32(concrete - 16777216.0));
    put(u32(pair[zero() + 1] * 2));
    put((v + vec2(zero())).y + u32((v * 1.5).y));
    put(0xFFu + u32(0x1.8p1) + u32(.5e1f) + u32(2.) + u32(1e-999));
    put(u32(-2147483648 / -2));)",
                {1U << 30, 1'000'000'000, 1, 0, 5, 5, 265, 1U << 30});
}

TEST_P(WgslLanguage, WhatIsAnErrorInAConstantIsDefinedAtRunTime) {
  expect_output(device, "", R"(
    let z = zero();
    let lowest = i32(z) - 2147483647 - 1;
    put(7 / z); put(7 % z); put(u32(lowest / (i32(z) - 1))); put(u32(lowest % (i32(z) - 1)));
    put(3u << (z + 33)); put(extractBits(0xf0000000u, z + 28, z + 9)); put(insertBits(1u, 3u, z + 40, z + 2));
    put(clamp(5u, z + 9, z + 2));)",
                {7, 0, 0x80000000, 0, 6, 15, 1, 2});
}

TEST_P(WgslLanguage, TheLeftOfAnAssignmentIsEvaluatedFirst) {
  expect_output(device, "var<private> n = 0u; var<private> a: array<u32, 8>; fn bump() -> u32 { n++; return n; }", R"(
    a[bump()] = bump();
    a[bump()] += bump();
    n += bump();
    put(a[1]); put(a[3]); put(n);
    put(n * 100 + bump());
    let v = vec3(bump(), bump(), n);
    put(v.x); put(v.y); put(v.z);)",
                {2, 4, 9, 910, 11, 12, 12});
}

TEST_P(WgslLanguage, LogicalOperatorsShortCircuit) {
  expect_output(device, "fn says(x: u32, b: bool) -> bool { put(x); return b; } const never = false && 1 / 0 == 0;", R"(
    let no = zero() == 1;
    if says(1, no) && says(2, true) { put(3); }
    if says(4, !no) || says(5, true) { put(6); }
    _ = says(7, no) & says(8, true);
    _ = (no && says(9, true)) || (never && says(10, true)) || says(11, no);
    _ = select(says(12, no), says(13, no), true);)",
                {1, 4, 6, 7, 8, 11, 12, 13});
}

TEST_P(WgslLanguage, ContinueRunsTheContinuingBlock) {
  expect_output(device, "", R"(
    var i = zero();
    loop {
      let seen = i * 10;
      if i % 2 == 0 { continue; }
      put(i);
      continuing { put(seen + 100); i++; break if i == 3; }
    }
    for (var k = zero(); k < 3; k++) { switch k { case 1 { continue; } default { break; } } put(k + 200); })",
                {100, 1, 110, 120, 200, 202});
}

TEST_P(WgslLanguage, EveryVariableStartsAtZeroEveryTime) {
  expect_output(device, R"(
    struct S { b: bool, m: mat2x2f, a: array<u32, 100> }
    var<private> p: S;
    fn fresh() -> u32 { var x: u32; x += 5; return x; })",
                R"(
    for (var i = zero(); i < 2; i++) {
      var n: u32;
      var s: S;
      put(n + s.a[99 - zero()] + u32(s.m[1].y) + u32(s.b) + fresh());
      n = 7; s.a[99 - zero()] = 7; s.m[1].y = 7; s.b = true;
    }
    put(p.a[zero()] + u32(p.b) + S().a[zero()] + vec2u().y + 1);)",
                {5, 5, 1});
}

TEST_P(WgslLanguage, TemplateListsAreToldFromComparisons) {
  expect_output(device, "fn both(a: bool, b: bool) -> u32 { return u32(a) * 2 + u32(b); }", R"(
    let a = zero(); let b = 1u; let c = 5u;
    var v: array<vec2<u32>,(8>>2)>= array<vec2<u32>, 1<<1>(vec2<u32>(1), vec2<u32>(2));
    put(both((a < b), c > (b)));
    put(u32(a < b || c > b) + u32(a<b&&b>c));
    put(v[u32(a<b)].x>>b);
    var d = 9; d--; d = d--1; put(u32(d)); /* a /* nested */ comment */)",
                {3, 1, 1, 9});
}

TEST_P(WgslLanguage, DeclarationsComeInAnyOrderAndMayShadow) {
  expect_output(device, R"(
    fn first() -> Pair { return Pair(later, min(1, 2)); }
    alias Pair = Both;
    const later = size * 2;
    struct Both { a: u32, größe: u32, }
    const size = 21;
    const_assert later == 42;
    fn min(a: u32, b: u32) -> u32 { return 77; })",
                R"(
    put(first().a); put(first().größe);
    let size = size + 1u;
    { let size = size * 2; var f32 = size; put(f32); }
    put(size);)",
                {42, 77, 44, 22});
}

TEST_P(WgslLanguage, PointersReachEverySpace) {
  expect_output(device, R"(
    struct S { v: vec3u, a: array<u32, 4> }
    var<private> own: S;
    var<workgroup> ours: S;
    fn swap(a: ptr<function, u32>, b: ptr<function, u32>) { let t = *a; *a = *b; *b = t; }
    fn twice(p: ptr<private, array<u32, 4>>, i: u32) { p[i] = 2 * (*p)[i]; }
    fn fill(p: ptr<workgroup, S>) { p.v = vec3(1, 2, 3); p.v.y++; p.v[zero()] += 5; }
    fn length_of(p: ptr<storage, array<u32>, read_write>) -> u32 { return arrayLength(p); })",
                R"(
    var x = 1u; var s = S(vec3(), array(4, 5, 6, 7)); var i = zero() + 2;
    let p = &s.a[i];
    i = 0;
    swap(&x, p);
    put(x); put(s.a[2]);
    own = s; twice(&own.a, 3); put(own.a[3]); put(s.a[3]);
    fill(&ours); let q = &ours.v; put(dot(q.zyx, vec3(100, 10, 1)));
    put(length_of(&out));)",
                {6, 1, 14, 7, 336, 7});
}

TEST_P(WgslLanguage, ValuesAreCopiesAndCanBeIndexed) {
  expect_output(device, R"(
    const table = array(vec2(1, 2), vec2(3, 4), vec2(5, 6));
    const turn = mat2x2(0, 1, 7, 0);
    fn made(x: u32) -> array<u32, 3> { if x == 9 { return array<u32, 3>(); } return array(x, x + 1, x + 2); }
    fn last(a: array<u32, 3>) -> u32 { return a[zero() + 2]; })",
                R"(
    let one = zero() + 1;
    var a = made(10);
    let before = a;
    a[one] = 0;
    put(before[one]); put(last(a)); put(made(20)[one]); put(u32(table[one + 1][one])); put(u32(turn[one].x));
    let v = vec4(one, 2, 3, 4).wzyx;
    let m = mat2x2f(vec2f(v.xy), vec2f(v.ba));
    put(v[one]); put(u32(m[one][zero()])); put(v.zw.yx[one]);
    a = array(a[2], a[1], a[0]); put(a[0]); put(a[2]);)",
                {11, 12, 21, 6, 7, 3, 2, 2, 12, 10});
}

TEST_P(WgslLanguage, OverridesSizeGroupsAndArrays) {
  const std::string source = R"(
    override threads = 4u;
    @id(7) override scale: f32;
    override cells = threads * 2;
    override flag = false;
    override unused: u32;
    var<workgroup> tile: array<u32, cells>;
    var<private> start = scale * 2;
    fn elsewhere(p: ptr<workgroup, array<u32, cells>>) -> u32 { return 1 / unused; }
    fn other() { _ = elsewhere(&tile); }
    @compute @workgroup_size(threads) fn main(@builtin(local_invocation_index) i: u32) {
      tile[cells - 1 - i] = i + u32(start);
      workgroupBarrier();
      out[i] = tile[threads + i] + select(0u, 100u, flag);
    })";
  EXPECT_EQ(run_shader(device, source, 5, 1, {.overrides = {{"scale", 0.5}}}), (Words{4, 3, 2, 1, 0}));
  EXPECT_EQ(run_shader(device, source, 4, 1, {.overrides = {{"7", 5}, {"threads", 3}, {"flag", 1}}}),
            (Words{112, 111, 110, 0}));
}

TEST_P(WgslLanguage, StoresKeepToTheLayoutAndSparePadding) {
  const WgslKernel kernel(seed(R"(
    enable f16;
    struct S { a: u32, @size(20) v: vec3u, @align(8) h: f16, m: mat2x3f }
    @group(0) @binding(0) var<storage, read_write> points: array<vec3u>;
    @group(0) @binding(1) var<storage, read_write> s: S;
    @compute @workgroup_size(1) fn main() {
      points[1] = vec3(1, 2, arrayLength(&points));
      s = S(4, vec3(5), 1, mat2x3f());
    })"));
  constexpr uint32_t x = 0xeeee'eeee;
  const auto points = Buffer<uint32_t>::filled(device, 11, x);
  const auto s = Buffer<uint32_t>::filled(device, 20, x);
  kernel.with_groups(1)(points, s.bitcast<std::byte>());
  EXPECT_EQ(points.to_vector(), (Words{x, x, x, x, 1, 2, 2, x, x, x, x}));
  EXPECT_EQ(s.to_vector(), (Words{4, x, x, x, 5, 5, 5, x, x, x, 0xeeee'3c00, x, 0, 0, 0, x, 0, 0, 0, x}));
}

TEST_P(WgslLanguage, AccessOutOfRangeTouchesNothing) {
  const WgslKernel kernel(seed(R"(
    struct S { sum: u32, pair: array<u32, 2>, count: atomic<u32>, rest: array<array<vec2u, 2>> }
    @group(0) @binding(0) var<storage, read_write> s: S;
    @group(0) @binding(1) var<storage> indices: array<i32>;
    @group(0) @binding(2) var<storage, read_write> counters: array<atomic<u32>>;
    var<workgroup> ours: array<u32, 2>;
    const table = array(5u, 6u);
    @compute @workgroup_size(1) fn main() {
      var own = array(1u, 1u);
      var v = vec2(1u);
      for (var k = 0u; k < arrayLength(&indices); k++) {
        let i = indices[k];
        s.pair[i] = 1; s.rest[i][0] = v; s.rest[0][i] = v; s.rest[1][1][u32(i)] = 1; ours[i] = 1; own[i] = 9; v[i] = 9;
        s.sum += s.pair[i] + s.rest[i][1].x + ours[i] + own[i] + table[i] + vec2(k)[i] + atomicAdd(&counters[i], 1);
      }
      atomicStore(&s.count, own[0] + own[1] + v.x + v.y + ours[0] + ours[1]);
    })"));
  constexpr uint32_t x = 1000;
  const auto memory = Buffer<uint32_t>::filled(device, 32, x);
  const Buffer<int> indices(device, {2, 3, 4, -1, -2, 1 << 28, 1 << 30, 0x7fffffff, -0x7fffffff - 1});
  kernel.with_groups(1)(memory.slice(4, 15), indices, memory.slice(24, 2));
  Words expected(32, x);
  expected[7] = 4;
  EXPECT_EQ(memory.to_vector(), expected);
}

TEST_P(WgslLanguage, GraphicsInTheSameFileDoesNoHarm) {
  expect_output(device, R"(
    @group(0) @binding(0) var picture: texture_2d<f32>;
    @group(0) @binding(1) var how: sampler;
    struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) id: u32 }
    fn cut(a: f32) { if a < 0.5 { discard; } }
    @vertex fn corners(@builtin(vertex_index) i: u32) -> Corner { return Corner(vec4f(), i); }
    @fragment fn shade(c: Corner) -> @location(0) vec4f { cut(dpdx(c.at.x)); return textureSample(picture, how, c.at.xy); })",
                "put(Corner(vec4f(), 3).id);", {3});
}

}  // namespace
}  // namespace weft::test
