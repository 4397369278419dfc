#include "backend/host/shape.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "ir/evaluate.hpp"

namespace weft::host {
namespace {

/// No access gains from a larger stride, and below it none of the arithmetic here can overflow.
constexpr std::int64_t max_stride = 1 << 16;

/// The first and last operands of an integer operation.
struct Operands {
  Type type;
  Shape a;
  Shape b;
  std::optional<std::uint64_t> constant;  ///< Of b.
};

Shape with_stride(Shape::Kind kind, std::int64_t stride, int zeros) {
  if (kind == Shape::varying || std::abs(stride) > max_stride) return {};
  return {kind, stride, kind == Shape::linear ? std::min(zeros, 32) : 0};
}

Shape guess(Shape shape) { return with_stride(std::max(shape.kind, Shape::likely), shape.stride, 0); }

/// If the lanes are sure to differ only in some low bits, how many. Such lanes cannot wrap.
std::optional<int> differing_bits(Shape shape, std::uint32_t lanes) {
  if (shape.kind != Shape::linear || shape.stride < 0) return std::nullopt;
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(shape.stride) * (lanes - 1)));
  return bits <= shape.zeros ? std::optional(bits) : std::nullopt;
}

/// Whether the lanes of `shape` all lie between two neighbouring multiples of `step`.
bool within_step(Shape shape, Shape step, std::uint32_t lanes) {
  const std::optional<int> bits = differing_bits(shape, lanes);
  return bits && step.is_uniform() && step.zeros >= *bits;
}

Shape product(const Operands& x) {
  const Shape::Kind kind = std::max(x.a.kind, x.b.kind);
  if (x.a.stride == 0 && x.b.stride == 0) return with_stride(kind, 0, x.a.zeros + x.b.zeros);
  if (!x.constant) return {};
  const std::int64_t factor = ir::sign_extend(x.type, *x.constant);
  if (factor < -max_stride || factor > max_stride) return {};
  return with_stride(kind, x.a.stride * factor, x.a.zeros + x.b.zeros);
}

/// Division and remainder, also as a shift or a mask, split a thread's number into a row and a column.
Shape row_or_column(bool column, const Operands& x, Shape width, std::uint32_t lanes) {
  if (!x.type.is_signed() && within_step(x.a, width, lanes)) {
    return column ? with_stride(Shape::linear, x.a.stride, std::min(x.a.zeros, width.zeros)) : Shape::uniform();
  }
  if (x.a.kind == Shape::varying || !width.is_uniform()) return {};
  return with_stride(Shape::likely, column ? x.a.stride : 0, 0);
}

Shape divided(Op op, const Operands& x, std::uint32_t lanes) {
  if (x.a.is_uniform() && x.b.is_uniform())
    return Shape::uniform(op == Op::bit_and ? std::max(x.a.zeros, x.b.zeros) : 0);
  std::optional<std::uint64_t> width = x.constant;
  if (op == Op::bit_and) {
    if (within_step(x.a, x.b, lanes)) return Shape::uniform(x.b.zeros);
    if (!x.constant || !std::has_single_bit(*x.constant + 1)) return {};
    width = *x.constant + 1;
  } else if (op == Op::shift_right) {
    if (!x.constant) return {};
    width = std::uint64_t{1} << *x.constant % 64;
  }
  if (width && *width < lanes && x.a.stride != 0) return {};
  const Shape step = width ? Shape::uniform(std::countr_zero(*width)) : x.b;
  return row_or_column(op == Op::rem || op == Op::bit_and, x, step, lanes);
}

/// One of two values, by a condition that mostly goes one way.
Shape either(Shape a, Shape b) {
  if (a.kind == Shape::varying || b.kind == Shape::varying) return {};
  return guess(a.stride == 0 || b.stride > 0 ? b : a);
}

Shape integer_shape(const ir::Node& node, const Operands& x, std::uint32_t lanes) {
  const Shape::Kind kind = std::max(x.a.kind, x.b.kind);
  const int zeros = std::min(x.a.zeros, x.b.zeros);
  switch (node.op) {
    case Op::add: return with_stride(kind, x.a.stride + x.b.stride, zeros);
    case Op::sub: return with_stride(kind, x.a.stride - x.b.stride, zeros);
    case Op::negate: return with_stride(kind, -x.a.stride, zeros);
    case Op::mul: return product(x);
    case Op::div:
    case Op::rem:
    case Op::bit_and:
    case Op::shift_right: return divided(node.op, x, lanes);
    case Op::bitcast: return x.a;
    case Op::convert: return node.type.size() < x.type.size() || differing_bits(x.a, lanes) ? x.a : guess(x.a);
    case Op::abs: return guess(x.a);
    case Op::min:
    case Op::max: return either(x.a, x.b);
    default: return {};
  }
}

}  // namespace

bool cannot_wrap(Shape shape, std::uint32_t lanes) { return differing_bits(shape, lanes).has_value(); }

Shape join(Shape a, Shape b) {
  if (a.stride != b.stride) return {};
  return with_stride(std::max(a.kind, b.kind), a.stride, std::min(a.zeros, b.zeros));
}

Shape computed_shape(const ir::Module& module, const ir::Node& node, std::span<const Shape> shapes,
                     std::uint32_t lanes) {
  const ir::Node& last = module[node.operands.back()];
  const Operands x{.type = last.type,
                   .a = shapes[node.operands[node.op == Op::select ? 1 : 0]],
                   .b = shapes[node.operands.back()],
                   .constant = last.code == ir::Code::constant ? std::optional(last.value) : std::nullopt};
  Shape shape;
  if (node.op == Op::less || node.op == Op::less_equal) {
    const bool agree = node.op == Op::less ? within_step(x.a, x.b, lanes) : within_step(x.b, x.a, lanes);
    if (agree) shape = Shape::uniform();
  } else if (node.op == Op::select && x.type.is_integer()) {
    shape = shapes[node.operands[0]].is_uniform() && x.a.stride == x.b.stride ? join(x.a, x.b) : either(x.a, x.b);
  } else if (x.type.is_integer() && node.type.is_integer()) {
    shape = integer_shape(node, x, lanes);
  }
  const bool all_uniform = std::ranges::all_of(node.operands, [&](ir::Id id) { return shapes[id].is_uniform(); });
  return all_uniform && !shape.is_uniform() ? Shape::uniform() : shape;
}

}  // namespace weft::host
