// print, check, faults and dumps.
#include "language/harness.hpp"
#include "support/data.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

struct Point {
  std::int8_t level;
  Vec<float, 2> position;
};
WEFT_STRUCT(Point, level, position);

std::string output_of(const std::function<void()>& action) {
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW(action());
  return testing::internal::GetCapturedStdout();
}

WEFT_DEVICE_SUITE(SeeingInside);

TEST_P(SeeingInside, PrintShowsEveryKindOfValue) {
  const std::string output = output_of([&] {
    map<int>(device, {1, -2, 3}, [](const Val<int>& x, Item<int>& /*result*/) {
      return_if(x > 0);
      print("plain {{text}} 100%s");
      print("{} {} {} {:#x} {:.2f}", x, x < 0, cast<std::int64_t>(x) << 40, cast<std::uint8_t>(x), cast<f16>(x) / 3);
      print("{}", make<Point>({.level = cast<std::int8_t>(x), .position = Vec<float, 2>{0.5, 3}}));
    });
  });
  EXPECT_EQ(output, "plain {text} 100%s\n-2 true -2199023255552 0xfe -0.67\n{level: -2, position: [0.5, 3]}\n");
}

TEST_P(SeeingInside, PrintSaysThatItDroppedLines) {
  const std::string output = output_of([&] {
    map<int>(device, std::vector(20'000, 1),
             [](const Val<int>& x, Item<int>& /*result*/) { print("{}", make<std::array<int, 20>>(x)); });
  });
  const auto kept = std::ranges::count(output, '[');
  EXPECT_GT(kept, 10'000);
  EXPECT_THAT(output.substr(output.rfind(']')), HasSubstr("dropped"));
}

TEST_P(SeeingInside, AFailedCheckGivesItsLineItsItemAndItsValues) {
  const std::string place = line(1);
  const Kernel positive([](Item<int> x) { check(x >= 0, "{} is negative", x); }, {.name = "positive"});
  std::vector<int> values(9000);
  positive(Buffer(device, values));
  device.wait();
  values[4321] = -17;
  positive(Buffer(device, values));
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {place, "positive", "4321", "-17 is negative"}));
}

TEST_P(SeeingInside, KernelsWithTheSameCodeKeepTheirOwnWords) {
  const auto x = Buffer<int>::zeros(device, 1);
  for (const std::string word : {"first", "../{} \"second\" %s"}) {
    const std::string format = word.substr(0, 3) + " {}";
    Kernel([&](Item<int> item) { check(item > 0, format, item); }, {.name = word})(x);
    EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {word, word.substr(0, 3) + " 0"}));
  }
}

TEST_P(SeeingInside, AFaultCitesTheAccessThatRanAndNoneThatDidNot) {
  const auto run = [&](int index) {
    return written<int>(device, 3, [&](Global<int> x) {
      const Val<int> i = x[0] + index;
      if_(i == 1, [&] { x[2] = x[i] + 5; });
      if_(i == 7, [&] { x[2] = x[i]; });
      if_(i < 3, [&] { x[1] = x[i] + 1; });
    });
  };
  EXPECT_THAT(run(1), ElementsAre(0, 1, 5));
  EXPECT_THAT(run(8), ElementsAre(0, 0, 0));
  EXPECT_TRUE(throws<KernelFault>([&] { run(7); }, {line(-6), "index 7"}));
  EXPECT_TRUE(throws<KernelFault>([&] { run(-2); }, {line(-6), "index -2"}));
}

TEST_P(SeeingInside, ASearchPastTheEndFaultsRatherThanRunForEver) {
  const auto search = [](Thread t, Global<int> x) {
    Var<std::uint64_t> i = cast<std::uint64_t>(t.thread_id());
    while_([&] { return x[i] == 0; }, [&] { ++i; });
    x[0] = cast<int>(i);
  };
  EXPECT_TRUE(throws<KernelFault>([&] { in_groups<int>(device, 1, 1, 9, search); }, {"index 9"}));
}

TEST_P(SeeingInside, AnIndexOutOfRangeTouchesNothingAndSaysWhere) {
  const std::string place = line(2);
  const Kernel scatter = [](Thread t, Val<std::int64_t> index, Global<int> x) {
    if_(t.global_id() == 77, [&] { x[index] = 1; });
  };
  const Guarded<int> x(device, std::vector(13, 0), 4);
  for (const std::int64_t index : {13LL, -1LL, (1LL << 32) + 2}) {
    scatter.with_threads(32).with_groups(3)(index, x.slice());
    EXPECT_TRUE(throws<KernelFault>([&] { x.slice().to_vector(); }, {place, "77", std::to_string(index), "13"}));
  }
  scatter.with_threads(32).with_groups(3)(12, x.slice());
  EXPECT_EQ(x.to_vector(), tabulate<int>(13, [](U32 i) { return i == 12 ? 1 : 0; }));
}

TEST_P(SeeingInside, EveryKindOfIndexingIsChecked) {
  const auto expect_fault = [&](const std::function<void(const Val<int>&, Global<int>)>& body,
                                Where where = Where::current()) {
    const auto run = [&] { written<int>(device, 5, [&](Global<int> x) { body(x[0] + 41, x); }); };
    EXPECT_TRUE(throws<KernelFault>(run, {line(0, where), "41"}));
  };
  expect_fault([](const auto& i, auto x) { x[1] = x[i]; });
  expect_fault([](const auto& i, auto x) { atomic_add(x[i], 1); });
  expect_fault([](const auto& i, auto x) { x[1] = Shared<int>(41)[i]; });
  expect_fault([](const auto& i, auto x) { x[1] = Array<int, 41>()[i]; });
  expect_fault([](const auto& i, auto x) { x[1] = make<Vec<int, 3>>(i)[i]; });
}

TEST_P(SeeingInside, AnEmptySliceHasNoElementZero) {
  const Kernel first = [](Global<const int> from, Item<int> to) { to = from[0]; };
  first(Buffer<int>::zeros(device, 0), Buffer<int>::zeros(device, 1));
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"index 0", "length 0"}));
}

TEST_P(SeeingInside, AFaultDoesNotKeepAThreadFromABarrier) {
  const Kernel rotate = [](Thread t, Global<const U32> from, Global<U32> to) {
    const Shared<U32> tile(t.threads());
    tile[t.thread_id()] = from[t.thread_id()] + 1;
    barrier();
    to[t.thread_id()] = tile[(t.thread_id() + 1) % t.threads()];
  };
  const auto to = Buffer<U32>::zeros(device, 100);
  rotate.with_threads(100).with_groups(1)(Buffer<U32>::filled(device, 50, 6), to);
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"50"}));
  EXPECT_EQ(to.to_vector(), tabulate<U32>(100, [](U32 i) { return (i + 1) % 100 < 50 ? 7 : 1; }));
}

TEST_P(SeeingInside, UncheckedIndexingReadsAndWrites) {
  const auto results = written<int>(device, 2, [](Global<int> x) {
    Array<int, 2> local;
    local.unchecked(x[0] + 1) = 4;
    x.unchecked(1) = local[1] + x.unchecked(0);
  });
  EXPECT_THAT(results, ElementsAre(0, 4));
}

TEST_P(SeeingInside, ALongLoopFinishesOrFaultsButIsNeverCutSilently) {
  const auto long_walk = [](const Count& steps, Item<U32>& state) {
    for_(0, steps, [&](Count i) { state = (state * 3) + i; });
  };
  U32 wanted = 0;
  for (U32 i = 0; i < 100'000; ++i) wanted = (wanted * 3) + i;
  try {
    EXPECT_THAT(map<U32>(device, {100'000}, long_walk), ElementsAre(wanted));
  } catch (const KernelFault& fault) {
    EXPECT_THAT(device.info().name, HasSubstr("llvmpipe"));
    EXPECT_THAT(fault.what(), testing::AllOf(HasSubstr("loop"), HasSubstr(line(-8))));
  }
}

TEST_P(SeeingInside, ADumpShowsTheKernelAsTracedAndAsLowered) {
  const Kernel scale([](Spec<U32> factor, Item<U32> x) { x *= factor; }, {.name = "scale"});
  EXPECT_THAT(scale.dump(), testing::AllOf(HasSubstr("scale"), HasSubstr("spec"), HasSubstr("mul")));
  EXPECT_THAT(scale.dump(device, 12345), testing::AllOf(HasSubstr("12345"), HasSubstr("write")));
}

}  // namespace
}  // namespace weft::test
