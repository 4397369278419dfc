// Random kernels against a reference that shares no code with the compiler.
// WEFT_RANDOM_COUNT says how many to run, and WEFT_RANDOM_SEED the first seed.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "random/program.hpp"
#include "support/devices.hpp"

namespace weft::test::random {
namespace {

constexpr std::uint64_t quick_count = 100;

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

/// Says whether it does.
bool expect_agreement(const Device& device, std::uint64_t seed, bool prints) {
  SCOPED_TRACE(fmt::format("WEFT_RANDOM_SEED={} WEFT_RANDOM_COUNT=1 runs this kernel alone, and prints it", seed));
  std::cout << seed << ' ' << std::flush;  // Names the kernel, should a driver crash on it.
  const Program program = with_probes(generate(seed, device.info().features), false);
  if (prints) std::cout << to_text(program) << std::flush;
  if (disagreement(program, device).empty()) return true;
  const Program part = shrunk(program, [&](const Program& less) { return !disagreement(less, device).empty(); });
  ADD_FAILURE() << disagreement(part, device) << ", in this part of the kernel:\n" << to_text(part);
  return false;
}

WEFT_DEVICE_SUITE(RandomKernels);

TEST_P(RandomKernels, AgreeWithTheReference) {
  const std::uint64_t first = setting("WEFT_RANDOM_SEED", 0);
  const std::uint64_t count = setting("WEFT_RANDOM_COUNT", quick_count);
  int failures = 0;
  for (std::uint64_t seed = first; seed < first + count && failures < 10; ++seed)
    failures += expect_agreement(device, seed, count == 1) ? 0 : 1;
}

TEST_P(RandomKernels, ThatNeedTheWorkaroundsForNvidiaAgree) {
  for (const std::uint64_t seed : {1083U, 1753U, 3018U, 4255U, 4411U, 4540U, 4848U, 5232U, 6144U, 6549U, 6815U, 8460U,
                                   9569U, 11157U, 11945U, 12485U, 12674U})
    expect_agreement(device, seed, false);
}

TEST(RandomPrograms, ShrinkToWhatMakesThemFail) {
  const auto runs_an_atomic_maximum = [](const Program& program) {
    std::set<std::string> seen;
    evaluate(program, 8, seen);
    return seen.contains(name_of({.kind = Kind::atomic, .atomic = AtomicOp::max}));
  };
  int shrunken = 0;
  for (std::uint64_t seed = 0; seed < quick_count; ++seed) {
    const Program program = with_probes(generate(seed, {}), false);
    if (!runs_an_atomic_maximum(program)) continue;
    const Program part = shrunk(program, runs_an_atomic_maximum);
    EXPECT_TRUE(runs_an_atomic_maximum(part));
    EXPECT_LT(2 * to_text(part).size(), to_text(program).size()) << to_text(part);
    ++shrunken;
  }
  EXPECT_GT(shrunken, 0);
}

TEST(RandomPrograms, TheQuickShareExecutesEveryDeterministicOperation) {
  std::set<std::string> seen;
  for (std::uint64_t seed = 0; seed < quick_count; ++seed) {
    evaluate(generate(seed, {.float64 = true, .int64_atomics = true}), 8, seen);
  }
  const auto expect_each = [&](auto last, const auto& describe) {
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      const std::string name = describe(static_cast<decltype(last)>(i));
      EXPECT_TRUE(seen.contains(name)) << name << " never ran";
    }
  };
  // The operations after `round` are those whose last bits a device may choose.
  expect_each(Op::round, [](Op op) { return name_of({.kind = Kind::compute, .op = op}); });
  expect_each(Kind::group_collective, [](Kind kind) { return name_of({.kind = kind}); });
  expect_each(AtomicOp::bit_xor, [](AtomicOp op) { return name_of({.kind = Kind::atomic, .atomic = op}); });
  expect_each(Builtin::items, [](Builtin builtin) { return name_of({.kind = Kind::builtin, .builtin = builtin}); });
  for (const Kind kind : {Kind::subgroup_collective, Kind::group_collective}) {
    expect_each(Collective::exclusive_scan,
                [&](Collective which) { return name_of({.kind = kind, .collective = which}); });
  }
  expect_each(Type::f64, [](Type::Kind kind) { return Type(std::max(kind, Type::boolean)).name(); });
}

}  // namespace
}  // namespace weft::test::random
