#include "ir/math/floats.hpp"

#include <cmath>
#include <numbers>
#include <vector>

namespace weft::ir::math {
namespace {

using Polynomial = std::vector<double>;  // The constant comes first.

/// Chebyshev's polynomials for an interval, each scaled so that its highest coefficient is 1.
std::vector<Polynomial> monic_chebyshev(std::size_t count, double middle, double radius) {
  std::vector<Polynomial> all = {{1}, {-middle, 1}};
  for (std::size_t n = 2; n < count; ++n) {
    Polynomial next(n + 1);
    for (std::size_t k = 0; k < n; ++k) {
      next[k + 1] += all[n - 1][k];
      next[k] -= middle * all[n - 1][k];
      if (k < n - 1) next[k] -= radius * radius / (n == 2 ? 2 : 4) * all[n - 2][k];
    }
    all.push_back(std::move(next));
  }
  return all;
}

// Lanczos's economisation: of all ways to cancel the highest term, a multiple of the Chebyshev polynomial of its degree
// changes the sum least. The result is close to the minimax polynomial.
Polynomial economize(const Series& series, double tolerance) {
  constexpr int terms = 64;  // The slowest series here gains a bit a term.
  Polynomial polynomial;
  for (int k = 0; k < terms; ++k) polynomial.push_back(series.coefficient(k));

  const double radius = (series.high - series.low) / 2;
  const std::vector<Polynomial> chebyshev = monic_chebyshev(terms, series.low + radius, radius);
  for (std::size_t degree = terms - 1; degree > 0; --degree) {
    const double highest = polynomial.back();
    tolerance -= std::abs(highest) * 2 * std::pow(radius / 2, degree);
    if (tolerance < 0) break;
    polynomial.pop_back();
    for (std::size_t k = 0; k < degree; ++k) polynomial[k] -= highest * chebyshev[degree][k];
  }
  return polynomial;
}

}  // namespace

Format::Format(Expr x)
    : width(static_cast<int>(x.type().bits())),
      fraction_bits(width == 32 ? 23 : 52),
      digits(fraction_bits + 1),
      bias(width == 32 ? 127 : 1023),
      fraction_mask((std::uint64_t{1} << fraction_bits) - 1),
      sign_mask(std::uint64_t{1} << (width - 1)) {}

Expr magnitude_bits(Expr x) { return bits_of(x) & ~Format(x).sign_mask; }

Expr is_infinite(Expr x) { return equal(magnitude_bits(x), bits_of(like(x, infinity))); }

Expr is_negative(Expr x) { return bits_of(x) >= Format(x).sign_mask; }

Expr times_sign(Expr x, Expr sign) { return bitcast(bits_of(x) ^ (bits_of(sign) & Format(x).sign_mask), x.type()); }

Expr power_of_two(Expr n) {
  // The sum holds the biased exponent in its lowest bits, which spares a conversion.
  const Format format(n);
  return bitcast(bits_of(n + (std::ldexp(1, format.fraction_bits) + format.bias)) << format.fraction_bits, n.type());
}

Expr scale(Expr x, Expr n) {
  const Expr half = apply(Op::floor, n * 0.5);
  return x * power_of_two(half) * power_of_two(n - half);
}

Binade binade_of(Expr x) {
  const Format format(x);
  const Expr is_denormal = x < std::ldexp(1, 1 - format.bias);
  const Expr normal = select(is_denormal, x * std::ldexp(1, format.digits), x);
  // After this shift, the exponent field steps at sqrt(2) rather than at 2.
  const Expr lowest = bits_of(like(x, std::numbers::sqrt2 / 2));
  const Expr shifted = bits_of(normal) + (bits_of(like(x, 1)) - lowest);
  const Expr field = convert(convert(shifted >> format.fraction_bits, Type::i32), x.type());
  return {.exponent = field - select(is_denormal, like(x, format.bias + format.digits), format.bias),
          .offset = bitcast((shifted & format.fraction_mask) + lowest, x.type()) - 1,
          .is_zero = equal(magnitude_bits(normal), 0)};
}

double Digits::take(int places) {
  const double piece = std::ldexp(std::round(std::ldexp(rest(), places)), -places);
  high_ -= piece;
  return piece;
}

Sum times_ln2(Expr n) {
  const Format format(n);
  const int exponent_bits = format.width - format.digits;
  Digits ln2 = Digits::ln2();
  const double high = ln2.take(format.digits - exponent_bits);
  return {n * high, n * ln2.rest()};
}

Expr evaluate(const Series& series, Expr x) {
  const Polynomial polynomial = economize(series, std::ldexp(1, -Format(x).digits - 2) / series.weight);
  Expr sum = like(x, polynomial.back());
  for (std::size_t k = polynomial.size() - 1; k-- > 0;) sum = (sum * x) + polynomial[k];
  return sum;
}

double inverse_factorial(int n) {
  double factorial = 1;
  for (int k = 2; k <= n; ++k) factorial *= k;
  return 1 / factorial;
}

}  // namespace weft::ir::math
