// Operators, conversions and bitcast.
#include <bit>

#include "ir/evaluate.hpp"
#include "wgsl/operations/operation.hpp"

namespace weft::wgsl {
namespace {

Scalars row_of(const Scalars& matrix, std::size_t rows, std::size_t row) {
  Scalars result;
  for (std::size_t i = row; i < matrix.size(); i += rows) result.push_back(matrix[i]);
  return result;
}

/// A vector on the left is a row, and on the right a column.
Scalars multiply(const Call& call) {
  const Type& left = call.type(0);
  const Type& right = call.type(1);
  if (left.is_scalar() || right.is_scalar() || (left.kind == Type::vector && right.kind == Type::vector)) {
    static const Formula by_component = each(Op::mul);
    return by_component(call);
  }
  const std::size_t inner = left.count;
  const std::size_t rows = left.scalars / inner;
  Scalars result;
  for (std::size_t start = 0; start < right.scalars; start += inner) {
    for (std::size_t row = 0; row < rows; ++row) {
      result.push_back(dot(row_of(call[0], rows, row), std::span(call[1]).subspan(start, inner)));
    }
  }
  return result;
}

Expr remainder_of(const Components& x) {
  if (x.a.type().is_integer() || x.is_constant) return x.a % x.b;
  return x.a - (x.b * apply(Op::trunc, x.a / x.b));
}

/// Only an abstract integer gets here with a constant count past its width, and it loses all of its bits.
template <Op op>
Expr shifted(const Components& x) {
  return apply(op, x.a, convert(x.is_constant ? min(x.b, 63) : x.b, x.a.type()));
}

template <char sign>
const char* check_overflow(const Known& x) {
  if (x.kind() != Type::abstract_int || !x.integer(0) || !x.integer(1)) return nullptr;
  const std::int64_t a = *x.integer(0);
  const std::int64_t b = *x.integer(1);
  std::int64_t result = 0;
  const bool overflows = sign == '+'   ? __builtin_add_overflow(a, b, &result)
                         : sign == '-' ? __builtin_sub_overflow(a, b, &result)
                                       : __builtin_mul_overflow(a, b, &result);
  return overflows ? abstract_overflow : nullptr;
}

const char* check_division(const Known& x) {
  if (x.integer(1) == 0) return "the divisor is zero";
  const IrType type = in_ir(x.kind());
  const bool overflows =
      type.is_signed() && x.integer(1) == -1 && x.integer(0) == ir::sign_extend(type, ir::lowest_integer(type));
  return overflows ? "the lowest integer over -1 overflows" : nullptr;
}

const char* check_shift(const Known& x) {
  const bool is_too_far = x.kind() != Type::abstract_int && x.integer(1) >= in_ir(x.kind()).bits();
  return is_too_far ? "the count of a shift must be less than the bits of the type" : nullptr;
}

const char* check_shift_left(const Known& x) {
  if (const char* problem = check_shift(x)) return problem;
  if (!x.integer(0) || !x.integer(1) || x.integer(0) == 0) return nullptr;
  const IrType type = in_ir(x.kind());
  const std::int64_t value = *x.integer(0);
  const auto magnitude = static_cast<std::uint64_t>(type.is_signed() && value < 0 ? ~value : value);
  const std::int64_t needed = 64 - std::countl_zero(magnitude) + (type.is_signed() ? 1 : 0);
  return needed + *x.integer(1) > type.bits() ? "the shift overflows" : nullptr;
}

/// WGSL saturates at the last integer that the float can hold, where the IR goes on to the integer's own limit.
Expr converted(Expr x, IrType to) {
  const IrType from = x.type();
  if (!from.is_float() || !to.is_integer()) return convert(x, to);
  if (from == IrType::f16) return convert(min(max(convert(x, IrType::f32), to.is_signed() ? -65504 : 0), 65504), to);
  const int digits = from == IrType::f32 ? 24 : 53;
  const int spare = std::max(0, static_cast<int>(to.bits()) - (to.is_signed() ? 1 : 0) - digits);
  const double lowest = ir::to_double(to, ir::lowest_integer(to));
  return convert(min(max(x, lowest), static_cast<double>(ir::highest_integer(to) >> spare << spare)), to);
}

Scalars convert_each(const Call& call) {
  Scalars result = call[0];
  for (Expr& x : result) x = converted(x, in_ir(call.expression.type->scalar));
  return result;
}

Scalars reinterpret(const Call& call) {
  const IrType to = in_ir(call.expression.type->scalar);
  const IrType from = call[0][0].type();
  const IrType word = IrType::integer(to.size(), false);
  Scalars result;
  for (std::size_t i = 0; i < call.expression.type->scalars; ++i) {
    const std::size_t first = i * to.size() / from.size();
    Expr bits = convert(bits_of(call[0][first]) >> (i * to.bits() % from.bits()), word);
    for (std::size_t k = 1; k < to.size() / from.size(); ++k) {
      bits = bits | (convert(bits_of(call[0][first + k]), word) << (k * from.bits()));
    }
    result.push_back(bitcast(bits, to));
  }
  return result;
}

}  // namespace

Operations operators() {
  using enum Slot;
  const Signatures one = {{{any}, any}};
  const Signatures two = {{{any, any}, any}};
  const Signatures compare = {{{any, any}, any_bool}};
  const Signatures shift = {{{any, any_u32}, any}};
  const Signatures mixed = {two[0], {{vector, scalar}, vector}, {{scalar, vector}, vector}};
  Signatures sum = mixed;
  sum.push_back({{matrix, matrix}, matrix});
  Signatures times = mixed;
  times.insert(times.end(), {{{matrix, scalar}, matrix},
                             {{scalar, matrix}, matrix},
                             {{matrix, row}, column},
                             {{column, matrix}, row},
                             {{matrix, factor}, product}});
  constexpr Domain numbers = domains::numbers;
  constexpr Domain integers = domains::integers;
  return {{"unary -", domains::signed_integers | domains::floats, one, each(Op::negate)},
          {"!", domains::boolean, one, each(Op::bit_not)},
          {"~", integers, one, each(Op::bit_not)},
          {"+", numbers, sum, each(Op::add), check_overflow<'+'>},
          {"-", numbers, sum, each(Op::sub), check_overflow<'-'>},
          {"*", numbers, times, multiply, check_overflow<'*'>},
          {"/", numbers, mixed, each(Op::div), check_division},
          {"%", numbers, mixed, each(remainder_of), check_division},
          {"&", integers | domains::boolean, two, each(Op::bit_and)},
          {"|", integers | domains::boolean, two, each(Op::bit_or)},
          {"^", integers, two, each(Op::bit_xor)},
          {"<<", integers, shift, each(shifted<Op::shift_left>), check_shift_left},
          {">>", integers, shift, each(shifted<Op::shift_right>), check_shift},
          {"==", numbers | domains::boolean, compare, each(Op::equal)},
          {"!=", numbers | domains::boolean, compare, each([](const Components& x) { return not_equal(x.a, x.b); })},
          {"<", numbers, compare, each(Op::less)},
          {"<=", numbers, compare, each(Op::less_equal)},
          {">", numbers, compare, each([](const Components& x) { return x.a > x.b; })},
          {">=", numbers, compare, each([](const Components& x) { return x.a >= x.b; })}};
}

const Operation& conversion() {
  static const auto& operation = *new Operation{"conversion", 0, {}, convert_each};
  return operation;
}

const Operation& reinterpretation() {
  static const auto& operation = *new Operation{"bitcast", 0, {}, reinterpret};
  return operation;
}

}  // namespace weft::wgsl
