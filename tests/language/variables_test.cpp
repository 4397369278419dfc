#include <algorithm>
#include <utility>

#include "language/harness.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Variables);

TEST_P(Variables, CopyMoveAndSwapLikeValues) {
  const auto results = written<int>(device, 6, [](Global<int> out) {
    Var<int> a = out[0] + 1;
    Var<int> copy = a;
    a += 10;
    Var<int> moved = std::exchange(copy, 5);
    std::swap(a, moved);
    std::vector<Var<int>> many(2, a);
    many.emplace_back(7);  // Moves the others.
    many[1] += 1;
    std::ranges::reverse(many);
    int i = 0;
    for (const Var<int>* variable : {&a, &copy, &moved, many.data(), &many[1], &many[2]}) out[i++] = *variable;
  });
  EXPECT_THAT(results, ElementsAre(1, 5, 11, 7, 2, 1));
}

TEST_P(Variables, SwapUnderABranchAndRoundALoop) {
  const auto fibonacci = [](const Count& n, Item<U32>& result) {
    Var<U32> a = 0;
    Var<U32> b = 1;
    for_(0, n, [&](auto) {
      a += b;
      std::swap(a, b);
    });
    if_(n == 1, [&] { std::swap(a, b); });
    result = (a * 1000) + b;
  };
  EXPECT_THAT(map<U32>(device, {0, 1, 10}, fibonacci), ElementsAre(1, 1001, 55089));
}

TEST_P(Variables, TwoThatStartEqualStayApart) {
  const auto apart = [](const Val<int>& x, Item<int>& result) {
    Var<int> a = x;
    Var<int> b = x;
    if_(x > 0, [&] { a = 9; });
    result = (a * 10) + b;
  };
  EXPECT_THAT(map<int>(device, {0, 2}, apart), ElementsAre(0, 92));
}

TEST_P(Variables, OneDeclaredInALoopIsZeroedEachTime) {
  const auto total = [](const Count& n, Item<U32>& result) {
    for_(0, n, [&](Count i) {
      Var<U32> scalar;
      Array<U32, 4> array;
      if_(i % 2 == 0, [&] { scalar += 1; });
      array[i % 4] += 10;
      result += scalar + array[0] + array[1] + array[2] + array[3];
    });
  };
  EXPECT_THAT(map<U32>(device, {1, 6}, total), ElementsAre(11, 63));
}

TEST_P(Variables, AnElementNamedWithAutoIsASnapshot) {
  const auto results = written<int>(device, 4, [](Global<int> x) {
    x[0] = 3;
    const auto before = x[0];
    x[0] = 4;
    x[1] = before;
    Array<int, 2> local;
    const auto first = local[x[1] - 3];
    const Val<std::array<int, 2>> whole = local;
    local[x[1] - 3] = 8;
    x[2] = first + whole[x[1] - 3];
    x[3] = local[0];
  });
  EXPECT_THAT(results, ElementsAre(4, 3, 0, 8));
}

TEST_P(Variables, ALoadIsNotMergedAcrossAStoreThatMayAliasIt) {
  const Buffer<int> x(device, {1, 2, 3, 4});
  const Kernel reread = [](Count i, Count j, Global<int> x) {
    const Val<int> before = x[i];
    x[j] = 50;
    x[2] = before + x[i];
    x[3] = x[0] + x[1];
  };
  reread.with_threads(1).with_groups(1)(0, 0, x);
  EXPECT_THAT(x.to_vector(), ElementsAre(50, 2, 51, 52));
}

TEST_P(Variables, AMergedReadDoesNotPassAMergedWrite) {
  const Buffer<int> x(device, {1, 2, 3, 4});
  const Kernel shuffle = [](Global<int> x) {
    x.unchecked(0) = 10;
    x.unchecked(1) += 20;
    x.unchecked(3) = x.unchecked(0);
  };
  shuffle.with_threads(1).with_groups(1)(x);
  EXPECT_THAT(x.to_vector(), ElementsAre(10, 22, 3, 10));
}

TEST_P(Variables, TwoItemsThatAreOneRangeSeeEachOthersWrites) {
  const auto x = Buffer<int>::filled(device, 5000, 1);
  const Kernel twice = [](Item<const int> in, Item<int> out) {
    out = in + 1;
    out = in * 10;
  };
  twice(x, x);
  EXPECT_EQ(x.to_vector(), std::vector(5000, 20));
}

TEST_P(Variables, ALocalArrayTakesDeviceIndices) {
  using Five = std::array<std::int16_t, 5>;
  const auto insertion_sort = [](const Val<Five>& input, Item<Five>& result) {
    Var<Five> items = input;
    for_(1, 5, [&](Val<int> i) {
      for_(i, 0, -1, [&](auto j) {
        const auto left = items[j - 1];
        break_if(left <= items[j]);
        items[j - 1] = items[j];
        items[j] = left;
      });
    });
    result = items;
  };
  EXPECT_THAT(map<Five>(device, {{5, -4, 3, 2, 1}, {1, 3, 2, 3, 0}}, insertion_sort),
              ElementsAre(Five{-4, 1, 2, 3, 5}, Five{0, 1, 2, 3, 3}));
}

TEST_P(Variables, AHostArrayIsALookUpTable) {
  constexpr std::array primes{2, 3, 5, 7, 11};
  const auto look_up = [&](const Val<int>& i, Item<int>& result) { result = Val(primes)[i]; };
  EXPECT_THAT(map<int>(device, {4, 0, 2}, look_up), ElementsAre(11, 2, 5));
}

TEST_P(Variables, ATableMayHaveOneEntry) {
  using One = std::array<U32, 1>;
  const auto clamped = [](const Count& x, Item<U32>& result) { result = make<One>(x)[min(x, 0)]; };
  EXPECT_THAT(map<U32>(device, {4, 0, 9}, clamped), ElementsAre(4, 0, 9));
  const auto checked = [](const Count& x, Item<U32>& result) { result = make<One>(x)[x / 10]; };
  EXPECT_THAT(map<U32>(device, {4, 0, 9}, checked), ElementsAre(4, 0, 9));
}

TEST_P(Variables, LookUpsShareOneCopyOfTheirTable) {
  const Kernel chase = [](Item<U32> x) {
    const Val next(std::array<U32, 5>{3, 4, 1, 2, 0});
    for_(0, x, [&](auto) { x = next[next[x]]; });
    x = next[x];
  };
  const Buffer<U32> x(device, {0, 1, 2});
  chase(x);
  EXPECT_THAT(x.to_vector(), ElementsAre(3, 3, 2));
  const std::string lowered = chase.dump(device);
  EXPECT_EQ(lowered.find("local_array"), lowered.rfind("local_array"));
  EXPECT_LT(lowered.find("local_array"), lowered.rfind("loop"));
}

TEST_P(Variables, IncrementsAndCompoundAssignments) {
  const auto results = written<int>(device, 5, [](Global<int> x) {
    Var<int> v = x[0] + 5;
    x[0] = v++;
    x[1] = --v;
    x[2]--;
    v *= 12, v -= 3, v /= 2, v %= 17, v <<= 3, v >>= 1, v |= 3, v &= 0x3d, v ^= 0x14;
    x[3] = v;
    Var<std::uint8_t> byte = 250;
    byte += x[0] * 2;
    x[4] = byte;
  });
  EXPECT_THAT(results, ElementsAre(5, 5, -1, 57, 4));
}

}  // namespace
}  // namespace weft::test
