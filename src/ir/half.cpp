#include "weft/half.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft::detail {
namespace {

struct Format {
  explicit Format(int exponent_bits)
      : fraction_bits(15 - exponent_bits),
        lowest_exponent(2 - (1 << (exponent_bits - 1))),
        infinity(((1 << exponent_bits) - 1) << fraction_bits) {}

  int fraction_bits;
  int lowest_exponent;
  int infinity;
};

}  // namespace

std::uint16_t round_to_half(double value, int exponent_bits) {
  const Format format(exponent_bits);
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return static_cast<std::uint16_t>(sign | format.infinity | 1 << (format.fraction_bits - 1));
  if (std::isinf(value)) return static_cast<std::uint16_t>(sign | format.infinity);

  // The leading one of a normal number lands in the exponent field, and so does a carry out of the rounding.
  const int exponent = std::max(std::ilogb(value), format.lowest_exponent);
  const auto units = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), format.fraction_bits - exponent)));
  const int magnitude = ((exponent - format.lowest_exponent) << format.fraction_bits) + units;
  return static_cast<std::uint16_t>(sign | std::min(magnitude, format.infinity));
}

float widen_half(std::uint16_t bits, int exponent_bits) {
  const Format format(exponent_bits);
  const int magnitude = bits & 0x7fff;
  const int steps = std::max((magnitude >> format.fraction_bits) - 1, 0);
  float value = std::ldexp(static_cast<float>(magnitude - (steps << format.fraction_bits)),
                           steps + format.lowest_exponent - format.fraction_bits);
  if (magnitude == format.infinity) value = std::numeric_limits<float>::infinity();
  if (magnitude > format.infinity) value = std::numeric_limits<float>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -value : value;
}

}  // namespace weft::detail
