// WGSL: the front end, a launch, and a kernel that memory bounds.
#include "weft/wgsl.hpp"

#include <fmt/core.h>

#include "harness/row.hpp"

namespace weft::bench {
namespace {

/// Ten lines a function, each called once.
std::string long_shader(std::size_t lines) {
  std::string source = "@group(0) @binding(0) var<storage, read_write> points: array<vec4f>;\n";
  std::string calls;
  for (std::size_t k = 1; k <= lines / 10; ++k) {
    source += fmt::format(R"(fn step{0}(p: vec4f, i: u32) -> vec4f {{
      var sum = vec3(0.0);
      for (var j = 0u; j < {0}u; j++) {{
        let other = points[(i + j) % arrayLength(&points)];
        if distance(other.xyz, p.xyz) > {0}.5 {{ continue; }}
        sum += normalize(other.xyz - p.xyz) * other.w;
      }}
      return vec4(mix(p.xyz, sum, 0.25), p.w + 1);
    }}
    )",
                          k);
    calls += fmt::format("p = step{}(p, i);\n", k);
  }
  return source +
         "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {\nvar p = points[i];\n" +
         calls + "points[i] = p; }";
}

void front_end(Run& run) {
  const std::string source = long_shader(run.size);
  WgslKernel kernel;
  run.measure(
      {[&] { kernel = WgslKernel(source); },
       [&] { expect(kernel.dump().size() > source.size() && kernel.entry_point().bindings.size() == 1, "IR"); }});
}

void launches(Run& run) {
  const WgslKernel increment = WgslKernel(R"(
    @group(0) @binding(0) var<storage, read_write> counter: u32;
    @compute @workgroup_size(1) fn main() { counter++; })")
                                   .with_groups(1);
  const auto counter = run.in_place<std::uint32_t>(1);
  run.result.bytes = 0;
  const auto chain = [&] {
    for (std::size_t i = 0; i < run.size; ++i) increment(counter.device);
  };
  run.measure({chain, [&] { expect(counter.result[0] - counter.given[0] == run.size, "count of launches"); }});
}

void saxpy(Run& run) {
  const WgslKernel kernel = WgslKernel(R"(
    @group(0) @binding(0) var<uniform> a: f32;
    @group(0) @binding(1) var<storage> x: array<f32>;
    @group(0) @binding(2) var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) { y[id.x] += a * x[id.x]; })")
                                .with_global_threads(run.size);
  const auto x = run.input<float>(run.size, random_exact);
  const auto y = run.in_place<float>(run.size, random_exact);
  const auto right = [&](std::size_t i) { return y.result[i] == y.given[i] + (2 * x.given[i]); };
  run.measure({[&] { kernel(2.F, x.device, y.device); }, [&] { expect_each(run.size, right); }});
}

const Rows wgsl_rows{{"wgsl_front_end", front_end, only(1000), Timing::host_only},
                     {"wgsl_launch_chain", launches, only(1000)},
                     {"wgsl_cached_launch", launches, only(1), Timing::host_only},
                     {.name = "wgsl_saxpy", .body = saxpy, .against_copy_rate = true}};

}  // namespace
}  // namespace weft::bench
