// Mistakes that C++ cannot catch are CompileErrors that cite the user's line.
#include <optional>

#include "language/harness.hpp"

namespace weft::test {
namespace {

using Mistake = std::function<void(Thread, Global<int>)>;

class Mistakes : public OnDevice {
 protected:
  /// The mistake is `below` lines under the call.
  void expect_error(const std::string& words, int below, const Mistake& body, Where where = Where::current()) {
    const testing::ScopedTrace trace(where.file_name(), static_cast<int>(where.line()), words);
    EXPECT_TRUE(throws<CompileError>([&] { in_groups<int>(device, 1, 4, 4, body); }, {words, line(below, where)}));
  }
};
INSTANTIATE_TEST_SUITE_P(, Mistakes, testing::ValuesIn(device_ids()));

TEST_P(Mistakes, AValueUsedOutsideItsBlock) {
  expect_error("outside", 3, [](Thread, Global<int> x) {
    std::optional<Val<int>> inner;
    if_(x[0] > 0, [&] { inner.emplace(x[1] + 1); });
    x[2] = *inner;
  });
  expect_error("outside", 3, [](Thread, Global<int> x) {
    std::optional<Var<int>> inner;
    for_(0, x[0], [&](auto i) { inner.emplace(i); });
    x[2] = *inner;
  });
}

TEST_P(Mistakes, AValueUsedOutsideItsKernel) {
  std::optional<Val<int>> leaked;
  const Kernel first = [&](Item<int> x) { leaked.emplace(x + 1); };
  expect_error("outside the kernel", 0, [&](Thread, Global<int> x) { x[0] = *leaked; });
  EXPECT_TRUE(throws<CompileError>([&] { *leaked + 1; }, {"kernel"}));
  EXPECT_TRUE(throws<CompileError>([] { Var<int>(1) += 1; }, {"kernel", line()}));
}

TEST_P(Mistakes, AJumpOutsideALoop) {
  expect_error("loop", 0, [](Thread, Global<int> x) { if_(x[0] > 0, [] { break_(); }); });
  expect_error("loop", 0, [](Thread, Global<int> x) { continue_if(x[0] > 0); });
}

TEST_P(Mistakes, ANativeReturnWhereTheThreadShouldEnd) {
  expect_error("return_", 0, [](Thread, Global<int> x) { if_(x[0] > 0, [&] { return; }); });
}

TEST_P(Mistakes, ABarrierThatOnlySomeThreadsReach) {
  expect_error("barrier", 0, [](Thread t, Global<int>) { if_(t.thread_id() == 0, [] { barrier(); }); });
  expect_error("barrier", 0, [](Thread t, Global<int>) { for_(0, t.thread_id(), [](auto) { barrier(); }); });
  expect_error("barrier", 2, [](Thread t, Global<int>) {
    return_if(t.thread_id() == 0);
    barrier();
  });
  expect_error("barrier", 3, [](Thread t, Global<int>) {
    Var<bool> chosen = false;
    if_(t.thread_id() == 0, [&] { chosen = true; });
    if_(chosen, [] { barrier(); });
  });
  expect_error("barrier", 2, [](Thread t, Global<int>) {
    for_(0, 4, [&](Count i) {
      barrier();
      break_if(i == t.thread_id());
    });
  });
  expect_error("barrier", 1,
               [](Thread t, Global<int> x) { if_(t.thread_id() < 2, [&] { x[0] = group_reduce(x[1]); }); });
}

TEST_P(Mistakes, AHostNumberThatDoesNotFit) {
  expect_error("-1", 0, [](Thread, Global<int> x) { x[0] = cast<int>(cast<U32>(x[1]) + -1); });
  expect_error("300", 0, [](Thread, Global<int> x) { x[0] = Var<std::uint8_t>(300); });
  expect_error("5000000000", 0, [](Thread, Global<int> x) { x[0] = x[1] + 5'000'000'000; });
  expect_error("f16", 0, [](Thread, Global<int> x) { x[0] = cast<int>(Var<f16>(1e6)); });
}

TEST_P(Mistakes, ASharedLengthThatIsNotConstant) {
  expect_error("length", 0, [](Thread, Global<int> x) { x[0] = Shared<int>(x.size())[0]; });
}

TEST_P(Mistakes, AnAtomicOnALocalOrWithAnImpossibleOrder) {
  expect_error("Global or a Shared", 0, [](Thread, Global<int>) { atomic_add(Array<int, 2>()[0], 1); });
  expect_error("release", 0, [](Thread, Global<int> x) { x[1] = atomic_load(x[0], MemoryOrder::release); });
}

TEST_P(Mistakes, AFormatThatDoesNotSuitItsValues) {
  expect_error("{} and {}", 0, [](Thread, Global<int> x) { print("{} and {}", x[0]); });
}

TEST_P(Mistakes, AStepOfZero) {
  expect_error("step", 0, [](Thread, Global<int> x) { for_(0, 4, 0, [&](auto) { x[0] += 1; }); });
}

TEST_P(Mistakes, GroupOperationsInAnItemKernel) {
  EXPECT_TRUE(throws<CompileError>([] { Kernel([](Item<int>) { barrier(); }); }, {"item kernel", line()}));
  EXPECT_TRUE(
      throws<CompileError>([] { Kernel([](Item<int> x) { x = Shared<int>(4)[0]; }); }, {"item kernel", line()}));
}

TEST_P(Mistakes, LeaveTheTracerReadyForTheNextKernel) {
  const auto abandon = [](Item<int> x) { if_(x > 0, [] { throw std::runtime_error("the user's own"); }); };
  EXPECT_THROW(Kernel{abandon}, std::runtime_error);
  EXPECT_THAT(map<int>(device, {1}, [](const auto& x, auto& out) { out = x + 1; }), ElementsAre(2));
}

}  // namespace
}  // namespace weft::test
