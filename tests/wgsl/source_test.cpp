// Diagnostics, files as they are really saved, and the limits.
#include <fmt/core.h>

#include <random>

#include "harness.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size);

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string entry = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) ";

std::string error_of(const std::string& source) {
  try {
    const WgslKernel kernel(source, {.label = "a.wgsl"});
  } catch (const CompileError& error) {
    return error.what();
  }
  return "accepted";
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

/// `pattern` is given each number from 1 and the one before it.
std::string chain(std::string_view pattern, int length) {
  std::string all;
  for (int i = 1; i <= length; ++i) all += fmt::format(fmt::runtime(pattern), i, i - 1);
  return all;
}

TEST(WgslSource, ADiagnosticShowsTheLineWithACaret) {
  EXPECT_EQ(error_of(entry + "{\n\tlet größe: f32 = i + 1;\n}"),
            "a.wgsl:2:19: error: the initializer is u32, where f32 is needed\n"
            "    2 | \tlet größe: f32 = i + 1;\n"
            "      | \t                 ^~~~~");
  EXPECT_THAT(error_of(entry + "{\n  let a = 1\n  let b = 2;\n}"), HasSubstr("a.wgsl:2:12: error: expected ';'"));
  EXPECT_LT(error_of(entry + "{" + repeated("_ = 1;", 999) + "?" + repeated("_ = 1;", 999) + "}").size(), 500U);
}

TEST(WgslSource, ABarrierOutOfStepIsTracedToItsCause) {
  EXPECT_EQ(error_of("fn wait() { workgroupBarrier(); }\n" + entry + "{\nlet odd = i % 2;\nif odd == 1 { wait(); }\n}"),
            "a.wgsl:1:13: error: 'workgroupBarrier' must be called by all threads of the workgroup together\n"
            "    1 | fn wait() { workgroupBarrier(); }\n"
            "      |             ^~~~~~~~~~~~~~~~\n"
            "a.wgsl:4:15: note: it is reached by this call\n"
            "    4 | if odd == 1 { wait(); }\n"
            "      |               ^~~~\n"
            "a.wgsl:4:4: note: threads may part on this condition\n"
            "    4 | if odd == 1 { wait(); }\n"
            "      |    ^~~~~~~~\n"
            "a.wgsl:3:11: note: this may differ between threads\n"
            "    3 | let odd = i % 2;\n"
            "      |           ^");
}

TEST(WgslSource, SubgroupsAsWgpuHasThemGiveWarnings) {
  const std::string body = "{ if i == 0 { _ = subgroupAdd(1); } }";
  const auto warnings = [](const std::string& source) { return WgslKernel(seed(source)).warnings(); };
  EXPECT_THAT(warnings(entry + body),
              ElementsAre(HasSubstr("warning: outside wgpu, subgroups need 'enable subgroups;'"),
                          HasSubstr("warning: 'subgroupAdd' must be called by all")));
  EXPECT_THAT(warnings("enable subgroups; diagnostic(info, subgroup_uniformity);" + entry + body),
              ElementsAre(HasSubstr("info: ")));
  EXPECT_THAT(warnings("enable subgroups;" + entry + "@diagnostic(off, subgroup_uniformity)" + body), ElementsAre());
  EXPECT_THAT(warnings("enable subgroups;" + entry + "{ if subgroupAny(i == 0) { _ = subgroupAdd(1); } }"),
              ElementsAre());
}

TEST(WgslSource, AByteOrderMarkAndCrlfChangeNothing) {
  for (const std::string last : {"x = i; }", "x = -i; }"}) {
    const auto saved = [&](const std::string& start, const std::string& end) {
      const std::string source = start + "@group(0) @binding(0) var<storage, read_write> x: u32; // note" + end +
                                 entry + "{" + end + last + end;
      const std::string error = error_of(source);
      return error == "accepted" ? WgslKernel(source).dump() : error;
    };
    EXPECT_EQ(saved("\xef\xbb\xbf", "\r\n"), saved("", "\n"));
    EXPECT_EQ(saved("", "\r"), saved("", "\n"));
  }
  EXPECT_THAT(error_of(std::string("\xff\xfe"
                                   "f\0n\0",
                                   6)),
              HasSubstr("UTF-16"));
  EXPECT_THAT(error_of("const gr\xf6\xdf"
                       "e = 1;"),
              HasSubstr("not valid UTF-8"));
}

TEST(WgslSource, WhatIsPastALimitIsRefused) {
  const std::string doubling =
      "fn f0() { x *= x; } var<private> x = mat4x4f();" + chain("fn f{0}() {{ f{1}(); f{1}(); }}", 60);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {std::string((4 << 20) + 1, ' '), "longer than the limit of 4194304 bytes"},
      {entry + "{ _ = " + repeated("(", 100'000), "nested over 512 deep"},
      {entry + "{ _ = " + repeated("- ", 100'000), "nested over 512 deep"},
      {entry + "{ _ = i" + repeated("+i", 100'000), "nested over 512 deep"},
      {entry + repeated("{", 100'000), "nested over 512 deep"},
      {entry + "{" + repeated("if true {} else ", 1000), "nested over 512 deep"},
      {"alias A = " + repeated("array<", 1000) + "u32" + repeated(",1>", 1000), "nested over 512 deep"},
      {entry + "{} alias A0 = u32;" + chain("alias A{} = array<A{}, 1>;", 100), "nested over 64 deep"},
      {entry + "{} const c0 = 1;" + chain("const c{0} = array(c{1}, c{1});", 60), "the limit is 16384"},
      {entry + "{} const c = array<u32, 1000000000>();", "the limit is 16384"},
      {entry + "{}" + chain("const c{} = array<u32, 16000>();", 1000), "too complex"},
      {entry + "{ var a: array<u32, 100000000>; }", "over 16777216 bytes"},
      {entry + "{ f60(); }" + doubling, "with its calls inlined, the shader has over"},
      {entry + "{ f60(); } fn f0() {}" + chain("fn f{0}() {{ f{1}(); f{1}(); }}", 60), "too complex"},
      {entry + "{ f2000(); } fn f0() {}" + chain("fn f{}() {{ f{}(); }}", 2000),
       "with its calls inlined, this is nested over"}};
  for (const auto& [source, message] : cases) EXPECT_THAT(error_of(source), HasSubstr(message));
}

TEST(WgslSource, LongChainsBelowTheLimitsAreTaken) {
  EXPECT_EQ(error_of(entry + "{ _ = c20000; } const c0 = 1;" + chain("const c{} = c{} + 1;", 20'000)), "accepted");
  EXPECT_EQ(error_of(entry + "{ var x = 1; let p0 = &x;" + chain("let p{} = p{};", 20'000) +
                     "*p20000 = 2; workgroupBarrier(); }"),
            "accepted");
  EXPECT_EQ(error_of(entry + "{ switch i {" + chain("case {} {{}}", 4000) + "default {} } }"), "accepted");
  EXPECT_EQ(error_of(entry + "{" + chain("if i == {} {{}} else ", 500) + "{} }"), "accepted");
  EXPECT_EQ(error_of(entry + "{ _ = i" + repeated("+i", 500) + "; }"), "accepted");
}

TEST(WgslSource, DamagedProgramsGetDiagnostics) {
  std::ifstream file(WEFT_WGSL_TESTS "/invalid.txt");
  std::vector<std::string> programs;
  for (std::string line; std::getline(file, line);) {
    if (std::erase(line, '`') != 0) programs.push_back(line.starts_with('{') ? entry + line : line);
  }
  ASSERT_FALSE(programs.empty());
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string source = programs[random() % programs.size()];
    const std::string& other = programs[random() % programs.size()];
    const std::string graft = other.substr(random() % other.size(), 8);
    const std::size_t place = random() % source.size();
    source.replace(place, random() % 8, graft);
    EXPECT_NO_THROW(LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(source.data()), source.size()))
        << source;
  }
}

}  // namespace
}  // namespace weft::test
