// `cast` between every pair of scalars, against the host's arithmetic in long double, which holds them all exactly.
#include <cmath>
#include <limits>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Casts);

constexpr std::array<Type, 12> scalars{Type::u8,  Type::i8,  Type::u16, Type::i16,  Type::u32, Type::i32,
                                       Type::u64, Type::i64, Type::f16, Type::bf16, Type::f32, Type::f64};

struct FloatFormat {
  int digits;
  int exponent_bits;
};

FloatFormat format_of(Type type) {
  if (type == Type::f16) return {11, 5};
  if (type == Type::f64) return {53, 11};
  return {type == Type::bf16 ? 8 : 24, 8};
}

long double decode(Type type, std::uint64_t bits) {
  const bool negative = (type.is_signed() || type.is_float()) && (bits >> (type.bits() - 1)) != 0;
  if (type.is_integer())
    return static_cast<long double>(bits) - (negative ? std::ldexp(1.L, static_cast<int>(type.bits())) : 0);
  const auto [digits, exponent_bits] = format_of(type);
  const auto fraction = static_cast<long double>(bits & ((1ULL << (digits - 1)) - 1));
  const auto exponent = static_cast<int>(bits >> (digits - 1) & ((1U << exponent_bits) - 1));
  const int bias = (1 << (exponent_bits - 1)) - 1;
  long double value =
      std::ldexp(std::ldexp(fraction, 1 - digits) + (exponent != 0 ? 1 : 0), std::max(exponent, 1) - bias);
  if (exponent == (2 * bias) + 1) value = fraction == 0 ? HUGE_VALL : std::nanl("");
  return negative ? -value : value;
}

long double converted(Type from, Type to, long double value) {
  if (to.is_float()) {
    const auto [digits, exponent_bits] = format_of(to);
    const int bias = (1 << (exponent_bits - 1)) - 1;
    if (!std::isfinite(value) || value == 0) return value;
    const int unit = std::max(std::ilogb(value), 1 - bias) - (digits - 1);
    const long double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
    return std::abs(rounded) >= std::ldexp(1.L, bias + 1) ? rounded * HUGE_VALL : rounded;
  }
  const long double range = std::ldexp(1.L, static_cast<int>(to.bits()));
  const long double lowest = to.is_signed() ? -range / 2 : 0;
  if (from.is_float()) return std::isnan(value) ? 0 : std::clamp(std::trunc(value), lowest, lowest + range - 1);
  long double wrapped = std::fmod(value, range);
  if (wrapped < lowest) wrapped += range;
  return wrapped >= lowest + range ? wrapped - range : wrapped;
}

std::vector<long double> read_all(const AnySlice& slice) {
  std::vector<std::byte> bytes(slice.size_bytes());
  slice.read_bytes(bytes);
  std::vector<long double> values;
  for (std::size_t at = 0; at < bytes.size(); at += slice.type().size()) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], slice.type().size());
    values.push_back(decode(slice.type(), bits));
  }
  return values;
}

/// Devices may flush these.
bool is_denormal(Type type, long double value) {
  const long double smallest =
      type == Type::f64 ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
  return type.is_float() && std::abs(value) < smallest;
}

TEST_P(Casts, EveryPairOfScalars) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  for (const Type from : scalars) {
    // Random bits with their upper or lower part cleared reach every magnitude, and exact ties.
    std::vector<std::uint64_t> words = random_bits<std::uint64_t>(400, from.hash());
    for (std::size_t i = 0; i < 128; ++i) words[i] = i < 64 ? words[i] >> i : words[i] << (i - 64);
    const AnySlice input = Buffer(device, words).untyped().bitcast(from);
    const std::vector<long double> values = read_all(input);
    for (const Type to : scalars) {
      if (from != to && (from == Type::f64 || to == Type::f64) && !device.info().features.float64) {
        EXPECT_TRUE(throws<Unsupported>([&] { cast(input, to); }, {"float64"}));
        continue;
      }
      const std::vector<long double> found = read_all(cast(input, to));
      for (std::size_t i = 0; i < values.size(); ++i) {
        const long double wanted = converted(from, to, values[i]);
        const bool flushed = found[i] == 0 && (is_denormal(from, values[i]) || is_denormal(to, wanted) ||
                                               (to == Type::bf16 && is_denormal(to, values[i])));
        ASSERT_TRUE(found[i] == wanted || (std::isnan(found[i]) && std::isnan(wanted)) || flushed)
            << from.name() << " " << values[i] << " became " << to.name() << " " << found[i] << ", not " << wanted;
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
