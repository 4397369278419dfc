#include <limits>

#include "language/harness.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Control);

TEST_P(Control, TheFirstBranchThatHoldsRuns) {
  const auto classify = [](const Val<int>& x, Item<int>& result) {
    if_(x < 0, [&] { result += 1; })
        .else_if(x < 10, [&] { result += 2; })
        .else_if(x < 100, [&] { if_(x == 50, [&] { result += 4; }).else_([&] { result += 8; }); })
        .else_([&] { result += 16; });
    result += 100;
  };
  EXPECT_THAT(map<int>(device, {-1, 5, 50, 51, 100}, classify), ElementsAre(101, 102, 104, 108, 116));
}

TEST_P(Control, AConditionOfElseIfIsEvaluatedOnlyWhenReached) {
  const auto results = in_groups<int>(device, 1, 8, 4, [](Thread t, Global<int> x) {
    if_(t.thread_id() >= x.size(), [] { return_(); }).else_if(x[t.thread_id()] == 0, [&] { x[t.thread_id()] = 7; });
  });
  EXPECT_THAT(results, ElementsAre(7, 7, 7, 7));
}

TEST_P(Control, AndAndOrShortCircuit) {
  const auto count_evaluations = [](const Val<int>& x, Item<int>& result) {
    const auto noted = [&](int mark, const Val<bool>& condition) {
      result += mark;
      return condition;
    };
    if_((noted(1, x > 0) && noted(10, x > 1)) || noted(100, x == 0), [&] { result += 1000; });
    if_(false && noted(5, x < 9), [&] { result = -1; });
  };
  EXPECT_THAT(map<int>(device, {-1, 0, 1, 2}, count_evaluations), ElementsAre(101, 1101, 111, 1011));
}

TEST_P(Control, AGuardKeepsAnIndexInRange) {
  const auto results = in_groups<int>(device, 1, 8, 2, [](Thread t, Global<int> x) {
    return_if(t.thread_id() >= x.size() || x[t.thread_id()] != 0);
    x[t.thread_id()] = 1;
  });
  EXPECT_THAT(results, ElementsAre(1, 1));
}

TEST_P(Control, SelectEvaluatesBothSides) {
  const auto pick = [](const Val<int>& x, Item<int>& result) {
    Var<int> a = 10;
    Var<int> b = 20;
    result = select(x > 0, ++a, ++b);
    result += (a + b) * 100;
  };
  EXPECT_THAT(map<int>(device, {1, 0}, pick), ElementsAre(3211, 3221));
}

TEST_P(Control, ForCountsUpDownAndInSteps) {
  const auto digits = [](const Val<int>& n, Item<int>& result) {
    for_(0, n, [&](Val<int> i) { result = (result * 10) + i + 1; });
    for_(n, 0, -2, [&](auto i) { result = (result * 10) + i; });
    for_(9, 7, n - 5, [&](Val<int> i) { result = (result * 10) + i; });
  };
  EXPECT_THAT(map<int>(device, {-3, 0, 1, 4}, digits), ElementsAre(9, 9, 119, 12344298));
}

TEST_P(Control, AnUnsignedCounterMayCountDown) {
  const auto digits = [](const Count& n, Item<U32>& result) {
    for_(n, 0, -3, [&](Count i) { result = (result * 10) + i; });
  };
  EXPECT_THAT(map<U32>(device, {0, 6, 7}, digits), ElementsAre(0, 63, 741));
}

TEST_P(Control, ForReadsItsBoundsOnce) {
  const auto rounds = [](const Val<int>& n, Item<int>& result) {
    Var<int> end = n;
    for_(0, end, [&](auto) {
      end = 100;
      ++result;
    });
  };
  EXPECT_THAT(map<int>(device, {0, 3}, rounds), ElementsAre(0, 3));
}

TEST_P(Control, ForEndsWhenItsCounterWouldWrap) {
  constexpr U32 highest = std::numeric_limits<U32>::max();
  const auto rounds = [](const Count& end, Item<U32>& result) {
    const auto count = [&](auto) { break_if(++result > 50); };
    for_(end - 10, end, 4, count);
    for_(highest - 10, end, (end & 3) + 1, count);
    for_(std::numeric_limits<int>::min() + 10, cast<int>(end) * std::numeric_limits<int>::min(), -4, count);
  };
  EXPECT_THAT(map<U32>(device, {highest}, rounds), ElementsAre(9));
}

TEST_P(Control, BreakAndContinueBelongToTheInnermostLoop) {
  const auto on_host = [](U32 n) {
    U32 sum = 0;
    for (U32 i = 0; i < 10 && i != n; ++i) {
      if (i % 3 == 1) continue;
      for (U32 j = 0; j <= i; ++j) sum += j == 2 ? 0 : j;
      sum *= 2;
    }
    return sum;
  };
  const auto on_device = [](const Count& n, Item<U32>& sum) {
    for_(0, 10, [&](Count i) {
      break_if(i == n);
      continue_if(i % 3 == 1);
      for_(0, 100, [&](Count j) {
        if_(j > i, [] { break_(); }).else_if(j == 2, [] { continue_(); });
        sum += j;
      });
      sum *= 2;
    });
  };
  EXPECT_EQ(map<U32>(device, tabulate<U32>(12, std::identity()), on_device), tabulate<U32>(12, on_host));
}

TEST_P(Control, WhileTestsItsConditionAgain) {
  const auto collatz = [](const Count& start, Item<U32>& steps) {
    Var<U32> n = start;
    while_([&] { return n != 1; },
           [&] {
             n = select(n % 2 == 0, n / 2, (3 * n) + 1);
             ++steps;
           });
  };
  EXPECT_THAT(map<U32>(device, {1, 6, 27}, collatz), ElementsAre(0, 8, 111));
}

TEST_P(Control, ReturnEndsTheThreadAndANativeReturnOnlyItsLambda) {
  const auto search = [](const Count& n, Item<U32>& result) {
    const auto twice = [](const Count& x) { return x * 2; };
    for_(0, 5, [&](Count i) {
      result = twice(i);
      return_if(i == n);
    });
    result += 100;
  };
  EXPECT_THAT(map<U32>(device, {0, 3, 9}, search), ElementsAre(0, 6, 108));
}

TEST_P(Control, NativeLoopsAndRecursionRunWhileTracing) {
  const std::function<Val<int>(const Val<int>&, int)> power = [&](const Val<int>& x, int n) {
    return n == 0 ? Val<int>(1) : x * power(x, n - 1);
  };
  const auto polynomial = [&](const Val<int>& x, Item<int>& result) {
    for (int n = 0; n < 4; ++n) result += power(x, n);
  };
  EXPECT_THAT(map<int>(device, {2, 10}, polynomial), ElementsAre(15, 1111));
}

}  // namespace
}  // namespace weft::test
