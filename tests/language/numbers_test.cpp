// The typed layer's rules for numbers. tests/random sweeps the operations themselves over every type.
#include <bit>
#include <cmath>
#include <limits>

#include "language/harness.hpp"

namespace weft::test {
namespace {

constexpr int lowest = std::numeric_limits<int>::min();
constexpr int highest = std::numeric_limits<int>::max();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

template <class A, class B>
using SumOf = decltype(std::declval<A>() + std::declval<B>());
static_assert(std::is_same_v<SumOf<Val<std::uint8_t>, Val<std::uint8_t>>, Val<int>>);
static_assert(std::is_same_v<SumOf<Val<std::int8_t>, Var<std::uint16_t>>, Val<int>>);
static_assert(std::is_same_v<SumOf<Val<std::uint8_t>, Val<U32>>, Val<U32>>);
static_assert(std::is_same_v<SumOf<int, Val<std::uint64_t>>, Val<std::uint64_t>>);
static_assert(std::is_same_v<SumOf<Val<float>, double>, Val<float>>);
static_assert(std::is_same_v<SumOf<Val<f16>, int>, Val<f16>>);
static_assert(std::is_same_v<decltype(1 << std::declval<Count>()), Count>);
static_assert(std::is_same_v<decltype(std::uint64_t{1} << std::declval<Count>()), Val<std::uint64_t>>);

/// The device must not know x while it compiles, or it would only be folding constants.
template <class T, class Result, std::size_t count>
std::array<Result, count> results_for(const Device& device, T x, const Mapping<T, std::array<Result, count>>& body) {
  return map<T, std::array<Result, count>>(device, {x}, body)[0];
}

WEFT_DEVICE_SUITE(Numbers);

TEST_P(Numbers, TheLowestIntegerStaysNegativeWhenNegated) {
  using Short = std::int16_t;
  const auto shorts = map<Short>(
      device, {-32768, 5}, [](const Val<Short>& x, Item<Short>& y) { y = min(Val<Short>(Short{0}), cast<Short>(-x)); });
  EXPECT_EQ(shorts, (std::vector<Short>{-32768, -5}));
  EXPECT_EQ(map<int>(device, {lowest, 5}, [](const Val<int>& x, Item<int>& y) { y = min(0, -x); }),
            (std::vector{lowest, -5}));
  using Long = std::int64_t;
  EXPECT_EQ((map<Long, float>(device, {std::numeric_limits<Long>::min(), -5},
                              [](const Val<Long>& x, Item<float>& y) { y = cast<float>(abs(x)); })),
            (std::vector{-0x1p63F, 5.F}));
}

template <class T>
void expect_nans_unequal_to_themselves(const Device& device) {
  static constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
  const auto results = results_for<T, bool, 18>(device, not_a_number, [](const Val<T>& given, auto& out) {
    const Val<T> known = cast<T>(ItemIndex().item_id()) + not_a_number;
    U32 next = 0;
    // NOLINTBEGIN(misc-redundant-expression)
    for (const Val<T>& x : std::array<Val<T>, 3>{given, known, known - known}) {
      for (const Val<bool>& holds : std::array<Val<bool>, 6>{x == x, x <= x, x >= x, x < x, !(x != x), !isnan(x)})
        out[next++] = holds;
    }
    // NOLINTEND(misc-redundant-expression)
  });
  EXPECT_THAT(results, testing::Each(false));
}

TEST_P(Numbers, ANanIsUnequalToItselfEvenIfTheCompilerSeesItComing) {
  expect_nans_unequal_to_themselves<float>(device);
  if (device.info().features.float64) expect_nans_unequal_to_themselves<double>(device);
}

TEST_P(Numbers, IntegersWrapAndDivisionIsAlwaysDefined) {
  const auto results = results_for<int, int, 9>(device, 0, [](const auto& zero, auto& out) {
    out = make<std::array<int, 9>>(zero + highest + 1, -(zero + lowest), 7 / zero, 7 % zero, lowest / (zero - 1),
                                   lowest % (zero - 1), (zero - 7) / 2, (zero - 7) % 3, 7 % (zero - 3));
  });
  EXPECT_THAT(results, ElementsAre(lowest, lowest, 7, 0, lowest, 0, -3, -1, 1));
}

TEST_P(Numbers, ShiftCountsAreTakenModuloTheWidth) {
  const auto results = results_for<int, int, 5>(device, 33, [](const auto& n, auto& out) {
    out = make<std::array<int, 5>>(1 << n, -8 >> n, n << -1, cast<std::uint8_t>(n) << 8,
                                   cast<int>(cast<std::int64_t>(n) << 65));
  });
  EXPECT_THAT(results, ElementsAre(2, -4, lowest, 33 * 256, 66));
}

TEST_P(Numbers, NarrowIntegersPromoteAndNarrowAgainOnlyWhenAsked) {
  const auto results = results_for<std::uint8_t, int, 6>(device, 200, [](const auto& byte, auto& out) {
    out = make<std::array<int, 6>>(byte + byte, ~byte, cast<std::uint8_t>(byte + byte),
                                   saturate<std::uint8_t>(byte + byte), saturate<std::int8_t>(-byte),
                                   cast<int>(byte > -1));
  });
  EXPECT_THAT(results, ElementsAre(400, -201, 144, 255, -128, 1));
}

TEST_P(Numbers, FloatsTruncateAndSaturateIntoIntegers) {
  const auto to_int = [](const Val<float>& x, Item<int>& result) { result = cast<int>(x); };
  EXPECT_THAT((map<float, int>(device, {-1.9F, 2.9F, 3e9F, -infinity, nan}, to_int)),
              ElementsAre(-1, 2, highest, lowest, 0));
}

TEST_P(Numbers, BitFunctions) {
  constexpr U32 x = 0x00f0'1230;
  const auto results = results_for<U32, U32, 8>(device, x, [](const auto& v, auto& out) {
    out = make<std::array<U32, 8>>(popcount(v), countl_zero(v), countr_zero(v), reverse_bits(v), rotl(v, 12),
                                   rotr(v, v), mul_high(v, v), cast<U32>(rotr(cast<std::uint8_t>(v), 5)));
  });
  EXPECT_THAT(results, ElementsAre(8, 8, 4, 0x0c48'0f00, std::rotl(x, 12), std::rotr(x, 16),
                                   (std::uint64_t{x} * x) >> 32, 0x81));
}

TEST_P(Numbers, NanTestsWork) {
  using Tests = std::array<bool, 8>;
  const auto classify = [](const Val<float>& x, Item<Tests>& out) {
    const Val<float> same = x;
    out = make<Tests>(isnan(x), x != same, isinf(x), isfinite(x), x < 1, !(x >= 1), isnan(x - same), isnan(x * 0));
  };
  EXPECT_THAT((map<float, Tests>(device, {nan, -infinity, 0}, classify)),
              ElementsAre(Tests{true, true, false, false, false, true, true, true},
                          Tests{false, false, true, false, true, true, true, true},
                          Tests{false, false, false, true, true, true, false, false}));
}

TEST_P(Numbers, ANanSurvivesAFactorThatOnlyTheDriverKnowsIsZero) {
  const auto results = results_for<float, bool, 1>(device, nan, [](const auto& x, auto& out) {
    Array<float, 2> local;
    local[1] = x;
    out[0] = isnan(local[cast<U32>(x) / 2 / (1U << 31)] * x);
  });
  EXPECT_THAT(results, ElementsAre(true));
}

TEST_P(Numbers, MinAndMaxPreferANumberToANan) {
  const auto results = results_for<float, float, 4>(device, nan, [](const auto& x, auto& out) {
    out = make<std::array<float, 4>>(min(x, 1), min(2, x), max(x, -3), clamp(x, 4, 5));
  });
  EXPECT_THAT(results, ElementsAre(1, 2, -3, 4));
}

TEST_P(Numbers, FloatsAreNotReassociated) {
  const auto results = results_for<float, float, 3>(device, 1.5F, [](const auto& x, auto& out) {
    out =
        make<std::array<float, 3>>((x + 1e10F) - 1e10F, (x + 0x1p23F) - 0x1p23F, (x * 0x1p100F * 0x1p100F) * 0x1p-100F);
  });
  EXPECT_THAT(results, ElementsAre(0, 2, infinity));
}

TEST_P(Numbers, RoundingAndShapingFunctions) {
  const auto results = results_for<float, float, 13>(device, -2.5F, [](const auto& x, auto& out) {
    out = make<std::array<float, 13>>(floor(x), ceil(x), trunc(x), rint(x), round(x), round((x * 0) + 0.49999997F),
                                      fract(x), sign(x), copysign(7, x), fma(x, 2, 1), lerp(2, 4, x),
                                      smoothstep(-3, -2, x), fmod(x, 2));
  });
  EXPECT_THAT(results, ElementsAre(-3, -2, -2, -2, -3, 0, 0.5, -1, -7, -4, -3, 0.5, -0.5));
}

TEST_P(Numbers, HalfPrecisionRoundsAfterEveryOperation) {
  const auto results = results_for<float, float, 4>(device, 1, [](const auto& one, auto& out) {
    const auto h = cast<f16>(one);
    const auto b = cast<bf16>(one);
    out = make<std::array<float, 4>>(cast<float>((h * 2048) + h + h), cast<float>((b * 256) + b + b),
                                     cast<float>(h / 3), cast<float>(exp(h)));
  });
  EXPECT_THAT(results, ElementsAre(2048, 256, float{f16(1.0 / 3)}, float{f16(std::exp(1.0))}));
}

TEST_P(Numbers, DoublesWorkOrAreRefusedByName) {
  const auto run = [&] { return map<double>(device, {0x1p-40}, [](const auto& x, auto& out) { out = 1 + x; }); };
  if (device.info().features.float64) {
    EXPECT_THAT(run(), ElementsAre(1 + 0x1p-40));
  } else {
    EXPECT_TRUE(throws<Unsupported>(run, {"float64"}));
  }
}

TEST_P(Numbers, BitcastKeepsTheBytes) {
  using Bytes = Vec<std::uint8_t, 4>;
  const auto results = results_for<float, U32, 4>(device, -1.5F, [](const auto& x, auto& out) {
    const auto pair = bitcast<Vec<U32, 2>>(cast<std::int64_t>(x) * 2);
    out = make<std::array<U32, 4>>(bitcast<U32>(x), bitcast<Bytes>(x).w, pair.x, bitcast<std::uint16_t>(cast<f16>(x)));
  });
  EXPECT_THAT(results, ElementsAre(0xbfc0'0000, 0xbf, 0xffff'fffe, 0xbe00));
}

}  // namespace
}  // namespace weft::test
