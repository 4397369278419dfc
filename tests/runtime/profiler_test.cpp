#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

#include "support/devices.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Profiling);

TEST_P(Profiling, TimesEachKernelByName) {
  const Kernel first([](Item<float> x) { x += 1; }, {.name = "first"});
  const Kernel second([](Item<float> x) { x *= 2; }, {.name = "a \"quoted\"\\name"});
  const auto x = Buffer<float>::zeros(device, 100'000);
  first(x);
  const Profiler profiler(device);
  for (int i = 0; i < 200; ++i) first(x.first(10));
  second(x);
  EXPECT_TRUE(throws<InvalidArgument>([&] { const Profiler another(device); }, {"already"}));

  using testing::AllOf, testing::Field, testing::Gt;
  const auto timed = [](const std::string& name, std::uint64_t launches) {
    return AllOf(Field(&KernelTime::name, name), Field(&KernelTime::launches, launches),
                 Field(&KernelTime::microseconds, Gt(0)));
  };
  EXPECT_THAT(profiler.times(), testing::UnorderedElementsAre(timed("first", 200), timed(second.name(), 1)));
  EXPECT_THAT(profiler.summary(), testing::HasSubstr(" 200 "));

  const auto path = std::filesystem::temp_directory_path() / ("weft-trace-" + std::to_string(std::random_device()()));
  profiler.write_trace(path);
  std::ifstream file(path);
  const std::string json(std::istreambuf_iterator<char>(file), {});
  std::filesystem::remove(path);
  EXPECT_THAT(json, testing::StartsWith(R"({"traceEvents": [)"));
  EXPECT_THAT(json, testing::HasSubstr(R"("ph": "X", "name": "a \u0022quoted\u0022\u005cname")"));
  EXPECT_TRUE(throws<Error>([&] { profiler.write_trace(path / "missing" / "trace.json"); }, {"cannot write"}));
}

}  // namespace
}  // namespace weft::test
