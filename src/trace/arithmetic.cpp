// Operations on scalars, spread over vectors, matrices and structs.
#include <fmt/format.h>

#include <algorithm>

#include "ir/evaluate.hpp"
#include "trace/tracer.hpp"
#include "weft/lang/geometry.hpp"

namespace weft::trace {
namespace {

using ir::Expr;

/// Applies `scalar` part by part, repeating the operands that are scalars already.
Expr zip(std::vector<Expr> operands, FunctionRef<Expr(const std::vector<Expr>&)> scalar) {
  Type shape;
  for (const Expr operand : operands) {
    const Type type = operand.type();
    if (type.is_scalar()) continue;
    if (shape != Type::none && shape.parts() != type.parts()) {
      builder().fail(fmt::format("{} and {} differ in size", shape.name(), type.name()));
    }
    shape = type;
  }
  if (shape == Type::none) return scalar(operands);

  std::vector<ir::Id> parts;
  for (std::uint32_t i = 0; i < shape.parts(); ++i) {
    std::vector<Expr> slice = operands;
    for (Expr& operand : slice) {
      if (operand.type().is_aggregate()) operand = builder().extract(operand, i);
    }
    parts.push_back(zip(std::move(slice), scalar));
  }
  if (shape.kind() == Type::array) shape = Type::array_of(builder()[parts[0]].type(), shape.parts());
  return builder().compose(shape, std::move(parts));
}

Value compute_all(Op op, std::vector<Expr> operands) {
  return as_value(zip(std::move(operands), [&](const std::vector<Expr>& scalars) {
    return builder().compute(op, {scalars.begin(), scalars.end()});
  }));
}

std::uint64_t sign_bit(Type type) { return std::uint64_t{1} << (type.bits() - 1); }

Value matrix_times_vector(Value matrix, Value vector) {
  Value sum = compute(Op::mul, matrix.part(0), vector.part(0));
  for (std::uint32_t i = 1; i < vector.type().parts(); ++i) {
    sum = compute(Op::add, sum, compute(Op::mul, matrix.part(i), vector.part(i)));
  }
  return sum;
}

Value array_of(std::uint32_t length, FunctionRef<Value(std::uint32_t)> element) {
  std::vector<Value> elements(length);
  for (std::uint32_t i = 0; i < length; ++i) elements[i] = element(i);
  return compose(Type::array_of(elements[0].type(), length), elements);
}

}  // namespace

Value compute(Op op, Value a) { return compute_all(op, {use(a)}); }
Value compute(Op op, Value a, Value b) { return compute_all(op, {use(a), use(b)}); }
Value compute(Op op, Value a, Value b, Value c) { return compute_all(op, {use(a), use(b), use(c)}); }

Value convert(Value value, Type to) {
  return as_value(map_scalars(use(value), [&](Expr scalar) { return ir::convert(scalar, to); }));
}

Value saturate(Value value, Type to) {
  return as_value(map_scalars(use(value), [&](Expr x) {
    const Type from = x.type();
    if (from.is_integer() && to.is_integer()) {
      x = ir::min(x, std::min(ir::highest_integer(from), ir::highest_integer(to)));
      if (from.is_signed() && !to.is_signed()) x = ir::max(x, 0);
      if (from.is_signed() && to.is_signed() && to.size() < from.size()) {
        x = ir::max(x, ir::sign_extend(to, ir::lowest_integer(to)));
      }
    }
    return ir::convert(x, to);
  }));
}

Value copysign(Value magnitude, Value sign) {
  return as_value(zip({use(magnitude), use(sign)}, [](const std::vector<Expr>& x) {
    const std::uint64_t mask = sign_bit(x[0].type());
    return ir::bitcast((bits_of(x[0]) & (mask - 1)) | (bits_of(x[1]) & mask), x[0].type());
  }));
}

Value is_finite(Value x) {
  return as_value(map_scalars(use(x), [](Expr scalar) {
    const Type type = scalar.type();
    return (bits_of(scalar) & (sign_bit(type) - 1)) < ir::identity(Op::min, type);
  }));
}

Value rotate_left(Value x, Value count) {
  return as_value(zip({use(x), use(count)}, [](const std::vector<Expr>& operands) {
    const Expr bits = bits_of(operands[0]);
    const Expr distance = ir::convert(operands[1], bits.type());
    return ir::bitcast((bits << distance) | (bits >> -distance), operands[0].type());
  }));
}

Value fold_elements(Op op, Value vector) {
  const std::vector<Value> elements = scalars_of(vector);
  Value result = elements[0];
  for (std::size_t i = 1; i < elements.size(); ++i) result = compute(op, result, elements[i]);
  return result;
}

Value transpose(Value matrix) {
  return array_of(matrix.type().part(0).parts(), [&](std::uint32_t row) {
    return array_of(matrix.type().parts(), [&](std::uint32_t column) { return matrix.part(column).part(row); });
  });
}

Value matrix_product(Value a, Value b) {
  if (a.type().part(0).is_scalar()) return matrix_times_vector(transpose(b), a);
  if (b.type().part(0).is_scalar()) return matrix_times_vector(a, b);
  return array_of(b.type().parts(), [&](std::uint32_t column) { return matrix_times_vector(a, b.part(column)); });
}

}  // namespace weft::trace
