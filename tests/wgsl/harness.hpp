#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "support/devices.hpp"
#include "weft/wgsl.hpp"

namespace weft::test {

using std::uint32_t;
using Words = std::vector<uint32_t>;

/// If WEFT_WGSL_SEEDS names a folder, the source is also written there, as a seed for the fuzzer.
inline const std::string& seed(const std::string& source) {
  if (const char* folder = std::getenv("WEFT_WGSL_SEEDS")) {
    std::ofstream(folder + ("/" + std::to_string(std::hash<std::string>()(source)))) << source;
  }
  return source;
}

/// The shader sees `out`, an array of u32 that starts as zeros, and `zero()`, a 0 that no compiler can see through.
inline Words run_shader(const Device& device, const std::string& source, std::size_t words, uint32_t groups = 1,
                        WgslOptions options = {}) {
  const std::string frame = R"(
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @group(0) @binding(1) var<uniform> given: u32;
    fn zero() -> u32 { return given; })";
  options.bindings = {storage_read_write(0), uniform(1)};
  const auto out = Buffer<uint32_t>::zeros(device, words);
  WgslKernel(seed(source + frame), options).with_groups(groups)(out, 0U);
  return out.to_vector();
}

}  // namespace weft::test
