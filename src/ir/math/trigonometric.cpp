// sin, cos and tan, accurate for an angle of any size.
#include <array>
#include <cmath>
#include <numbers>

#include "ir/math/floats.hpp"
#include "ir/math/functions.hpp"

namespace weft::ir::math {
namespace {

/// The binary digits of 2 / pi, after one word of the zeros that stand before the point.
constexpr std::array<std::uint64_t, 21> two_over_pi = {0,
                                                       0xa2f9836e4e441529,
                                                       0xfc2757d1f534ddc0,
                                                       0xdb6295993c439041,
                                                       0xfe5163abdebbc561,
                                                       0xb7246e3a424dd2e0,
                                                       0x06492eea09d1921c,
                                                       0xfe1deb1cb129a73e,
                                                       0xe88235f52ebb4484,
                                                       0xe99c7026b45f7e41,
                                                       0x3991d639835339f4,
                                                       0x9c845f8bbdf9283b,
                                                       0x1ff897ffde05980f,
                                                       0xef2f118b5a0a6d1f,
                                                       0x6d367ecf27cb09b7,
                                                       0x4f463f669e5fea2d,
                                                       0x7527bac7ebe5f17b,
                                                       0x3d0739f78a5292ea,
                                                       0x6bfb5fb11f8d5d08,
                                                       0x56033046fc7b6bab,
                                                       0};

/// Three words of 2 / pi, starting `position` bits into the table. They have the type of `position`.
std::array<Expr, 3> digits_at(Expr position, const Format& format) {
  const auto width = static_cast<std::size_t>(format.width);
  const auto table = [&](std::size_t word) {
    return like(position, two_over_pi.at(word * width / 64) >> (64 - width - (word * width % 64)));
  };
  const auto last = static_cast<std::size_t>(format.bias + 64 - format.digits) / width;
  std::array<Expr, 4> words;
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] = table(i);
    for (std::size_t first = 1; first <= last; ++first) {
      words[i] = select(position >= first * width, table(first + i), words[i]);
    }
  }
  const Expr shift = position % width;
  const auto joined = [&](std::size_t i) { return (words[i] << shift) | (words[i + 1] >> 1 >> (width - 1 - shift)); };
  return {joined(0), joined(1), joined(2)};
}

// Payne and Hanek's method: in fixed point, multiply by only those digits of 2 / pi that reach the last two bits of the
// whole part and the first bits of the fraction.
Angle reduce_large(Expr a) {
  const Format format(a);
  const Expr bits = bits_of(a);
  const Expr significand = (bits & format.fraction_mask) | (format.fraction_mask + 1);
  const Expr position = (bits >> format.fraction_bits) + (64 - 2 - format.bias - format.fraction_bits);
  const auto [first, second, third] = digits_at(position, format);

  const Expr carried = apply(Op::mul_high, significand, third);
  const Expr low = (significand * second) + carried;
  const Expr high =
      (significand * first) + apply(Op::mul_high, significand, second) + convert(low < carried, bits.type());

  // A fraction of a half or more counts back from the next quarter turn.
  const Expr rounds_up = (high >> (format.width - 3)) & 1;
  const Expr fraction_high = ((high << 2) | (low >> (format.width - 2))) ^ -rounds_up;
  const Expr fraction_low = (low << 2) ^ -rounds_up;
  // Converted in parts that are exact, the fraction is rounded only once.
  const std::uint64_t spare = (std::uint64_t{1} << (format.width - format.digits)) - 1;
  const double unit = std::ldexp(1, -format.width);
  const Expr small = (convert(fraction_low, a.type()) * unit) + convert(fraction_high & spare, a.type());
  const Expr rest = (convert(fraction_high & ~spare, a.type()) + small) * (unit * std::numbers::pi / 2);
  return {a, (high >> (format.width - 2)) + rounds_up,
          select(is_infinite(a), not_a_number, select(equal(rounds_up, 0), rest, -rest))};
}

// Cody and Waite's method: subtract pi / 2 in pieces so short that their products with the count are exact.
Angle reduce_small(Expr a) {
  const Format format(a);
  const Expr count = apply(Op::round, a * (2 / std::numbers::pi));
  Digits half_pi = Digits::half_pi();
  Expr rest = a;
  for (int piece = 1; piece <= 3; ++piece) rest = rest - (count * half_pi.take((piece * (format.digits / 2)) - 1));
  return {a, bits_of(count + std::ldexp(1, format.fraction_bits)), rest - (count * half_pi.rest())};
}

constexpr double largest_square = 0.62;  // Of a rest.

Expr small_sin(Expr r) {
  const Expr z = r * r;
  const auto coefficient = [](int k) { return -alternating(k) * inverse_factorial((2 * k) + 3); };
  return (r * z * evaluate({coefficient, 0, largest_square, 0.6}, z)) + r;
}

Expr small_cos(Expr r) {
  const Expr z = r * r;
  const auto coefficient = [](int k) { return alternating(k) * inverse_factorial((2 * k) + 4); };
  return (z * ((z * evaluate({coefficient, 0, largest_square, 0.5}, z)) - 0.5)) + 1;
}

Expr is_even(Expr quarters) { return equal(quarters & 1, 0); }

Expr sin_of(Expr quarters, Expr rest) {
  const Expr value = select(is_even(quarters), small_sin(rest), small_cos(rest));
  return times_sign(value, quarters << (Format(rest).width - 2));
}

}  // namespace

Angle reduce_angle(Expr x) {
  Builder& b = *x.builder;
  const Expr a = abs(x);
  const Angle small = reduce_small(a);
  const Expr quarters = b.variable_holding(small.quarters);
  const Expr rest = b.variable_holding(small.rest);
  b.if_(a > std::ldexp(1.5, Format(x).digits / 2), [&] {
    const Angle large = reduce_large(a);
    b.store(quarters, large.quarters);
    b.store(rest, large.rest);
  });
  return {x, b.load(quarters), b.load(rest)};
}

Expr sin(const Angle& angle) { return times_sign(sin_of(angle.quarters, angle.rest), angle.original); }

Expr cos(const Angle& angle) { return sin_of(angle.quarters + 1, angle.rest); }

Expr tan(const Angle& angle) {
  const Expr even = is_even(angle.quarters);
  const Expr s = small_sin(angle.rest);
  const Expr c = small_cos(angle.rest);
  return times_sign(select(even, s, -c) / select(even, c, s), angle.original);
}

}  // namespace weft::ir::math
