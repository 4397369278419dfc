// What the float functions are made of: the fields of a float, constants to many digits, and polynomials.
#pragma once

#include <limits>

#include "ir/formula.hpp"
#include "weft/function_ref.hpp"

namespace weft::ir::math {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The layout of the type of a value.
struct Format {
  explicit Format(Expr x);

  int width;
  int fraction_bits;
  int digits;  ///< With the leading bit.
  int bias;
  std::uint64_t fraction_mask;
  std::uint64_t sign_mask;
};

inline Expr abs(Expr x) { return apply(Op::abs, x); }
inline Expr sqrt(Expr x) { return apply(Op::sqrt, x); }
inline Expr is_nan(Expr x) { return apply(Op::is_nan, x); }
/// The bits of |x|, which order as the magnitudes do, with NaNs last.
Expr magnitude_bits(Expr x);
Expr is_infinite(Expr x);
/// Whether the sign bit is set.
Expr is_negative(Expr x);
/// x, negated if the sign bit of `sign` is set.
Expr times_sign(Expr x, Expr sign);
inline Expr copy_sign(Expr x, Expr sign) { return times_sign(abs(x), sign); }

/// 2 to the power of n, a float that is whole and gives a normal result.
Expr power_of_two(Expr n);
/// x times 2 to the power of n, a float that is whole and at most twice the bias.
Expr scale(Expr x, Expr n);

/// A positive x as 2^exponent * (1 + offset), where 1 + offset is within a factor of sqrt(2) of 1.
struct Binade {
  Expr exponent;  ///< A float.
  Expr offset;
  Expr is_zero;  ///< Or a denormal that the device flushes.
};
Binade binade_of(Expr x);

/// A constant to about 160 bits, handed out in pieces that are short enough to multiply exactly.
class Digits {
 public:
  static Digits half_pi() { return {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}; }
  static Digits ln2() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1.7b57a079a1934p-111}; }
  static Digits two_thirds() { return {0x1.5555555555555p-1, 0x1.5555555555555p-55, 0x1.5555555555555p-109}; }

  /// Removes the multiple of 2^-places that is nearest to what is left, and gives it.
  double take(int places);
  double rest() const { return (high_ + middle_) + low_; }

 private:
  Digits(double high, double middle, double low) : high_(high), middle_(middle), low_(low) {}

  double high_, middle_, low_;
};

/// n * ln 2 for a whole n that could be an exponent: an exact product, and a small one.
struct Sum {
  Expr high, low;
};
Sum times_ln2(Expr n);

/// A power series that is needed only between `low` and `high`.
struct Series {
  FunctionRef<double(int)> coefficient;
  double low, high;
  double weight;  ///< The most that an error of 1 in its sum adds to the relative error of the function.
};
/// The sum at x, by the shortest polynomial that keeps the function within a quarter of an ulp.
Expr evaluate(const Series& series, Expr x);

double inverse_factorial(int n);
/// (-1)^n
inline double alternating(int n) { return n % 2 == 0 ? 1 : -1; }

}  // namespace weft::ir::math
