// The two 16-bit float formats, as storage types on the host.
#pragma once

#include <cstdint>

namespace weft {
namespace detail {
std::uint16_t round_to_half(double value, int exponent_bits);
float widen_half(std::uint16_t bits, int exponent_bits);
}  // namespace detail

/// Converts from a number by rounding to nearest, ties to even, and to `float` exactly.
template <int ExponentBits>
struct Half {
  std::uint16_t bits;

  Half() = default;
  explicit Half(double value) : bits(detail::round_to_half(value, ExponentBits)) {}
  operator float() const { return detail::widen_half(bits, ExponentBits); }
};

using f16 = Half<5>;   ///< IEEE 754 binary16.
using bf16 = Half<8>;  ///< The upper half of a `float`.

}  // namespace weft
