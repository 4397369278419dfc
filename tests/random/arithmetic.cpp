#include "random/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace weft::test::random {
namespace {

static_assert(std::numeric_limits<Exact>::digits >= 64);
constexpr Exact infinity = std::numeric_limits<Exact>::infinity();

// Twice the width of any operand, so that nothing overflows before it is wrapped.
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

Wide widen(Type type, Bits bits) {
  const bool is_negative = type.is_signed() && (bits >> (type.bits() - 1)) != 0;
  return is_negative ? Wide{bits} - (Wide{1} << type.bits()) : Wide{bits};
}

struct HalfFormat {
  explicit HalfFormat(Type type) : fraction_bits(type == Type::f16 ? 10 : 7), bias(type == Type::f16 ? 15 : 127) {}
  int fraction_bits, bias;
  Bits infinity_bits() const { return static_cast<Bits>((2 * bias) + 1) << fraction_bits; }
};

Exact decode_half(HalfFormat format, Bits bits) {
  const Bits magnitude = bits & 0x7fff;
  if (magnitude > format.infinity_bits()) return std::numeric_limits<Exact>::quiet_NaN();
  const Bits exponent = std::max<Bits>(magnitude >> format.fraction_bits, 1);
  const auto units = static_cast<Exact>(magnitude - ((exponent - 1) << format.fraction_bits));
  const Exact finite = std::ldexp(units, static_cast<int>(exponent) - format.bias - format.fraction_bits);
  return (magnitude == format.infinity_bits() ? infinity : finite) * (bits == magnitude ? 1 : -1);
}

Bits encode_half(HalfFormat format, Exact number) {
  if (std::isnan(number)) return 0x7fff;
  const int exponent = std::clamp(std::ilogb(number), 1 - format.bias, format.bias);
  const Exact units = std::nearbyint(std::ldexp(std::abs(number), format.fraction_bits - exponent));
  const Exact magnitude = std::ldexp(Exact(exponent + format.bias - 1), format.fraction_bits) + units;
  return static_cast<Bits>(std::min(magnitude, Exact(format.infinity_bits()))) | (std::signbit(number) ? 0x8000 : 0);
}

/// Counts equal bits from one end.
Bits zeros_from(Type type, Bits bits, bool top) {
  Bits count = 0;
  while (count < type.bits() && ((bits >> (top ? type.bits() - 1 - count : count)) & 1) == 0) ++count;
  return count;
}

Bits reversed(Type type, Bits bits) {
  Bits result = 0;
  for (unsigned i = 0; i < type.bits(); ++i) result = (result << 1) | ((bits >> i) & 1);
  return result;
}

Wide compute_integer(Op op, Type type, Bits a_bits, Bits b_bits) {
  const Wide a = widen(type, a_bits);
  const Wide b = widen(type, b_bits);
  const auto product = static_cast<UnsignedWide>(a) * static_cast<UnsignedWide>(b);
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return static_cast<Wide>(product);
    case Op::mul_high: return static_cast<Wide>(product >> type.bits());
    case Op::div: return b == 0 ? a : a / b;
    case Op::rem: return b == 0 ? 0 : a % b;
    case Op::negate: return -a;
    case Op::abs: return a < 0 ? -a : a;
    case Op::min: return std::min(a, b);
    case Op::max: return std::max(a, b);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::bit_not: return ~a;
    case Op::shift_left: return a_bits << (b_bits % type.bits());
    case Op::shift_right: return a >> (b_bits % type.bits());
    case Op::popcount: return std::popcount(a_bits);
    case Op::reverse_bits: return reversed(type, a_bits);
    case Op::leading_zeros: return zeros_from(type, a_bits, true);
    case Op::trailing_zeros: return zeros_from(type, a_bits, false);
    default: throw std::logic_error("not an operation on integers");
  }
}

// A double has more than twice the digits of the narrower floats, so rounding its result again does no harm.
double compute_float(Op op, double a, double middle, double b) {
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::div: return a / b;
    case Op::rem: return std::fmod(a, b);
    case Op::fma: return std::fma(a, middle, b);
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::min: return std::fmin(a, b);
    case Op::max: return std::fmax(a, b);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::trunc: return std::trunc(a);
    case Op::round: return std::nearbyint(a);
    default: throw std::logic_error("not a deterministic operation on floats");
  }
}

}  // namespace

Bits all_ones(Type type) { return type == Type::boolean ? 1 : ~Bits{0} >> (64 - type.bits()); }

Exact decode(Type type, Bits bits) {
  if (type == Type::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == Type::f64) return std::bit_cast<double>(bits);
  if (type.is_float()) return decode_half(HalfFormat(type), bits);
  return type.is_signed() ? static_cast<Exact>(static_cast<std::int64_t>(widen(type, bits))) : static_cast<Exact>(bits);
}

Bits encode(Type type, Exact number) {
  if (type == Type::boolean) return number != 0 ? 1 : 0;
  if (type == Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(number));
  if (type == Type::f64) return std::bit_cast<Bits>(static_cast<double>(number));
  if (type.is_float()) return encode_half(HalfFormat(type), number);
  if (std::isnan(number)) return 0;
  const auto highest = static_cast<Exact>(all_ones(type) >> (type.is_signed() ? 1 : 0));
  return static_cast<Bits>(static_cast<Wide>(std::clamp(number, type.is_signed() ? -highest - 1 : 0, highest))) &
         all_ones(type);
}

Bits compute(Op op, Type type, Type result, std::span<const Bits> operands) {
  const Bits a = operands.front();
  const Bits b = operands.back();
  const auto real = [&](Bits bits) { return static_cast<double>(decode(type, bits)); };
  switch (op) {
    case Op::select: return a != 0 ? operands[1] : b;
    case Op::bitcast: return a;
    case Op::equal: return decode(type, a) == decode(type, b) ? 1 : 0;
    case Op::less: return decode(type, a) < decode(type, b) ? 1 : 0;
    case Op::less_equal: return decode(type, a) <= decode(type, b) ? 1 : 0;
    case Op::is_nan: return std::isnan(decode(type, a)) ? 1 : 0;
    case Op::convert:
      if (type.is_integer() && result.is_integer()) return static_cast<Bits>(widen(type, a)) & all_ones(result);
      return encode(result, decode(type, a));
    default:
      if (type.is_float())
        return encode(type, compute_float(op, real(a), real(operands[operands.size() / 2]), real(b)));
      return static_cast<Bits>(compute_integer(op, type, a, b)) & all_ones(type);
  }
}

Bits combine(Op op, Type type, Bits a, Bits b) { return compute(op, type, type, std::array{a, b}); }

Bits identity_of(Op op, Type type) {
  if (op == Op::min || op == Op::max) return encode(type, op == Op::min ? infinity : -infinity);
  return op == Op::bit_and ? all_ones(type) : encode(type, op == Op::mul ? 1 : 0);
}

bool same_scalar(Type type, Bits a, Bits b) {
  if (a == b || !type.is_float()) return a == b;
  return decode(type, a) == decode(type, b) || (std::isnan(decode(type, a)) && std::isnan(decode(type, b)));
}

std::string scalar_text(Type type, Bits bits) {
  if (type.is_float()) return fmt::format("{} ({:#x})", static_cast<double>(decode(type, bits)), bits);
  return fmt::format("{}", widen(type, bits));
}

}  // namespace weft::test::random
