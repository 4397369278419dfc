// Types, constants and operations on values.
#include <cmath>
#include <limits>

#include "random/generator.hpp"

namespace weft::test::random {
namespace {

// Sums and remainders of floats this large are zero or normal.
constexpr Exact smallest_float = 0x1p-60L;

bool is_float(Type type) { return type.is_float(); }
bool is_number(Type type) { return type.is_integer() || type.is_float(); }

}  // namespace

Type Generator::scalar_type(Filter accepts) {
  while (true) {
    const Type type = one_in(4) ? one_of({Type::u32, Type::i32, Type::f32})
                                : static_cast<Type::Kind>(Type::boolean + below(Type::f64));
    if (accepts(type) && (type != Type::f64 || features_.float64)) return type;
  }
}

Type Generator::any_type(int depth) {
  if (depth == 0 || one_in(2)) return scalar_type();
  if (one_in(2)) {
    const Type element = any_type(depth - 1);
    return Type::array_of(element, 1 + below(element.is_scalar() ? 5 : 3));
  }
  std::vector<Field> fields(1 + below(4));
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = {std::to_string(i), any_type(depth - 1), 0};
  return struct_of(fields, one_in(6) ? 16 : 1);
}

Bits Generator::random_scalar(Type type) {
  if (type == Type::boolean) return below(2);
  const auto near_zero = static_cast<int>(below(5)) - 2;
  const Bits near_power = (Bits{1} << below(type.is_float() ? 64 : type.bits())) + static_cast<Bits>(near_zero);
  if (type.is_integer()) {
    const Bits sign = Bits{1} << (type.bits() - 1);
    return one_of<Bits>({engine_(), engine_(), below(70), static_cast<Bits>(near_zero), near_power, 0 - near_power,
                         sign - below(2)}) &
           all_ones(type);
  }
  const Exact any = decode(type, engine_() & all_ones(type));
  const Exact fraction = std::ldexp(static_cast<Exact>(engine_()), -64);
  using Limits = std::numeric_limits<Exact>;
  const auto special = one_of<Exact>({0, 1, Limits::infinity(), Limits::quiet_NaN()});
  const auto magnitude = one_of<Exact>({std::abs(any) >= smallest_float ? any : 0, fraction, fraction * 300, special,
                                        static_cast<Exact>(below(20)) / 2, static_cast<Exact>(near_power)});
  return encode(type, one_in(3) ? -magnitude : magnitude);
}

Register Generator::emit(Statement statement) {
  if (statement.type != Type() && statement.result == 0) {
    statement.result = static_cast<Register>(program_.registers.size());
    program_.registers.push_back(statement.type);
    scope_.registers.push_back(statement.result);
  }
  if (statement.kind != Kind::constant) --budget_;
  return scope_.block->emplace_back(std::move(statement)).result;
}

Register Generator::constant(Type type, Exact number) {
  const Register name = emit({.kind = Kind::constant, .type = type, .number = encode(type, number)});
  scope_.registers.pop_back();  // Or most operations would be on constants.
  return name;
}

Register Generator::compute(Op op, std::vector<Register> operands, Type result) {
  if (op >= Op::equal && op <= Op::is_nan) result = Type::boolean;
  if (result == Type()) result = type_of(operands.back());
  return emit({.kind = Kind::compute, .type = result, .operands = std::move(operands), .op = op});
}

Register Generator::builtin(Builtin builtin, std::uint32_t axis) {
  return emit({.kind = Kind::builtin, .type = Type::u32, .builtin = builtin, .number = axis});
}

Register Generator::find(const std::function<bool(Type)>& accepts) {
  std::vector<Register> found;
  for (const Register name : scope_.registers) {
    if (accepts(type_of(name))) found.push_back(name);
  }
  return found.empty() ? 0 : found[std::max({below(found.size()), below(found.size())})];
}

Register Generator::value(Type type) {
  if (const Register known = find([&](Type other) { return other == type; }); known != 0 && !one_in(4)) return known;
  if (type.is_scalar()) {
    return one_in(2) ? constant(type, decode(type, random_scalar(type))) : convert(find(is_number), type);
  }
  std::vector<Register> parts(type.parts());
  for (std::uint32_t i = 0; i < type.parts(); ++i) parts[i] = value(type.part(i));
  return emit({.kind = Kind::compose, .type = type, .operands = parts});
}

Register Generator::scalar(Filter accepts) {
  const Register known = find([&](Type type) { return type.is_scalar() && accepts(type); });
  return known != 0 && !one_in(5) ? known : value(scalar_type(accepts));
}

Register Generator::convert(Register from, Type to) {
  const Register result = compute(Op::convert, {from}, to);
  return to.is_float() && type_of(from) == Type::f64 ? tame(result) : result;
}

Register Generator::tame(Register x) {
  const Type type = type_of(x);
  const Register magnitude = compute(Op::abs, {x});
  const Register result =
      compute(Op::select, {with_constant(Op::less_equal, magnitude, smallest_float), constant(type, 0), x});
  std::erase(scope_.registers, x);
  std::erase(scope_.registers, magnitude);
  return result;
}

Register Generator::small(Type type, std::uint32_t mask) {
  const Register low_bits = with_constant(Op::bit_and, scalar(is_integer), mask);
  return type_of(low_bits) == type ? low_bits : convert(low_bits, type);
}

Register Generator::condition() {
  if (one_in(3)) return value(Type::boolean);
  const Register a = scalar(is_number);
  const Op op = one_of({Op::less, Op::less, Op::less_equal, Op::equal});
  return compute(op, {a, value(type_of(a))});
}

void Generator::integer_operation() {
  if (one_in(8)) {
    const Op op = one_of({Op::bit_and, Op::bit_or, Op::bit_xor, Op::equal, Op::bit_not});
    compute(op, op == Op::bit_not ? std::vector{condition()} : std::vector{condition(), value(Type::boolean)});
    return;
  }
  const Register a = scalar(is_integer);
  if (one_in(4)) {
    compute(one_of({Op::negate, Op::abs, Op::bit_not, Op::popcount, Op::reverse_bits, Op::leading_zeros,
                    Op::trailing_zeros}),
            {a});
    return;
  }
  const Op op = one_of({Op::add, Op::add, Op::sub, Op::mul, Op::div, Op::rem, Op::min, Op::max, Op::bit_and, Op::bit_or,
                        Op::bit_xor, Op::shift_left, Op::shift_right, Op::mul_high});
  const Register b = value(type_of(a));
  compute(op, one_in(4) ? std::vector{b, a} : std::vector{a, b});
}

void Generator::float_operation() {
  const Register a = scalar(is_float);
  const Type type = type_of(a);
  switch (const Op op = one_of({Op::add, Op::add, Op::sub, Op::mul, Op::div, Op::rem, Op::min, Op::max, Op::fma,
                                Op::negate, Op::abs, Op::floor, Op::ceil, Op::trunc, Op::round, Op::is_nan})) {
    // Taming a product also keeps it from being fused into a sum.
    case Op::mul: tame(compute(op, {a, value(type)})); break;
    case Op::div: tame(with_constant(op, a, one_of<Exact>({-8, 0.25, 2}))); break;
    case Op::fma: {
      // These are exact in every type, fused or not.
      const std::vector operands{small(type, 7), small(type, 7), small(type, 127)};
      if (one_in(2)) {
        compute(op, operands);
      } else {
        const Op sum = one_of({Op::add, Op::sub});
        const Register product = compute(Op::mul, {operands[0], operands[1]});
        compute(sum, one_in(2) ? std::vector{product, operands[2]} : std::vector{operands[2], product});
      }
      break;
    }
    case Op::add:
    case Op::sub:
    case Op::rem:
    case Op::min:
    case Op::max: compute(op, {a, value(type)}); break;
    default: compute(op, {a});
  }
}

void Generator::conversion() {
  if (one_in(2)) {
    const Register from = scalar([](Type) { return true; });
    convert(from, scalar_type());
    return;
  }
  Register from = scalar(is_number);
  const Type type = type_of(from);
  if (one_in(2)) {
    emit({.kind = Kind::saturate, .type = scalar_type(is_integer), .operands = {from}});
    return;
  }
  // The bits of a NaN and the sign of a zero are the device's to choose.
  if (type.is_float()) from = tame(compute(Op::select, {compute(Op::is_nan, {from}), constant(type, 1), from}));
  Type to = scalar_type(is_number);
  while (to.size() != type.size()) to = scalar_type(is_number);
  const Register result = compute(Op::bitcast, {from}, to);
  if (to.is_float()) tame(result);
}

void Generator::aggregate_operation() {
  Register whole = find([](Type type) { return type.is_aggregate(); });
  if (whole == 0 || one_in(4)) whole = value(any_type(1));
  const Type type = type_of(whole);
  const bool is_array = type.kind() == Type::array;
  if (type.is_scalar() || one_in(4)) {
    compute(Op::select, {condition(), whole, value(type)});
  } else if (is_array && type.part(0).is_integer() && one_in(2)) {
    const Op op = one_of({Op::add, Op::mul, Op::max, Op::bit_xor});
    compute(op, {whole, value(one_in(2) ? type : type.part(0))}, type);
  } else if (is_array && one_in(2)) {
    emit({.kind = Kind::pick, .type = type.part(0), .operands = {whole, index_below(type.parts())}});
  } else {
    const std::uint32_t part = below(type.parts());
    emit({.kind = Kind::extract, .type = type.part(part), .operands = {whole}, .number = part});
  }
}

}  // namespace weft::test::random
