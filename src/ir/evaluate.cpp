#include "ir/evaluate.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "weft/half.hpp"

namespace weft::ir {
namespace {

using Bits = std::uint64_t;

bool integer_less(Type type, Bits a, Bits b) {
  return type.is_signed() ? sign_extend(type, a) < sign_extend(type, b) : a < b;
}

Bits integer_quotient(Type type, Bits a, Bits b) {
  if (b == 0) return a;
  if (!type.is_signed()) return a / b;
  return sign_extend(type, b) == -1 ? 0 - a : static_cast<Bits>(sign_extend(type, a) / sign_extend(type, b));
}

std::optional<Bits> evaluate_integer(Op op, Type type, Bits a, Bits b) {
  const unsigned width = type.bits();
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::div: return integer_quotient(type, a, b);
    case Op::rem: return b == 0 ? 0 : a - (integer_quotient(type, a, b) * b);
    case Op::negate: return 0 - a;
    case Op::abs: return integer_less(type, a, 0) ? 0 - a : a;
    case Op::min: return integer_less(type, a, b) ? a : b;
    case Op::max: return integer_less(type, a, b) ? b : a;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::bit_not: return ~a;
    case Op::shift_left: return a << b % width;
    case Op::shift_right:
      return type.is_signed() ? static_cast<Bits>(sign_extend(type, a) >> b % width) : a >> b % width;
    case Op::popcount: return std::popcount(a);
    case Op::leading_zeros: return width - static_cast<unsigned>(std::bit_width(a));
    case Op::trailing_zeros: return a == 0 ? width : static_cast<unsigned>(std::countr_zero(a));
    case Op::equal: return a == b;
    case Op::less: return integer_less(type, a, b);
    case Op::less_equal: return !integer_less(type, b, a);
    default: return std::nullopt;
  }
}

// A double has more than twice the digits of the narrower floats, so rounding its result again is exact.
std::optional<Bits> evaluate_float(Op op, Type type, double a, double b) {
  switch (op) {
    case Op::add: return from_double(type, a + b);
    case Op::sub: return from_double(type, a - b);
    case Op::mul: return from_double(type, a * b);
    case Op::div: return from_double(type, a / b);
    case Op::negate: return from_double(type, -a);
    case Op::abs: return from_double(type, std::abs(a));
    case Op::floor: return from_double(type, std::floor(a));
    case Op::ceil: return from_double(type, std::ceil(a));
    case Op::trunc: return from_double(type, std::trunc(a));
    case Op::round: return from_double(type, std::nearbyint(a));
    case Op::sqrt: return from_double(type, std::sqrt(a));
    case Op::equal: return a == b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::is_nan: return std::isnan(a);
    default: return std::nullopt;
  }
}

std::optional<Bits> evaluate_convert(Type from, Type to, Bits bits) {
  if (from.is_float()) return from_double(to, to_double(from, bits));
  if (to == Type::boolean) return bits != 0;
  if (!to.is_float()) return from.is_signed() ? static_cast<Bits>(sign_extend(from, bits)) : bits;
  const double value = to_double(from, bits);
  // Past 2^53 the way through a double would round twice.
  if (to != Type::f64 && std::abs(value) >= 0x1p53) return std::nullopt;
  return from_double(to, value);
}

}  // namespace

Bits wrap(Type type, Bits bits) {
  if (type == Type::boolean) return bits & 1;
  return type.size() == 8 ? bits : bits & ((Bits{1} << type.bits()) - 1);
}

std::int64_t sign_extend(Type type, Bits bits) {
  const unsigned spare = 64 - type.bits();
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

Bits lowest_integer(Type type) { return type.is_signed() ? Bits{1} << (type.bits() - 1) : 0; }

Bits highest_integer(Type type) { return wrap(type, lowest_integer(type) - 1); }

double to_double(Type type, Bits bits) {
  switch (type.kind()) {
    case Type::f16: return std::bit_cast<f16>(static_cast<std::uint16_t>(bits));
    case Type::bf16: return std::bit_cast<bf16>(static_cast<std::uint16_t>(bits));
    case Type::f32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case Type::f64: return std::bit_cast<double>(bits);
    default: return type.is_signed() ? static_cast<double>(sign_extend(type, bits)) : static_cast<double>(bits);
  }
}

Bits from_double(Type type, double value) {
  switch (type.kind()) {
    case Type::boolean: return value != 0 ? 1 : 0;
    case Type::f16: return f16(value).bits;
    case Type::bf16: return bf16(value).bits;
    case Type::f32: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case Type::f64: return std::bit_cast<Bits>(value);
    default: break;
  }
  if (std::isnan(value)) return 0;
  if (value <= to_double(type, lowest_integer(type))) return lowest_integer(type);
  if (value >= to_double(type, highest_integer(type))) return highest_integer(type);
  return wrap(type, type.is_signed() ? static_cast<Bits>(static_cast<std::int64_t>(value)) : static_cast<Bits>(value));
}

std::optional<Bits> evaluate(Op op, Type type, Type result, std::span<const Bits> operands) {
  const Bits a = operands.front();
  const Bits b = operands.back();
  if (op == Op::select) return a != 0 ? operands[1] : b;
  if (op == Op::bitcast) return a;
  if (op == Op::convert) return evaluate_convert(type, result, a);
  if (type.is_float()) return evaluate_float(op, type, to_double(type, a), to_double(type, b));
  return evaluate_integer(op, type, a, b);
}

Bits identity(Op op, Type type) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  switch (op) {
    case Op::mul: return from_double(type, 1);
    case Op::min: return type.is_float() ? from_double(type, infinity) : highest_integer(type);
    case Op::max: return type.is_float() ? from_double(type, -infinity) : lowest_integer(type);
    case Op::bit_and: return wrap(type, ~Bits{0});
    default: return 0;
  }
}

}  // namespace weft::ir
