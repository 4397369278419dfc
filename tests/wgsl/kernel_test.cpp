// WgslKernel: its options, its arguments and its launches.
#include "harness.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(WgslKernels);

using Float3 = Vec<float, 3>;

struct Params {
  float scale;
  alignas(16) Float3 shift;
  uint32_t count;
};
WEFT_STRUCT(Params, scale, shift, count);

struct Packed {
  float scale;
  Float3 shift;
  uint32_t count;
};
WEFT_STRUCT(Packed, scale, shift, count);

struct Spelled {
  float scale;
  std::array<float, 3> unused;
  float x, y, z;
  uint32_t count;
};
WEFT_STRUCT(Spelled, scale, unused, x, y, z, count);

struct Body {
  Float3 position;
  float mass;
};
WEFT_STRUCT(Body, position, mass);

struct Point {
  Float3 position;
};
WEFT_STRUCT(Point, position);

const std::string scaling = R"(
  struct Params { scale: f32, shift: vec3f, count: u32 }
  @group(2) @binding(0) var<uniform> params: Params;
  @group(0) @binding(7) var<storage, read_write> output: array<f32>;
  @group(0) @binding(3) var<storage> input: array<f32>;
  @group(0) @binding(4) var<storage, read_write> spare: array<f32>;
  @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < min(params.count, arrayLength(&input)) { output[id.x] = input[id.x] * params.scale + params.shift.z; }
  }
  @compute @workgroup_size(1) fn other() { spare[0] = 1; })";

const Params params{2, {0, 0, 1}, 5};
using Floats = std::vector<float>;

/// A kernel that only mentions one variable.
WgslKernel binding(const std::string& declarations) {
  return WgslKernel(seed(declarations + " @compute @workgroup_size(1) fn main() { _ = &v; }")).with_groups(1);
}

TEST_P(WgslKernels, OnlyTheBindingsThatAreUsedCountInTheirOrder) {
  const WgslKernel kernel = WgslKernel(seed(scaling)).with_global_threads(6);
  const Buffer<float> input(device, {9, 1, 2, 3, 4, 5, 6});
  const auto expect_result = [&](const auto& given) {
    const auto output = Buffer<float>::zeros(device, 6);
    kernel(Slice<const float>(input.slice(1, 6)), output, given);
    EXPECT_EQ(output.to_vector(), (Floats{3, 5, 7, 9, 11, 0}));
  };
  expect_result(params);
  expect_result(Spelled{2, {}, 0, 0, 1, 5});
  expect_result(Scalar(device, params));
  expect_result(Buffer<Params>(device, {params, {}}).bitcast<std::byte>().untyped());
  ASSERT_EQ(kernel.entry_point().bindings.size(), 3U);
  EXPECT_EQ(to_string(kernel.entry_point().bindings[2]), "binding 2.0 (params)");
  EXPECT_EQ(WgslKernel(scaling, {.entry_point = "other"}).entry_point().bindings.at(0).name, "spare");
}

TEST_P(WgslKernels, DeclaredBindingsAreTheArguments) {
  const WgslKernel kernel(scaling,
                          {.bindings = {uniform(2, 0), storage_read_write(7), storage_read_write(4), storage_read(3)}});
  const auto output = Buffer<float>::zeros(device, 2);
  kernel.with_groups(1)(params, output, output, Buffer<float>(device, {1, 2}));
  EXPECT_EQ(output.to_vector(), (Floats{3, 5}));

  const auto declaring = [](const std::vector<WgslBinding>& list) {
    return [list] { WgslKernel(scaling, {.bindings = list}); };
  };
  EXPECT_TRUE(throws<InvalidArgument>(
      declaring({storage_read(3), storage_read(7), uniform(2, 0)}),
      {"binding 0.7 (output) is declared as storage_read, but the shader has it as storage_read_write"}));
  EXPECT_TRUE(throws<InvalidArgument>(declaring({storage_read(3), storage_read_write(7)}),
                                      {"uses binding 2.0 (params), which is not declared"}));
  EXPECT_TRUE(throws<InvalidArgument>(declaring({uniform(1), storage_read(1)}), {"binding 0.1 is declared twice"}));
}

TEST_P(WgslKernels, WrongArgumentsAreRefusedBeforeAnythingRuns) {
  const WgslKernel kernel = WgslKernel(scaling, {.label = "scale"}).with_groups(1);
  const auto a = Buffer<float>::zeros(device, 8);
  const auto b = Buffer<float>::zeros(device, 8);
  const auto bytes = Buffer<std::byte>::zeros(device, 64);
  const std::uint64_t launches = device.counters().launches;
  const auto refuses = [&](const std::string& message, const auto&... arguments) {
    EXPECT_TRUE(throws<InvalidArgument>([&] { kernel(arguments...); }, {"kernel scale: ", message}));
  };
  refuses("it takes 3 arguments, not 2: one each for binding 0.3 (input), binding 0.7 (output), binding 2.0 (params)",
          a, b);
  refuses("binding 0.7 (output): the shader writes to it, but the slice is read-only", a, Slice<const float>(b),
          params);
  refuses("binding 2.0 (params): the buffer has 28 bytes, but Params needs at least 32", a, b, bytes.first(28));
  refuses("binding 0.3 (input): the buffer has 3 bytes, but array<f32> needs at least 4", bytes.first(3), b, params);
  refuses("binding 0.3 (input): the slice starts at byte 2", bytes.slice(2, 8), b, params);
  refuses(
      "binding 2.0 (params): the layouts differ: params.shift is at offset 16 in the shader, but Packed::shift is at "
      "offset 4",
      a, b, Packed{});
  refuses("binding 0.3 (input): the layouts differ: input[0] is f32 in the shader, but u32 in C++",
          a.bitcast<uint32_t>(), b, params);
  refuses("binding 0.7 (output): it overlaps binding 0.3 (input)", a.first(5), a.slice(4, 4), params);
  refuses("binding 0.3 (input): it needs a buffer or a slice", 1.F, b, params);
  refuses("binding 0.7 (output): the slice has no buffer", a, Buffer<float>(), params);
  EXPECT_TRUE(throws<InvalidArgument>([&] { WgslKernel{scaling}(a, b, params); }, {"with_groups"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { WgslKernel()(); }, {"no source"}));
  EXPECT_EQ(device.counters().launches, launches);
}

TEST_P(WgslKernels, LayoutsAreComparedByWhereTheScalarsLie) {
  const std::string body = "struct B { position: vec3f, mass: f32 } struct P { position: vec3f }";
  const auto storage = [&](const std::string& type) {
    return binding(body + "@group(0) @binding(0) var<storage> v: " + type + ";");
  };
  const auto floats = Buffer<float>::zeros(device, 24);
  const auto differs = [&](const std::string& type, const AnySlice& slice, const std::string& message) {
    EXPECT_TRUE(throws<InvalidArgument>([&] { storage(type)(slice); }, {message}));
  };
  storage("array<B>")(floats.bitcast<Body>());
  storage("array<B, 6>")(floats.bitcast<Vec<float, 4>>());
  storage("B")(floats.bitcast<Body>());
  storage("array<vec4f>")(floats.bitcast<Body>());
  storage("array<vec3f>")(floats);
  storage("array<f32>")(floats.bitcast<Float3>());
  storage("mat3x3f")(Scalar<Mat<float, 3, 4>>(device));
  storage("P").on(device)(Point{});
  binding("struct W { all: array<B> }" + body + "@group(0) @binding(0) var<storage> v: W;")(floats.bitcast<Body>());
  differs("array<vec3f>", floats.bitcast<Float3>(),
          "v[1] is at offset 16 in the shader, but at offset 12 in an array of f32[3]");
  differs("array<P>", floats.bitcast<Point>(),
          "v[1] is at offset 16 in the shader, but at offset 12 in an array of Point");
  differs("array<vec3f, 2>", floats.bitcast<Float3>(), "v[1] is at offset 16");
  differs("mat3x3f", floats.first(18).bitcast<Mat<float, 3, 3>>(), "v[1] is at offset 16");
  differs("array<B>", floats.bitcast<Point>(), "v[0].mass is at offset 12 in the shader, but Point has no such field");
  differs("array<vec4u>", floats, "v is u32[4][] in the shader, but f32[] in C++");
}

TEST_P(WgslKernels, OptionsThatDoNotFitAreRefused) {
  const auto refused = [](const std::string& source, const WgslOptions& options, const std::string& message) {
    EXPECT_TRUE(throws<InvalidArgument>([&] { WgslKernel(source, options); }, {message}));
  };
  const std::string sized = "override n: u32; @compute @workgroup_size(n) fn go() {}";
  refused(scaling, {.entry_point = "mian", .label = "a.wgsl"},
          "a.wgsl: there is no compute entry point 'mian'; the shader has main, other");
  refused("", {}, "there is no compute entry point 'main'; the shader has none");
  refused(sized, {}, "the override 'n' needs a value");
  refused(sized, {.overrides = {{"m", 1}}}, "there is no override 'm'; the shader has n");
  refused(sized, {.overrides = {{"n", -1}}}, "the override 'n' is u32, which cannot be -1");
  refused(sized, {.overrides = {{"n", 1.5}}}, "cannot be 1.5");
  EXPECT_TRUE(throws<CompileError>([&] { WgslKernel(sized, {.overrides = {{"n", 0}}}); },
                                   {"the size of a workgroup cannot be 0"}));
  EXPECT_TRUE(throws<InvalidArgument>(
      [&] { WgslKernel(sized, {.overrides = {{"n", 1 << 20}}}).on(device).with_groups(1)(); }, {"threads"}));
}

TEST_P(WgslKernels, UniformArraysAndImmediatesComeFromTheHost) {
  const WgslKernel kernel(seed(R"(
    var<push_constant> pick: u32;
    @group(0) @binding(0) var<uniform> rows: array<vec4u, 20>;
    @group(0) @binding(1) var<storage, read_write> result: u32;
    @compute @workgroup_size(1) fn main() { result = rows[pick].y; })"));
  std::array<Vec<uint32_t, 4>, 20> rows{};
  rows[17] = {1, 2, 3, 4};
  const Scalar<uint32_t> result(device);
  kernel.with_groups(1)(rows, result, 17U);
  EXPECT_EQ(result.get(), 2U);
}

TEST_P(WgslKernels, ACountOnTheDeviceSizesTheLaunchInAGraph) {
  const WgslKernel kernel(seed(R"(
    @group(0) @binding(0) var<storage, read_write> items: array<u32>;
    @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
      items[id.x] += arrayLength(&items) * 10 + groups.x;
    })"));
  const auto items = Buffer<uint32_t>::zeros(device, 40);
  const Scalar<uint32_t> count(device);
  const Graph graph = device.record([&] { kernel.covering(items.first(count))(items.first(count)); });
  for (const uint32_t n : {0U, 2U, 9U}) {
    count.set(n);
    graph.run();
  }
  Words expected(40);
  std::fill_n(expected.begin(), 9, 92);
  expected[0] = expected[1] = 92 + 21;
  EXPECT_EQ(items.to_vector(), expected);
}

TEST_P(WgslKernels, TheCacheAndTheProfilerKnowThem) {
  const std::string source = "override k: u32; @compute @workgroup_size(1) fn main() { out[0] = k; }";
  const auto builds = [&] { return device.counters().compilations + device.counters().disk_cache_hits; };
  const auto run = [&](double k) {
    return run_shader(device, source, 1, 1, {.label = "mine", .overrides = {{"k", k}}})[0];
  };
  EXPECT_EQ(run(1), 1U);
  const std::uint64_t before = builds();
  const Profiler profiler(device);
  EXPECT_EQ(run(1), 1U);
  EXPECT_EQ(builds(), before);
  EXPECT_EQ(run(2), 2U);
  EXPECT_EQ(builds(), before + 1);
  EXPECT_EQ(std::ranges::count(profiler.times(), "mine", &KernelTime::name), 1);
}

}  // namespace
}  // namespace weft::test
