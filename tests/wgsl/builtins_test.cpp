// Every operator and pure built-in function, on the device and as a constant, against values from the host.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "harness.hpp"
#include "wgsl/operations/operation.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(WgslBuiltins);

/// F, I, U, H and B make an f32, i32, u32, f16 and bool. The result is a scalar or a vector.
struct Case {
  const char* expression;
  std::vector<double> expected;
  double tolerance = 0;
};

constexpr double near = 1e-5;
/// Vulkan's bound for sin and cos.
constexpr double rough = 0x1p-11;

const std::vector<Case> real_cases = {
    {"vec3(F(1), 2, 3) + 0.5 - vec3(F(1)) * 2", {-0.5, 0.5, 1.5}},
    {"6 / vec2(F(4), -8)", {1.5, -0.75}, near},
    {"vec2(F(7.5), -7.5) % F(2)", {1.5, -1.5}, near},
    {"-F(2)", {-2}},
    {"mat2x3(F(1), 2, 3, 4, 5, 6) * vec2(F(10), 100)", {410, 520, 630}},
    {"vec3(F(1), 10, 100) * mat2x3(F(1), 2, 3, 4, 5, 6)", {321, 654}},
    {"(mat2x3(F(1), 2, 3, 4, 5, 6) * mat3x2(F(1), 0, 0, 1, 2, 3))[2]", {14, 19, 24}},
    {"(2 * mat2x2(F(1), 2, 3, 4) - mat2x2(vec2(F(1), 1), vec2(0, 1)))[1]", {6, 7}},
    {"transpose(mat2x3(F(1), 2, 3, 4, 5, 6))[1]", {2, 5}},
    {"determinant(mat2x2(F(1), 2, 3, 4))", {-2}},
    {"determinant(mat3x3(F(2), 0, 1, 1, 3, 2, 1, 1, 4))", {18}},
    {"determinant(mat4x4(F(1), 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0))", {30}},
    {"abs(vec2(F(-1.5), 2))", {1.5, 2}},
    {"sign(vec3(F(-3), 0, 0.25))", {-1, 0, 1}},
    {"vec2(min(F(1), -2), max(F(1), -2))", {-2, 1}},
    {"clamp(vec3(F(-5), 0.5, 5), vec3(0), vec3(1))", {0, 0.5, 1}},
    {"saturate(vec3(F(-5), 0.5, 5))", {0, 0.5, 1}},
    {"floor(vec2(F(-1.5), F(1.5)))", {-2, 1}},
    {"ceil(vec2(F(-1.5), F(1.5)))", {-1, 2}},
    {"trunc(vec2(F(-1.5), F(1.5)))", {-1, 1}},
    {"round(vec4(F(0.5), F(1.5), F(2.5), F(-2.6)))", {0, 2, 2, -3}},
    {"fract(vec2(F(-1.25), F(1.25)))", {0.75, 0.25}},
    {"vec2(modf(F(-2.75)).fract, modf(vec2(F(-2.75))).whole.y)", {-0.75, -2}},
    {"vec2(frexp(F(-48)).fract, f32(frexp(F(-48)).exp))", {-0.75, 6}},
    {"vec2f(frexp(vec2(F(0), F(0.125))).exp)", {0, -2}},
    {"ldexp(vec2(F(1.5), 0x1p100), vec2(I(4), I(-120)))", {24, 0x1p-20}},
    {"fma(F(2), 3, 4)", {10}},
    {"mix(vec2(F(2), 10), vec2(4, 20), F(0.25))", {2.5, 12.5}},
    {"step(vec3(F(1)), vec3(0, 1, 2))", {0, 1, 1}},
    {"smoothstep(vec3(F(1)), vec3(5), vec3(0, 2, 6))", {0, 0.15625, 1}, near},
    {"sqrt(F(2))", {std::sqrt(2)}, near},
    {"inverseSqrt(F(2))", {1 / std::sqrt(2)}, near},
    {"pow(vec3(F(2), F(9), F(3)), vec3(F(10), 0.5, 2))", {1024, 3, 9}, near},
    {"vec4(exp(F(1.5)), exp2(F(1.5)), log(F(5)), log2(F(5)))",
     {std::exp(1.5), std::exp2(1.5), std::log(5), std::log2(5)},
     near},
    {"vec3(sin(F(0.75)), cos(F(0.75)), tan(F(0.75)))", {std::sin(0.75), std::cos(0.75), std::tan(0.75)}, rough},
    {"vec3(asin(F(0.75)), acos(F(0.75)), atan(F(0.75)))", {std::asin(0.75), std::acos(0.75), std::atan(0.75)}, near},
    {"atan2(F(1), F(-2))", {std::atan2(1, -2)}, near},
    {"vec4(sinh(F(1.5)), cosh(F(1.5)), tanh(F(1.5)), tanh(F(200)))",
     {std::sinh(1.5), std::cosh(1.5), std::tanh(1.5), 1},
     near},
    {"vec3(asinh(F(1.5)), acosh(F(1.5)), atanh(F(0.5)))", {std::asinh(1.5), std::acosh(1.5), std::atanh(0.5)}, near},
    {"vec2(degrees(F(1)), radians(F(90)))", {57.29577951, 1.57079633}, near},
    {"dot(vec3(F(1), 2, 3), vec3(4, 5, 6))", {32}},
    {"cross(vec3(F(1), 2, 3), vec3(4, 5, 7))", {-1, 5, -3}},
    {"vec3(length(vec2(F(3), 4)), length(F(-2)), distance(vec2(F(1), 1), vec2(6, 13)))", {5, 2, 13}, near},
    {"normalize(vec2(F(3), 4))", {0.6, 0.8}, near},
    {"faceForward(vec2(F(1), 2), vec2(F(1), 0), vec2(1, 0))", {-1, -2}},
    {"reflect(vec2(F(1), -2), vec2(0, 1))", {1, 2}},
    {"refract(vec2(F(0.6), -0.8), vec2(0, 1), F(0.5))", {0.3, -std::sqrt(0.91)}, near},
    {"refract(vec2(F(0.6), -0.8), vec2(0, 1), F(2))", {0, 0}},
    {"select(vec2(F(1), 2), vec2(3, 4), vec2(B(true), false))", {3, 2}},
    {"quantizeToF16(F(1.0003))", {1}},
    {"unpack4x8snorm(U(0x80817f00))", {0, 1, -1, -1}, near},
    {"unpack4x8unorm(U(0xff330100))", {0, 1 / 255., 0.2, 1}, near},
    {"unpack2x16snorm(U(0x80004000))", {16384 / 32767., -1}, near},
    {"unpack2x16unorm(U(0xffff3333))", {0.2, 1}, near},
    {"unpack2x16float(U(0xc1003c00))", {1, -2.5}},
    {"vec3(f32(I(-7)), f32(U(4000000000)), f32(B(true)))", {-7, 4e9, 1}},
    {"bitcast<f32>(U(0x40490000))", {3.140625}},
    {"bitcast<vec2h>(U(0xc1003c00))", {1, -2.5}},
    {"vec3(H(2048) + 1, H(1.5) * 2.5h, sqrt(H(6.25)))", {2048, 3.75, 2.5}},
    {"vec2(frexp(H(12)).fract, ldexp(H(3), I(-2)))", {0.75, 0.75}},
};

const std::vector<Case> integer_cases = {
    {"vec3(U(0xffffffff) + 2, U(0) - 1, U(0x10000) * 0x10001)", {1, 0xffffffff, 0x10000}},
    {"vec4(I(-7) / 2, I(-7) % 2, I(7) % I(-2), -I(5))", {-3, -1, 1, -5}},
    {"vec4(U(12) & 10, U(12) | 10, U(12) ^ 10, ~U(1))", {8, 14, 6, 0xfffffffe}},
    {"vec2(I(-8), 3) >> vec2(U(1))", {-4, 1}},
    {"vec2(U(3) << 30, U(0x80000000) >> 31)", {0xc0000000, 1}},
    {"vec4(I(-1) < 1, U(0xffffffff) <= 1, F(2) > 1, F(2) >= 3)", {1, 0, 1, 0}},
    {"vec4(vec2(I(1), 2) == vec2(1), vec2(F(1), 2) != vec2(1))", {1, 0, 0, 1}},
    {"vec4(!B(true), B(true) & false, B(false) | true, B(true) && (B(false) || true))", {0, 0, 1, 1}},
    {"vec4(all(vec2(B(true), false)), all(B(true)), any(vec3(B(false), false, true)), any(B(false)))", {0, 1, 1, 0}},
    {"vec4(abs(I(-3)), abs(I(-2147483648)), sign(I(-9)), clamp(I(9), -2, 4))", {3, -2147483648., -1, 4}},
    {"vec2(min(U(0xffffffff), 1), max(U(0xffffffff), 1))", {1, 0xffffffff}},
    {"dot(vec2(I(-2), 3), vec2(4, 5))", {7}},
    {"countLeadingZeros(vec3(U(0), U(1), U(0x80000000)))", {32, 31, 0}},
    {"countTrailingZeros(vec3(I(0), I(8), I(-1)))", {32, 3, 0}},
    {"countOneBits(vec2(I(-1), I(0x505)))", {32, 4}},
    {"reverseBits(U(0x00000103))", {0xc0800000}},
    {"firstLeadingBit(vec4(I(0), I(-1), I(-5), I(5)))", {-1, -1, 2, 2}},
    {"firstLeadingBit(vec2(U(0), U(0xffffffff)))", {0xffffffff, 31}},
    {"firstTrailingBit(vec2(U(0), U(12)))", {0xffffffff, 2}},
    {"vec3(extractBits(U(0xabcd), 4, 8), extractBits(U(7), U(0), U(32)), extractBits(U(7), 1, U(0)))", {0xbc, 7, 0}},
    {"extractBits(vec2(I(0xf0), I(0x70)), 4, 4)", {-1, 7}},
    {"vec3(insertBits(U(0xabcd), 0x112, 4, 8), insertBits(U(1), 2, U(0), U(32)), insertBits(U(1), 2, 0, U(0)))",
     {0xa12d, 2, 1}},
    {"dot4U8Packed(U(0x01020304), 0xff010101)", {264}},
    {"dot4I8Packed(U(0x01020304), 0xff010101)", {8}},
    {"pack4x8snorm(vec4(F(-2), 1, 0.25, 0))", {0x00207f81}},
    {"pack4x8unorm(vec4(F(-2), 7, 0.25, 0.2))", {0x3340ff00}},
    {"pack2x16snorm(vec2(F(-1), 0.25))", {0x20008001}},
    {"pack2x16unorm(vec2(F(1), 0.2))", {0x3333ffff}},
    {"pack2x16float(vec2(F(1), -2.5))", {0xc1003c00}},
    {"vec2(pack4xI8(vec4(I(-1), 2, 300, 4)), pack4xI8Clamp(vec4(I(-200), 2, 300, 4)))", {0x042c02ff, 0x047f0280}},
    {"vec2(pack4xU8(vec4(U(1), 2, 300, 4)), pack4xU8Clamp(vec4(U(1), 2, 300, 4)))", {0x042c0201, 0x04ff0201}},
    {"unpack4xI8(U(0x80ff7f01))", {1, 127, -1, -128}},
    {"unpack4xU8(U(0x80ff7f01))", {1, 127, 255, 128}},
    {"vec4i(vec4(F(-1.9), F(1.9), F(1e20), F(-1e20)))", {-1, 1, 2147483520, -2147483648.}},
    {"vec3u(vec3(F(-5), F(3e9), F(1e20)))", {0, 3e9, 4294967040}},
    {"vec4(u32(I(-1)), u32(B(true)), u32(H(-3)), u32(H(60000)))", {0xffffffff, 1, 0, 60000}},
    {"vec3<bool>(vec3(F(0), F(-0.0), F(0.5)))", {0, 0, 1}},
    {"vec2(bitcast<u32>(F(1)), bitcast<u32>(vec2(H(1), -2.5)))", {0x3f800000, 0xc1003c00}},
    {"bitcast<vec2u>(u64(U(0xffffffff)) * 3lu)", {0xfffffffd, 2}},
};

void expect_cases(const Device& device, const std::vector<Case>& cases, bool is_constant) {
  const bool is_real = &cases == &real_cases;
  std::string source =
      is_constant ? "enable f16; alias F = f32; alias I = i32; alias U = u32; alias H = f16; alias B = bool;" : R"(
    enable f16;
    fn U(x: u32) -> u32 { return x ^ zero(); }
    fn I(x: i32) -> i32 { return i32(U(u32(x))); }
    fn F(x: f32) -> f32 { return bitcast<f32>(U(bitcast<u32>(x))); }
    fn H(x: f32) -> f16 { return f16(F(x)); }
    fn B(x: bool) -> bool { return U(u32(x)) != 0; })";
  source += "@compute @workgroup_size(1) fn main() {\n";
  std::size_t words = 0;
  for (const Case& one : cases) {
    source += fmt::format("{{ {} r = {};", is_constant ? "const" : "let", one.expression);
    for (std::size_t i = 0; i < one.expected.size(); ++i) {
      const std::string part = one.expected.size() == 1 ? "r" : fmt::format("r[{}]", i);
      source +=
          fmt::format(" out[{}] = {};", words++, is_real ? "bitcast<u32>(f32(" + part + "))" : "u32(" + part + ")");
    }
    source += " }\n";
  }
  const Words found = run_shader(device, source + "}", words);
  auto word = found.begin();
  for (const Case& one : cases) {
    for (const double expected : one.expected) {
      if (is_real) {
        EXPECT_NEAR(std::bit_cast<float>(*word++), expected, one.tolerance * std::max(1.0, std::abs(expected)))
            << one.expression;
      } else {
        EXPECT_EQ(*word++, static_cast<uint32_t>(static_cast<std::int64_t>(expected))) << one.expression;
      }
    }
  }
}

TEST_P(WgslBuiltins, RealsAtRunTime) { expect_cases(device, real_cases, false); }
TEST_P(WgslBuiltins, RealsAsConstants) { expect_cases(device, real_cases, true); }
TEST_P(WgslBuiltins, IntegersAtRunTime) { expect_cases(device, integer_cases, false); }
TEST_P(WgslBuiltins, IntegersAsConstants) { expect_cases(device, integer_cases, true); }

TEST(WgslBuiltinCases, LeaveNoFunctionOut) {
  std::string all;
  for (const auto* cases : {&real_cases, &integer_cases}) {
    for (const Case& one : *cases) all += std::string(" ") + one.expression;
  }
  std::ranges::replace(all, '(', ' ');
  for (const auto list : {wgsl::numeric_functions, wgsl::bit_functions}) {
    for (const wgsl::Operation& operation : list())
      EXPECT_NE(all.find(fmt::format(" {} ", operation.name)), all.npos) << operation.name;
  }
}

}  // namespace
}  // namespace weft::test
