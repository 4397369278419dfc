// WGSL's types, with their layout. Equal types are one object.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "weft/type.hpp"

namespace weft::wgsl {

using IrType = weft::Type;

enum class Space : std::uint8_t { function, private_, workgroup, uniform, storage, immediate };
std::string_view name_of(Space space);
inline bool is_bound(Space space) { return space >= Space::uniform; }

struct Type;

struct Member {
  std::string_view name;
  const Type* type = nullptr;
  std::uint64_t alignment = 0;  ///< 0 stands for the type's own, and so for the size.
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
};

struct Type {
  /// An abstract number prefers the earlier of the kinds after it. The 64-bit kinds are wgpu's extension.
  enum Kind : std::uint8_t {
    none,
    boolean,
    abstract_int,
    i32,
    u32,
    i64,
    u64,
    abstract_float,
    f32,
    f16,
    f64,
    vector,
    matrix,
    array,
    structure,
    atomic,
    pointer
  };
  /// The structs that built-in functions return.
  enum class Result : std::uint8_t { none, frexp, modf, exchange };

  Kind kind = none;
  const Type* element = nullptr;   ///< The component, column or element, or what an atomic or a pointer holds.
  std::uint32_t count = 0;         ///< Of those; 0 for an array whose length is not known yet.
  const void* sized_by = nullptr;  ///< Tells apart the arrays whose length is an override expression.
  Space space = {};
  bool writable = false;
  Result result = Result::none;
  std::string_view struct_name = {};
  std::vector<Member> members = {};

  Kind scalar = none;      ///< What it is made of; none for a pointer or a user's struct.
  std::uint64_t size = 0;  ///< With one element of a run-time array.
  std::uint64_t alignment = 1;
  std::uint64_t scalars = 0;
  std::uint32_t depth = 0;
  bool is_constructible = false;
  bool is_shareable = false;  ///< With the host.
  bool is_open = false;       ///< It is or ends in a run-time array.
  bool has_atomic = false;
  bool has_array = false;

  bool is_scalar() const { return kind >= boolean && kind <= f64; }
  bool is_abstract() const { return scalar == abstract_int || scalar == abstract_float; }
  /// These two look at `scalar`.
  bool of_integers() const { return scalar >= abstract_int && scalar <= u64; }
  bool of_floats() const { return scalar >= abstract_float && scalar <= f64; }
  /// A scalar, vector or matrix.
  bool is_small() const { return kind >= boolean && kind <= matrix; }

  /// The parts of a composite are its members or its elements.
  std::uint32_t parts() const { return kind == structure ? static_cast<std::uint32_t>(members.size()) : count; }
  const Type& part(std::uint32_t index) const { return kind == structure ? *members[index].type : *element; }
  std::uint64_t scalars_before(std::uint32_t index) const;
  /// The kind of one of all the scalars that it holds.
  Kind scalar_at(std::uint64_t index) const;
  std::uint64_t stride() const;

  std::string name() const;
  /// Vectors and matrices are arrays there, and an atomic is its scalar.
  IrType in_ir() const;

  mutable IrType cached_ir = {};
};

/// Abstract numbers have 64 bits.
IrType in_ir(Type::Kind scalar);
std::string_view name_of(Type::Kind scalar);
/// Whether a number takes the other kind by itself.
bool converts(Type::Kind from, Type::Kind to);

constexpr std::uint64_t round_up(std::uint64_t n, std::uint64_t step) { return (n + step - 1) / step * step; }

/// Owns the types of a module. It lays them out, and leaves it to the checker to say which are allowed.
class Types {
 public:
  Types();
  Types(const Types&) = delete;
  Types& operator=(const Types&) = delete;

  const Type& scalar(Type::Kind kind) const { return types_[kind]; }
  /// The scalar itself if `count` is 1.
  const Type& vector(Type::Kind kind, std::uint32_t count);
  const Type& matrix(Type::Kind kind, std::uint32_t columns, std::uint32_t rows);
  const Type& array(const Type& element, std::uint32_t count, const void* sized_by = nullptr);
  const Type& atomic(const Type& held);
  const Type& pointer(Space space, const Type& held, bool writable);
  /// A new type every time.
  const Type& structure(std::string_view name, std::vector<Member> members);
  const Type& result(Type::Result which, const Type& of);

  /// The same shape, made of another scalar.
  const Type& made_of(const Type& type, Type::Kind kind);
  const Type& concrete(const Type& type);
  /// Whether a value takes the other type by itself.
  bool converts(const Type& from, const Type& to);

 private:
  const Type& intern(Type type);
  const Type& add(Type type);

  std::deque<Type> types_;
  std::map<std::tuple<Type::Kind, const Type*, std::uint32_t, const void*, Space, bool, Type::Result>, const Type*>
      interned_;
};

}  // namespace weft::wgsl
