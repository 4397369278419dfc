// Types at run time, with their byte layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace weft {

struct Field;

/// A scalar, an array or a struct. A cheap value: equal descriptions give equal types.
/// Vectors are arrays, matrices are arrays of columns, and an enum is its underlying integer.
class Type {
 public:
  enum Kind : std::uint8_t {
    none,
    boolean,
    u8,
    i8,
    u16,
    i16,
    u32,
    i32,
    u64,
    i64,
    f16,
    bf16,
    f32,
    f64,
    array,
    structure
  };

  constexpr Type(Kind scalar = none) : kind_(scalar) {}
  /// A length of 0 is one that only the launch knows. A stride of 0 is the element's size.
  static Type array_of(Type element, std::uint32_t length, std::uint32_t stride = 0);
  static Type struct_of(std::string_view name, std::size_t size, std::size_t alignment, std::span<const Field> fields);
  static Type integer(std::size_t bytes, bool is_signed);

  constexpr Kind kind() const { return kind_; }
  constexpr bool is_scalar() const { return kind_ >= boolean && kind_ <= f64; }
  constexpr bool is_aggregate() const { return kind_ >= array; }
  constexpr bool is_integer() const { return kind_ >= u8 && kind_ <= i64; }
  constexpr bool is_signed() const { return is_integer() && kind_ % 2 == 1; }
  constexpr bool is_float() const { return kind_ >= f16 && kind_ <= f64; }

  std::size_t size() const;
  std::size_t alignment() const;
  unsigned bits() const { return static_cast<unsigned>(8 * size()); }

  /// The parts of an aggregate are its elements or its fields.
  std::uint32_t parts() const;
  Type part(std::uint32_t index) const;
  std::size_t offset(std::uint32_t index) const;
  std::string_view field_name(std::uint32_t index) const;
  /// How many scalars the type holds, at any depth.
  std::size_t scalars() const;

  std::string name() const;
  /// The same in every process.
  std::uint64_t hash() const;

  friend constexpr bool operator==(Type, Type) = default;

 private:
  struct Aggregate;
  static Type intern(Kind kind, Aggregate aggregate);

  Kind kind_;
  const Aggregate* aggregate_ = nullptr;
};

struct Field {
  std::string name;
  Type type;
  std::size_t offset;
};

}  // namespace weft
