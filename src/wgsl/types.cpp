#include "wgsl/types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace weft::wgsl {
namespace {

void lay_out_elements(Type& type) {
  const Type& element = *type.element;
  type.scalar = element.scalar;
  type.depth = element.depth + 1;
  type.scalars = element.scalars * type.count;
  type.alignment = type.kind == Type::vector ? element.size * std::bit_ceil(type.count) : element.alignment;
  type.size = type.stride() * std::max(type.count, 1U);
  type.is_open = type.count == 0 && type.sized_by == nullptr;
  type.is_constructible = element.is_constructible && !type.is_open && type.sized_by == nullptr;
  type.is_shareable = element.is_shareable;
  type.has_atomic = element.has_atomic;
  type.has_array = type.kind == Type::array;
}

void lay_out_members(Type& type) {
  type.is_constructible = type.is_shareable = true;
  for (Member& member : type.members) {
    const Type& part = *member.type;
    if (member.alignment == 0) member.alignment = part.alignment;
    if (member.size == 0) member.size = part.size;
    member.offset = round_up(type.size, member.alignment);
    type.size = member.offset + member.size;
    type.alignment = std::max(type.alignment, member.alignment);
    type.scalars += part.scalars;
    type.depth = std::max(type.depth, part.depth + 1);
    type.is_open = part.is_open;
    type.is_constructible = type.is_constructible && part.is_constructible;
    type.is_shareable = type.is_shareable && part.is_shareable;
    type.has_atomic = type.has_atomic || part.has_atomic;
    type.has_array = type.has_array || part.has_array;
  }
  type.size = round_up(type.size, type.alignment);
}

std::vector<Member> result_members(Types& types, Type::Result which, const Type& of) {
  if (which == Type::Result::modf) return {{"fract", &of}, {"whole", &of}};
  if (which == Type::Result::exchange) return {{"old_value", &of}, {"exchanged", &types.scalar(Type::boolean)}};
  return {{"fract", &of}, {"exp", &types.made_of(of, of.is_abstract() ? Type::abstract_int : Type::i32)}};
}

}  // namespace

std::string_view name_of(Space space) {
  constexpr std::array names{"function", "private", "workgroup", "uniform", "storage", "immediate"};
  return names[static_cast<std::size_t>(space)];
}

std::string_view name_of(Type::Kind scalar) {
  static constexpr std::array<std::string_view, Type::vector> names{
      "nothing", "bool", "abstract-int", "i32", "u32", "i64", "u64", "abstract-float", "f32", "f16", "f64"};
  return names[scalar];
}

IrType in_ir(Type::Kind scalar) {
  static constexpr std::array kinds{IrType::none, IrType::boolean, IrType::i64, IrType::i32, IrType::u32, IrType::i64,
                                    IrType::u64,  IrType::f64,     IrType::f32, IrType::f16, IrType::f64};
  return kinds[scalar];
}

bool converts(Type::Kind from, Type::Kind to) {
  return from == to || ((from == Type::abstract_int || from == Type::abstract_float) && to > from && to <= Type::f64);
}

std::uint64_t Type::scalars_before(std::uint32_t index) const {
  if (kind != structure) return index * element->scalars;
  std::uint64_t before = 0;
  for (std::uint32_t i = 0; i < index; ++i) before += part(i).scalars;
  return before;
}

Type::Kind Type::scalar_at(std::uint64_t index) const {
  if (is_small()) return scalar;
  if (kind != structure) return element->scalar_at(index % element->scalars);
  std::uint32_t i = 0;
  for (; index >= part(i).scalars; ++i) index -= part(i).scalars;
  return part(i).scalar_at(index);
}

std::uint64_t Type::stride() const { return round_up(element->size, element->alignment); }

std::string Type::name() const {
  switch (kind) {
    case vector: return fmt::format("vec{}<{}>", count, name_of(scalar));
    case matrix: return fmt::format("mat{}x{}<{}>", count, element->count, name_of(scalar));
    case array:
      if (is_open) return fmt::format("array<{}>", element->name());
      return fmt::format("array<{}, {}>", element->name(), sized_by != nullptr ? "override" : std::to_string(count));
    case structure:
      return result == Result::none ? std::string(struct_name) : fmt::format("{}<{}>", struct_name, element->name());
    case atomic: return fmt::format("atomic<{}>", element->name());
    case pointer:
      return fmt::format("ptr<{}, {}{}>", name_of(space), element->name(),
                         space != Space::storage ? "" : (writable ? ", read_write" : ", read"));
    default: return std::string(name_of(kind));
  }
}

IrType Type::in_ir() const {
  if (is_scalar()) return wgsl::in_ir(kind);
  if (kind == atomic) return element->in_ir();
  if (cached_ir != IrType::none) return cached_ir;
  if (kind != structure) {
    return cached_ir = IrType::array_of(element->in_ir(), count, static_cast<std::uint32_t>(stride()));
  }
  // The IR is told only the alignment of the scalars, so that a slice may start at any of them.
  std::size_t scalar_alignment = 1;
  std::vector<Field> fields;
  for (const Member& member : members) {
    fields.push_back({std::string(member.name), member.type->in_ir(), member.offset});
    scalar_alignment = std::max(scalar_alignment, fields.back().type.alignment());
  }
  return cached_ir = IrType::struct_of(name(), size, scalar_alignment, fields);
}

Types::Types() {
  types_.emplace_back();
  for (int number = Type::boolean; number <= Type::f64; ++number) {
    const auto kind = static_cast<Type::Kind>(number);
    const std::uint64_t size = kind == Type::boolean ? 4 : in_ir(kind).size();
    types_.push_back({.kind = kind,
                      .scalar = kind,
                      .size = size,
                      .alignment = size,
                      .scalars = 1,
                      .is_constructible = true,
                      .is_shareable = kind != Type::boolean});
  }
}

const Type& Types::add(Type type) {
  if (type.kind == Type::structure) {
    lay_out_members(type);
  } else if (type.kind == Type::atomic) {
    type.size = type.alignment = type.element->size;
    type.scalars = 1;
    type.is_shareable = type.has_atomic = true;
  } else if (type.kind != Type::pointer) {
    lay_out_elements(type);
  }
  return types_.emplace_back(std::move(type));
}

const Type& Types::intern(Type type) {
  const Type*& known =
      interned_[{type.kind, type.element, type.count, type.sized_by, type.space, type.writable, type.result}];
  if (known == nullptr) known = &add(std::move(type));
  return *known;
}

const Type& Types::vector(Type::Kind kind, std::uint32_t count) {
  return count == 1 ? scalar(kind) : intern({.kind = Type::vector, .element = &scalar(kind), .count = count});
}

const Type& Types::matrix(Type::Kind kind, std::uint32_t columns, std::uint32_t rows) {
  return intern({.kind = Type::matrix, .element = &vector(kind, rows), .count = columns});
}

const Type& Types::array(const Type& element, std::uint32_t count, const void* sized_by) {
  return intern({.kind = Type::array, .element = &element, .count = count, .sized_by = sized_by});
}

const Type& Types::atomic(const Type& held) { return intern({.kind = Type::atomic, .element = &held}); }

const Type& Types::pointer(Space space, const Type& held, bool writable) {
  return intern({.kind = Type::pointer, .element = &held, .space = space, .writable = writable});
}

const Type& Types::structure(std::string_view name, std::vector<Member> members) {
  return add({.kind = Type::structure, .struct_name = name, .members = std::move(members)});
}

const Type& Types::result(Type::Result which, const Type& of) {
  constexpr std::array names{"", "frexp_result", "modf_result", "atomic_compare_exchange_result"};
  return intern({.kind = Type::structure,
                 .element = &of,
                 .result = which,
                 .struct_name = names[static_cast<std::size_t>(which)],
                 .members = result_members(*this, which, of),
                 .scalar = of.scalar});
}

const Type& Types::made_of(const Type& type, Type::Kind kind) {
  if (type.scalar == kind) return type;
  if (type.is_scalar()) return scalar(kind);
  const Type& element = made_of(*type.element, kind);
  if (type.kind == Type::structure) return result(type.result, element);
  return intern({.kind = type.kind, .element = &element, .count = type.count});
}

const Type& Types::concrete(const Type& type) {
  return type.is_abstract() ? made_of(type, type.of_floats() ? Type::f32 : Type::i32) : type;
}

bool Types::converts(const Type& from, const Type& to) {
  return &from == &to ||
         (from.is_abstract() && wgsl::converts(from.scalar, to.scalar) && &made_of(from, to.scalar) == &to);
}

}  // namespace weft::wgsl
