// Making values, and taking them apart.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ir/bytes.hpp"
#include "ir/evaluate.hpp"
#include "trace/tracer.hpp"

namespace weft {
namespace {

/// Whether a value is a large load, and loading again here would give the same.
bool may_reload(ir::Expr value) {
  constexpr std::size_t large = 64;
  const ir::Builder& b = *value.builder;
  const ir::Node& node = value.node();
  if (node.code != ir::Code::load || node.parent != b.current_block() || node.type.scalars() < large) return false;
  const std::vector<ir::Id>& block = b.module().blocks[node.parent];
  return std::all_of(std::ranges::upper_bound(block, value.id), block.end(),
                     [&](ir::Id id) { return traits(b.module()[id].code).effect != ir::Effect::effect; });
}

}  // namespace

Type Value::type() const { return trace::use(*this).type(); }

Value Value::part(std::uint32_t index) const {
  ir::Builder& b = trace::builder();
  const ir::Expr whole = trace::use(*this);
  // Using one field of a large struct must not cost a copy of the rest.
  return trace::as_value(may_reload(whole) ? b.load(b.member(whole.operand(0), index)) : b.extract(whole, index));
}

namespace trace {
namespace {

/// Builds a value from `scalar(type, byte offset)`, called for its scalars in order.
ir::Expr build(Type type, std::size_t offset, FunctionRef<ir::Expr(Type, std::size_t)> scalar) {
  if (type.is_scalar()) return scalar(type, offset);
  std::vector<ir::Id> parts(type.parts());
  for (std::uint32_t i = 0; i < parts.size(); ++i) parts[i] = build(type.part(i), offset + type.offset(i), scalar);
  return builder().compose(type, std::move(parts));
}

void visit(ir::Expr value, std::size_t offset, FunctionRef<void(ir::Expr, std::size_t)> scalar) {
  const Type type = value.type();
  if (type.is_scalar()) scalar(value, offset);
  for (std::uint32_t i = 0; i < type.parts(); ++i) visit(builder().extract(value, i), offset + type.offset(i), scalar);
}

void require_fit(bool fits, auto number, Type type) {
  // An operator cannot be told its line, so the site is that of the last index, declaration or branch.
  if (!fits)
    builder().fail(
        fmt::format("the host number {}, on this line or soon after, does not fit in {}", number, type.name()));
}

}  // namespace

Value literal(Type type, std::uint64_t number) {
  if (type.is_float()) return literal(type, static_cast<double>(number));
  require_fit(type.is_integer() && number <= ir::highest_integer(type), number, type);
  return as_value(Tracer::current().host_number(type, number));
}

Value literal(Type type, std::int64_t number) {
  if (type.is_float()) return literal(type, static_cast<double>(number));
  if (number >= 0) return literal(type, static_cast<std::uint64_t>(number));
  require_fit(type.is_signed() && number >= ir::sign_extend(type, ir::lowest_integer(type)), number, type);
  return as_value(Tracer::current().host_number(type, static_cast<std::uint64_t>(number)));
}

Value literal(Type type, double number) {
  const bool fits =
      type.is_float() && std::isinf(ir::to_double(type, ir::from_double(type, number))) == std::isinf(number);
  require_fit(fits, number, type);
  return as_value(Tracer::current().host_number(type, ir::from_double(type, number)));
}

Value constant(Type type, const void* object) {
  return as_value(build(type, 0, [&](Type scalar, std::size_t offset) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(object) + offset, scalar.size());
    return Tracer::current().host_number(scalar, bits);
  }));
}

Value zero(Type type) { return as_value(builder().constant(type, 0)); }

Value compose(Type type, std::span<const Value> parts) {
  std::vector<ir::Id> ids;
  for (const Value part : parts) ids.push_back(use(part));
  return as_value(builder().compose(type, std::move(ids)));
}

std::vector<Value> scalars_of(Value value) {
  std::vector<Value> scalars;
  visit(use(value), 0, [&](ir::Expr scalar, std::size_t /*offset*/) { scalars.push_back(as_value(scalar)); });
  return scalars;
}

Value from_scalars(Type type, std::span<const Value> scalars) {
  if (scalars.size() != type.scalars()) builder().fail(fmt::format("{} has {} scalars", type.name(), type.scalars()));
  auto next = scalars.begin();
  return as_value(build(type, 0, [&](Type /*scalar*/, std::size_t /*offset*/) { return use(*next++); }));
}

ir::Expr map_scalars(ir::Expr model, FunctionRef<ir::Expr(ir::Expr)> each) {
  const Type type = model.type();
  if (type.is_scalar()) return each(model);
  std::vector<ir::Id> parts(type.parts());
  for (std::uint32_t i = 0; i < parts.size(); ++i) parts[i] = map_scalars(builder().extract(model, i), each);
  const bool is_array = type.kind() == Type::array;
  return builder().compose(is_array ? Type::array_of(builder()[parts[0]].type(), type.parts()) : type, parts);
}

std::vector<Value> words_of(Value value) {
  std::vector<ir::Piece> pieces;
  visit(use(value), 0, [&](ir::Expr scalar, std::size_t offset) {
    pieces.push_back({offset, static_cast<std::uint32_t>(scalar.type().size()), ir::to_word(scalar)});
  });
  std::vector<Value> words;
  for (const ir::Expr word : ir::pack_words(builder(), pieces, value.type().size())) words.push_back(as_value(word));
  return words;
}

Value from_words(Type type, std::span<const Value> words) {
  if (words.size() * 4 < type.size()) builder().fail(fmt::format("{} has {} bytes", type.name(), type.size()));
  return as_value(build(type, 0, [&](Type scalar, std::size_t offset) {
    const auto word = [&](std::uint64_t i) { return use(words[i]); };
    return ir::from_word(ir::unpack(word, offset, scalar.size()), scalar);
  }));
}

Value bitcast(Value value, Type to) {
  const Type from = value.type();
  if (from.size() != to.size()) builder().fail(fmt::format("{} and {} differ in size", from.name(), to.name()));
  if (from.is_scalar() && to.is_scalar()) return as_value(ir::from_word(ir::to_word(use(value)), to));
  return from_words(to, words_of(value));
}

}  // namespace trace
}  // namespace weft
