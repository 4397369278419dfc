#include "weft/type.hpp"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "ir/hash.hpp"
#include "weft/error.hpp"

namespace weft {

struct Type::Aggregate {
  std::string name = {};  // Of a struct.
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::uint32_t parts = 0;
  std::uint32_t stride = 0;
  std::vector<Field> fields;  // An array has one, which stands for every element.
  std::size_t scalars = 0;
  std::uint64_t hash = 0;
};

namespace {

struct ScalarTraits {
  std::string_view name;
  std::size_t size;
};

// clang-format off
constexpr std::array<ScalarTraits, Type::array> scalar_traits{{
    {"none", 0}, {"bool", 1}, {"u8", 1}, {"i8", 1}, {"u16", 2}, {"i16", 2}, {"u32", 4}, {"i32", 4},
    {"u64", 8}, {"i64", 8}, {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}}};
// clang-format on

}  // namespace

Type Type::intern(Kind kind, Aggregate aggregate) {
  ir::Hasher hasher;
  hasher.add(kind, aggregate.size, aggregate.alignment, aggregate.parts, aggregate.stride).add_text(aggregate.name);
  for (const Field& field : aggregate.fields) hasher.add(field.type.hash(), field.offset).add_text(field.name);
  const ir::Hash hash = hasher.finish();
  aggregate.hash = hash.low;

  // Never destroyed, so that a global kernel or buffer may outlive every other static.
  static auto& table = *new std::unordered_map<ir::Hash, Aggregate, ir::Hash::Fold>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Type type(kind);
  type.aggregate_ = &table.try_emplace(hash, std::move(aggregate)).first->second;
  return type;
}

Type Type::array_of(Type element, std::uint32_t length, std::uint32_t stride) {
  if (stride == 0) stride = static_cast<std::uint32_t>(element.size());
  if (stride < element.size() || stride == 0) {
    throw InvalidArgument(fmt::format("an array of {} cannot have a stride of {} bytes", element.name(), stride));
  }
  return intern(array, {.size = std::size_t{length} * stride,
                        .alignment = element.alignment(),
                        .parts = length,
                        .stride = stride,
                        .fields = {{"", element, 0}},
                        .scalars = length * element.scalars()});
}

Type Type::struct_of(std::string_view name, std::size_t size, std::size_t alignment, std::span<const Field> fields) {
  std::size_t scalars = 0;
  for (const Field& field : fields) {
    if (field.offset + field.type.size() > size) {
      throw InvalidArgument(fmt::format("field {} lies outside the {} bytes of {}", field.name, size, name));
    }
    if (field.offset % field.type.alignment() != 0 || alignment % field.type.alignment() != 0) {
      throw Unsupported(fmt::format("{} is packed: its field {} at offset {} needs an alignment of {}", name,
                                    field.name, field.offset, field.type.alignment()));
    }
    scalars += field.type.scalars();
  }
  return intern(structure, {.name = std::string(name),
                            .size = size,
                            .alignment = alignment,
                            .parts = static_cast<std::uint32_t>(fields.size()),
                            .fields = {fields.begin(), fields.end()},
                            .scalars = scalars});
}

Type Type::integer(std::size_t bytes, bool is_signed) {
  switch (bytes) {
    case 1: return is_signed ? i8 : u8;
    case 2: return is_signed ? i16 : u16;
    case 4: return is_signed ? i32 : u32;
    case 8: return is_signed ? i64 : u64;
    default: throw InvalidArgument(fmt::format("there is no integer of {} bytes", bytes));
  }
}

std::size_t Type::size() const { return aggregate_ ? aggregate_->size : scalar_traits[kind_].size; }
std::size_t Type::alignment() const { return aggregate_ ? aggregate_->alignment : size(); }
std::uint32_t Type::parts() const { return aggregate_ ? aggregate_->parts : 0; }
Type Type::part(std::uint32_t index) const { return aggregate_->fields.at(kind_ == array ? 0 : index).type; }
std::string_view Type::field_name(std::uint32_t index) const { return aggregate_->fields.at(index).name; }
std::size_t Type::scalars() const { return aggregate_ ? aggregate_->scalars : 1; }
std::uint64_t Type::hash() const { return aggregate_ ? aggregate_->hash : std::uint64_t{kind_}; }

std::string Type::name() const {
  if (kind_ == array) return parts() == 0 ? part(0).name() + "[]" : fmt::format("{}[{}]", part(0).name(), parts());
  return aggregate_ ? aggregate_->name : std::string(scalar_traits[kind_].name);
}

std::size_t Type::offset(std::uint32_t index) const {
  return kind_ == array ? std::size_t{index} * aggregate_->stride : aggregate_->fields.at(index).offset;
}

}  // namespace weft
