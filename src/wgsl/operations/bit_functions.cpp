// The built-in functions on the bits of integers and floats, packing included.
#include <cmath>

#include "wgsl/operations/operation.hpp"

namespace weft::wgsl {
namespace {

/// The offset and the count of a field, both clamped, as integers like `x`.
std::pair<Expr, Expr> field_of(Expr x, Expr offset, Expr count) {
  const unsigned width = x.type().bits();
  const Expr start = min(offset, width);
  return {convert(start, x.type()), convert(min(count, width - start), x.type())};
}

Expr extract_bits(const Components& x) {
  const auto [start, count] = field_of(x.a, x.b, x.c);
  const Expr spare = x.a.type().bits() - count;
  return select(equal(count, 0), 0, (x.a << (spare - start)) >> spare);
}

Expr insert_bits(const Components& x) {
  const auto [start, count] = field_of(x.a, x.c, x.d);
  const Expr ones = bits_of(like(x.a, -1)) >> bits_of(x.a.type().bits() - count);
  const Expr mask = select(equal(count, 0), 0, bitcast(ones, x.a.type()) << start);
  return (x.a & ~mask) | ((x.b << start) & mask);
}

Expr first_leading_bit(const Components& x) {
  const Expr magnitude = x.a.type().is_signed() ? select(x.a < 0, ~x.a, x.a) : x.a;
  return (x.a.type().bits() - 1) - apply(Op::leading_zeros, magnitude);
}

Expr first_trailing_bit(const Components& x) { return select(equal(x.a, 0), -1, apply(Op::trailing_zeros, x.a)); }

template <std::size_t offset>
const char* check_field(const Known& x) {
  const bool overruns = x.integer(offset) && x.integer(offset + 1) &&
                        *x.integer(offset) + *x.integer(offset + 1) > in_ir(x.kind()).bits();
  return overruns ? "the offset and the count add up to more than the bits of the type" : nullptr;
}

struct FloatFormat {
  unsigned fraction_bits;
  int bias;

  explicit FloatFormat(IrType type)
      : fraction_bits(type == IrType::f16 ? 10 : (type == IrType::f32 ? 23 : 52)),
        bias((1 << (type.bits() - fraction_bits - 2)) - 1) {}
};

/// An f32 holds every f16 as a normal number, and so can stand in for it.
Expr widened(Expr x) { return x.type() == IrType::f16 ? convert(x, IrType::f32) : x; }

Scalars split_exponent(const Call& call) {
  const IrType exponent_type = in_ir(call.expression.type->part(1).scalar);
  const std::size_t count = call[0].size();
  Scalars result(2 * count);
  for (std::size_t i = 0; i < count; ++i) {
    const Expr x = widened(call[0][i]);
    const FloatFormat format(x.type());
    const Expr is_tiny = apply(Op::abs, x) < std::ldexp(1.0, 1 - format.bias);
    const Expr bits = bits_of(select(is_tiny, x * 0x1p60, x));
    const Expr field = (bits >> format.fraction_bits) & ((2 * format.bias) + 1);
    const Expr fraction = bitcast(bits ^ ((field ^ (format.bias - 1)) << format.fraction_bits), x.type());
    const Expr exponent = convert(field, exponent_type) - (format.bias - 1);
    result[i] = convert(select(equal(x, 0), x, fraction), call[0][i].type());
    result[count + i] = select(equal(x, 0), 0, select(is_tiny, exponent - 60, exponent));
  }
  return result;
}

/// In two halves, since the power itself may be out of range where the result is not.
Expr load_exponent(const Components& x) {
  const Expr value = widened(x.a);
  const FloatFormat format(value.type());
  const Expr exponent = min(max(x.b, 2 - (2 * format.bias)), 2 * format.bias);
  const auto power = [&](Expr n) {
    return bitcast(convert(n + format.bias, bits_of(value).type()) << format.fraction_bits, value.type());
  };
  return convert(value * power(exponent >> 1) * power(exponent - (exponent >> 1)), x.a.type());
}

const char* check_exponent(const Known& x) {
  return x.integer(1) > FloatFormat(in_ir(x.kind())).bias + 1 ? "the exponent of ldexp is too large for the type"
                                                              : nullptr;
}

const char* check_half(const Known& x) {
  return std::abs(x.real(0).value_or(0)) > 65504 ? "the value is outside the range of f16" : nullptr;
}

/// Each component gets an equal share of a u32, the first the lowest.
Formula pack(Expr (*encode)(Expr x, unsigned bits)) {
  return [encode](const Call& call) {
    const auto bits = static_cast<unsigned>(32 / call[0].size());
    Expr word = call.b.u32(0);
    for (unsigned i = 0; i < call[0].size(); ++i) {
      word = word | ((convert(encode(call[0][i], bits), IrType::u32) & ((1U << bits) - 1)) << (i * bits));
    }
    return Scalars{word};
  };
}

Expr share_of(Expr word, unsigned index, unsigned bits, bool is_signed) {
  if (!is_signed) return (word >> (index * bits)) & ((1U << bits) - 1);
  return bitcast(word << (32 - ((index + 1) * bits)), IrType::i32) >> (32 - bits);
}

Formula unpack(bool is_signed, Expr (*decode)(Expr x, unsigned bits)) {
  return [=](const Call& call) {
    const std::uint32_t count = call.expression.type->count;
    Scalars result;
    for (unsigned i = 0; i < count; ++i)
      result.push_back(decode(share_of(call[0][0], i, 32 / count, is_signed), 32 / count));
    return result;
  };
}

template <bool is_signed>
Scalars dot_packed(const Call& call) {
  std::array<Scalars, 2> bytes;
  for (unsigned i = 0; i < 8; ++i) bytes[i / 4].push_back(share_of(call[i / 4][0], i % 4, 8, is_signed));
  return {dot(bytes[0], bytes[1])};
}

constexpr double highest_share(unsigned bits, bool is_signed) { return (1U << (bits - (is_signed ? 1 : 0))) - 1; }

template <bool is_signed>
Expr to_normalized(Expr x, unsigned bits) {
  const Expr scaled = min(max(x, is_signed ? -1 : 0), 1) * highest_share(bits, is_signed);
  return convert(apply(Op::floor, scaled + 0.5), IrType::i32);
}

template <bool is_signed>
Expr from_normalized(Expr x, unsigned bits) {
  const Expr scaled = convert(x, IrType::f32) / highest_share(bits, is_signed);
  return is_signed ? max(scaled, -1) : scaled;
}

Expr as_it_is(Expr x, unsigned /*bits*/) { return x; }
Expr to_half(Expr x, unsigned /*bits*/) { return bits_of(convert(x, IrType::f16)); }
Expr from_half(Expr x, unsigned /*bits*/) { return convert(from_word(x, IrType::f16), IrType::f32); }

}  // namespace

Operations bit_functions() {
  using enum Slot;
  constexpr Domain integers = domains::integers & domains::concrete;
  constexpr Domain of_f32 = domain_of(Type::f32);
  constexpr Domain of_i32 = domain_of(Type::i32);
  constexpr Domain of_u32 = domain_of(Type::u32);
  const Signatures one = {{{any}, any}};
  const Signatures from2 = {{{vector2}, u32}};
  const Signatures from4 = {{{vector4}, u32}};
  const Signatures to2 = {{{u32}, vector2}};
  const Signatures to4 = {{{u32}, vector4}};
  return {{"countLeadingZeros", integers, one, each(Op::leading_zeros)},
          {"countTrailingZeros", integers, one, each(Op::trailing_zeros)},
          {"countOneBits", integers, one, each(Op::popcount)},
          {"reverseBits", integers, one, each(Op::reverse_bits)},
          {"firstLeadingBit", integers, one, each(first_leading_bit)},
          {"firstTrailingBit", integers, one, each(first_trailing_bit)},
          {"extractBits", integers, {{{any, u32, u32}, any}}, each(extract_bits), check_field<1>},
          {"insertBits", integers, {{{any, any, u32, u32}, any}}, each(insert_bits), check_field<2>},
          {"frexp", domains::floats, {{{any}, frexp_result}}, split_exponent},
          {"ldexp", domains::floats, {{{any, any_i32}, any}}, each(load_exponent), check_exponent},
          {"quantizeToF16", of_f32, one,
           each([](const Components& x) { return convert(convert(x.a, IrType::f16), IrType::f32); }), check_half},
          {"dot4U8Packed", of_u32, {{{u32, u32}, u32}}, dot_packed<false>},
          {"dot4I8Packed", of_u32, {{{u32, u32}, i32}}, dot_packed<true>},
          {"pack4x8snorm", of_f32, from4, pack(to_normalized<true>)},
          {"pack4x8unorm", of_f32, from4, pack(to_normalized<false>)},
          {"pack2x16snorm", of_f32, from2, pack(to_normalized<true>)},
          {"pack2x16unorm", of_f32, from2, pack(to_normalized<false>)},
          {"pack2x16float", of_f32, from2, pack(to_half), check_half},
          {"pack4xI8", of_i32, from4, pack(as_it_is)},
          {"pack4xU8", of_u32, from4, pack(as_it_is)},
          {"pack4xI8Clamp", of_i32, from4, pack([](Expr x, unsigned) { return min(max(x, -128), 127); })},
          {"pack4xU8Clamp", of_u32, from4, pack([](Expr x, unsigned) { return min(x, 255); })},
          {"unpack4x8snorm", of_f32, to4, unpack(true, from_normalized<true>)},
          {"unpack4x8unorm", of_f32, to4, unpack(false, from_normalized<false>)},
          {"unpack2x16snorm", of_f32, to2, unpack(true, from_normalized<true>)},
          {"unpack2x16unorm", of_f32, to2, unpack(false, from_normalized<false>)},
          {"unpack2x16float", of_f32, to2, unpack(false, from_half)},
          {"unpack4xI8", of_i32, to4, unpack(true, as_it_is)},
          {"unpack4xU8", of_u32, to4, unpack(false, as_it_is)}};
}

}  // namespace weft::wgsl
