// Arithmetic that mixes integers of several widths, which a compiler is tempted to do in another.
#include <bit>

#include "language/harness.hpp"
#include "support/data.hpp"

namespace weft::test {
namespace {

using U16 = std::uint16_t;
using U64 = std::uint64_t;

/// Compares a kernel's results with those of `wanted(input)`.
template <class T, class Result>
void expect_mapping(const Device& device, const std::vector<T>& inputs, const Mapping<T, Result>& body,
                    const std::function<Result(T)>& wanted) {
  EXPECT_EQ((map<T, Result>(device, inputs, body)),
            tabulate<Result>(inputs.size(), [&](U32 i) { return wanted(inputs[i]); }));
}

WEFT_DEVICE_SUITE(Widths);

template <class T>
void expect_bits_of_narrow_results_counted(const Device& device) {
  using Counts = std::array<int, 15>;
  const auto count_each = [](const auto& x, const auto& narrowed, const auto& visit) {
    for (const auto& y : {narrowed(x + 31), narrowed(x - 77), narrowed(x * 5), narrowed(~x), narrowed(x << 3)})
      visit(y);
  };
  std::vector<T> numbers;
  std::vector<Counts> wanted;
  for (U32 i = 0; i < 256; ++i) {
    int* next = wanted.emplace_back().data();
    count_each(
        numbers.emplace_back(i * 257), [](int y) { return static_cast<T>(y); },
        [&](T y) {
          for (const int count : {std::popcount(y), std::countl_zero(y), std::countr_zero(y)}) *next++ = count;
        });
  }
  const auto counts = map<T, Counts>(device, numbers, [&](const Val<T>& x, Item<Counts>& out) {
    U32 next = 0;
    count_each(
        x, [](const Val<int>& y) { return cast<T>(y); },
        [&](const Val<T>& y) {
          for (const auto& count : {popcount(y), countl_zero(y), countr_zero(y)}) out[next++] = cast<int>(count);
        });
  });
  EXPECT_EQ(counts, wanted);
}

TEST_P(Widths, OnlyTheBitsOfANarrowResultAreCounted) {
  expect_bits_of_narrow_results_counted<std::uint8_t>(device);
  expect_bits_of_narrow_results_counted<std::uint16_t>(device);
}

TEST_P(Widths, OnlyTheBitsOfAByteAreCounted) {
  using Byte = std::int8_t;
  expect_mapping<Byte, Byte>(
      device, random_bits<Byte>(9), [](const auto& x, auto& y) { y = cast<Byte>(popcount(x) + (popcount(x) & 7)); },
      [](Byte x) {
        const int count = std::popcount(static_cast<std::uint8_t>(x));
        return static_cast<Byte>(count + (count & 7));
      });
}

TEST_P(Widths, TwoBytesSwap) {
  const auto swap = [](const auto& x, auto& y) { y = cast<U16>(((x & 255) << 8) | ((x >> 8) & 255)); };
  const auto wanted = [](auto x) { return std::byteswap(static_cast<U16>(x)); };
  expect_mapping<U16, U16>(device, random_bits<U16>(9), swap, wanted);
  expect_mapping<U32, U16>(device, random_bits<U32>(9), swap, wanted);
  expect_mapping<U16, U32>(device, random_bits<U16>(9), swap, wanted);
}

TEST_P(Widths, FourShortsPackIntoALong) {
  const auto pack = [](const auto& x) {
    return ((x >> 16) & 0xffff) | ((x >> 48) << 16) | ((x >> 48) << 32) | (((x >> 32) & 0xffff) << 48);
  };
  expect_mapping<U64, U64>(device, random_bits<U64>(9), [&](const auto& x, auto& y) { y = pack(x); }, pack);

  using Four = std::array<U16, 4>;
  expect_mapping<Four, Four>(
      device, random_bits<Four>(9), [](const auto& x, auto& y) { y = make<Four>(x[1], x[3], x[3], x[2]); },
      [](Four x) { return Four{x[1], x[3], x[3], x[2]}; });
}

TEST_P(Widths, TheLowerHalfOfAFloatsValueDoesNotSaturate) {
  const std::vector floats{7.F, 0x1p32F + 512, 0x1p40F, 0x1p45F + 0x1p31F};
  expect_mapping<float, U32>(
      device, floats, [](const auto& x, auto& y) { y = cast<U32>(cast<U64>(x)); },
      [](float x) { return static_cast<U32>(static_cast<U64>(x)); });
  expect_mapping<float, int>(
      device, floats, [](const auto& x, auto& y) { y = cast<int>(cast<std::int64_t>(-x)); },
      [](float x) { return static_cast<int>(static_cast<std::int64_t>(-x)); });
}

TEST_P(Widths, TheLowestBitOfALongPicksAStruct) {
  using Pair = std::array<std::array<U32, 6>, 2>;
  const std::vector<U64> numbers = random_bits<U64>(9);
  const auto pairs = Buffer<Pair>::zeros(device, numbers.size());
  Kernel([](Item<const U64> x, Item<Pair> pair) { pair[(x * x + 5) % 2][0] = 1; })(Buffer(device, numbers), pairs);
  std::vector<Pair> wanted(numbers.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i][(numbers[i] + 1) % 2][0] = 1;
  EXPECT_EQ(pairs.to_vector(), wanted);
}

template <class T>
void expect_long_division(const Device& device) {
  using Two = std::array<T, 2>;
  using Results = std::array<T, 6>;
  // Numbers of every length, with those next to powers of two, and dividends next to multiples.
  const std::vector<U64> bits = random_bits<U64>(3 << 14);
  std::vector<Two> inputs;
  for (std::size_t i = 0; i < bits.size(); i += 3) {
    const U64 choice = bits[i];
    const U64 length = choice % 64;
    const U64 nudge = (choice >> 8) % 3 - 1;
    const U64 divisor = std::max<U64>((choice & 64) != 0 ? bits[i + 1] >> length : (~U64{0} >> length) + nudge, 1);
    const U64 any = (choice & 128) != 0 ? bits[i + 2] >> ((choice >> 16) % 64) : ~U64{0};
    const U64 dividend = (choice >> 32) % 2 == 0 ? any : (any / divisor * divisor) + nudge;
    const bool negates = (choice >> 40) % 4 == 0;
    if (dividend != U64{1} << 63)
      inputs.push_back({static_cast<T>(dividend), static_cast<T>(negates ? 0 - divisor : divisor)});
  }
  constexpr auto large = static_cast<T>(0xf234'5678'9abc'def1);
  expect_mapping<Two, Results>(
      device, inputs,
      [&](const auto& x, auto& y) {
        y = make<Results>(x[0] / x[1], x[0] % x[1], x[0] / 7, x[0] % 5, x[1] % 5, x[0] / large);
      },
      [&](Two x) { return Results{x[0] / x[1], x[0] % x[1], x[0] / 7, x[0] % 5, x[1] % 5, x[0] / large}; });
}

TEST_P(Widths, LongsDivideExactly) {
  expect_long_division<U64>(device);
  expect_long_division<std::int64_t>(device);
}

}  // namespace
}  // namespace weft::test
