// The logical, numeric and geometric built-in functions.
#include <cmath>
#include <numbers>

#include "wgsl/operations/operation.hpp"

namespace weft::wgsl {
namespace {

using X = const Components&;

Expr clamped(Expr x, double low, double high) { return min(max(x, low), high); }

template <Op op>
Scalars combine_all(const Call& call) {
  Expr result = call[0][0];
  for (const Expr x : std::span(call[0]).subspan(1)) result = apply(op, result, x);
  return {result};
}

Expr length_of(const Scalars& x) { return x.size() == 1 ? apply(Op::abs, x[0]) : apply(Op::sqrt, dot(x, x)); }

/// a * x + b * y
Scalars mixed(Expr a, const Scalars& x, Expr b, const Scalars& y) {
  Scalars result;
  for (std::size_t i = 0; i < x.size(); ++i) result.push_back((a * x[i]) + (b * y[i]));
  return result;
}

Scalars distance(const Call& call) { return {length_of(each(Op::sub)(call))}; }

Scalars normalize(const Call& call) {
  Scalars result = call[0];
  const Expr square = dot(result, result);
  for (Expr& x : result) x = call.is_constant ? x / apply(Op::sqrt, square) : x * apply(Op::rsqrt, square);
  return result;
}

Scalars cross(const Call& call) {
  const auto term = [&](std::size_t i, std::size_t j) { return (call[0][i] * call[1][j]) - (call[0][j] * call[1][i]); };
  return {term(1, 2), term(2, 0), term(0, 1)};
}

Scalars face_forward(const Call& call) {
  const Expr faces = dot(call[1], call[2]) < 0;
  Scalars result = call[0];
  for (Expr& x : result) x = select(faces, x, -x);
  return result;
}

Scalars reflect(const Call& call) { return mixed(like(call[0][0], 1), call[0], dot(call[0], call[1]) * -2, call[1]); }

Scalars refract(const Call& call) {
  const Expr ratio = call[2][0];
  const Expr cosine = dot(call[1], call[0]);
  const Expr k = 1 - (ratio * ratio * (1 - (cosine * cosine)));
  Scalars result = mixed(ratio, call[0], -((ratio * cosine) + apply(Op::sqrt, max(k, 0))), call[1]);
  for (Expr& x : result) x = select(k < 0, 0, x);
  return result;
}

/// Expands along the first column.
Expr determinant(const Scalars& matrix, std::size_t side) {
  if (side == 1) return matrix[0];
  Expr sum;
  for (std::size_t row = 0; row < side; ++row) {
    Scalars rest;
    for (std::size_t i = side; i < matrix.size(); ++i) {
      if (i % side != row) rest.push_back(matrix[i]);
    }
    const Expr term = matrix[row] * determinant(rest, side - 1);
    sum = row == 0 ? term : (row % 2 == 0 ? sum + term : sum - term);
  }
  return sum;
}

Scalars transpose(const Call& call) {
  const std::size_t columns = call.type(0).count;
  const std::size_t rows = call[0].size() / columns;
  Scalars result;
  for (std::size_t i = 0; i < call[0].size(); ++i) result.push_back(call[0][(i % columns * rows) + (i / columns)]);
  return result;
}

Expr power(X x) {
  if (x.is_constant) return apply(Op::pow, x.a, x.b);
  // A negative base is outside WGSL's domain, but drivers square it, and shaders have come to rely on that.
  if (x.b.id == like(x.b, 2).id) return x.a * x.a;
  if (x.a.type() != IrType::f32) return apply(Op::pow, x.a, x.b);
  return apply(Op::exp2, x.b * apply(Op::log2, x.a));
}

Expr smooth_step(X x) {
  const Expr t = clamped((x.c - x.a) / (x.b - x.a), 0, 1);
  return t * t * (3 - (2 * t));
}

Scalars split_whole(const Call& call) {
  Scalars result;
  for (const Expr x : call[0]) result.push_back(x - apply(Op::trunc, x));
  for (const Expr x : call[0]) result.push_back(apply(Op::trunc, x));
  return result;
}

const char* check_dot(const Known& x) {
  if (x.kind() != Type::abstract_int || !x.integer(0) || !x.integer(1)) return nullptr;
  std::int64_t sum = 0;
  for (Known y{x.expression, 0}; y.component <= x.component; ++y.component) {
    std::int64_t term = 0;
    if (__builtin_mul_overflow(*y.integer(0), *y.integer(1), &term) || __builtin_add_overflow(sum, term, &sum)) {
      return abstract_overflow;
    }
  }
  return nullptr;
}

const char* check_clamp(const Known& x) {
  return x.real(2) && x.real(1) > x.real(2) ? "the low bound of clamp is above its high bound" : nullptr;
}

const char* check_edges(const Known& x) {
  return x.real(0) && x.real(0) == x.real(1) ? "the edges of smoothstep are equal" : nullptr;
}

}  // namespace

Operations numeric_functions() {
  using enum Slot;
  constexpr Domain floats = domains::floats;
  constexpr Domain numbers = domains::numbers;
  const Signatures one = {{{any}, any}};
  const Signatures two = {{{any, any}, any}};
  const Signatures three = {{{any, any, any}, any}};
  Operations list = {
      {"all", domains::boolean, {{{any}, scalar}}, combine_all<Op::bit_and>},
      {"any", domains::boolean, {{{any}, scalar}}, combine_all<Op::bit_or>},
      {"select", numbers | domains::boolean, {{{any, any, boolean}, any}, {{any, any, any_bool}, any}}, each([](X x) {
         return select(x.c, x.b, x.a);
       })},
      {"abs", numbers, one, each(Op::abs)},
      {"min", numbers, two, each(Op::min)},
      {"max", numbers, two, each(Op::max)},
      {"clamp", numbers, three, each([](X x) { return min(max(x.a, x.b), x.c); }), check_clamp},
      {"sign", domains::signed_integers | floats, one,
       each([](X x) { return select(x.a > 0, 1, select(x.a < 0, -1, like(x.a, 0))); })},
      {"atan2", floats, two, each(Op::atan2)},
      {"pow", floats, two, each(power)},
      {"fma", floats, three, each(Op::fma)},
      {"inverseSqrt", floats, one, each(Op::rsqrt)},
      {"degrees", floats, one, each([](X x) { return x.a * (180 / std::numbers::pi); })},
      {"radians", floats, one, each([](X x) { return x.a * (std::numbers::pi / 180); })},
      {"fract", floats, one, each([](X x) { return x.a - apply(Op::floor, x.a); })},
      {"saturate", floats, one, each([](X x) { return clamped(x.a, 0, 1); })},
      {"step", floats, two, each([](X x) { return select(x.a <= x.b, like(x.a, 1), 0); })},
      {"smoothstep", floats, three, each(smooth_step), check_edges},
      {"mix", floats, {three[0], {{vector, vector, scalar}, vector}}, each([](X x) {
         return (x.a * (1 - x.c)) + (x.b * x.c);
       })},
      {"modf", floats, {{{any}, modf_result}}, split_whole},
      {"dot", numbers, {{{vector, vector}, scalar}}, [](const Call& x) { return Scalars{dot(x[0], x[1])}; }, check_dot},
      {"length", floats, {{{any}, scalar}}, [](const Call& x) { return Scalars{length_of(x[0])}; }},
      {"distance", floats, {{{any, any}, scalar}}, distance},
      {"normalize", floats, {{{vector}, vector}}, normalize},
      {"cross", floats, {{{vector3, vector3}, vector3}}, cross},
      {"faceForward", floats, {{{vector, vector, vector}, vector}}, face_forward},
      {"reflect", floats, {{{vector, vector}, vector}}, reflect},
      {"refract", floats, {{{vector, vector, scalar}, vector}}, refract},
      {"determinant",
       floats,
       {{{square}, scalar}},
       [](const Call& x) { return Scalars{determinant(x[0], x.type(0).count)}; }},
      {"transpose", floats, {{{matrix}, transposed}}, transpose}};
  for (const Op op :
       {Op::acos,  Op::acosh, Op::asin, Op::asinh, Op::atan, Op::atanh, Op::ceil, Op::cos, Op::cosh, Op::exp,  Op::exp2,
        Op::floor, Op::log,   Op::log2, Op::round, Op::sin,  Op::sinh,  Op::sqrt, Op::tan, Op::tanh, Op::trunc}) {
    list.push_back({ir::traits(op).name, floats, one, each(op)});
  }
  return list;
}

}  // namespace weft::wgsl
