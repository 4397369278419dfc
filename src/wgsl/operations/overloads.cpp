#include "wgsl/operations/overloads.hpp"

#include <algorithm>

#include "wgsl/limits.hpp"

namespace weft::wgsl {
namespace {

/// One attempt at one signature.
class Match {
 public:
  explicit Match(Types& types) : types_(types) {}

  bool accepts(Slot slot, const Type& type) {
    const std::uint32_t length = type.is_scalar() ? 1 : (type.kind == Type::vector ? type.count : 0);
    const bool is_matrix = type.kind == Type::matrix;
    const auto shaped = [&](std::uint32_t& variable) { return length > 1 && bind(variable, length) && join(type); };
    const auto made_of = [&](Type::Kind kind) { return length != 0 && converts(type.scalar, kind); };
    switch (slot) {
      case Slot::any: return length != 0 && bind(length_, length) && join(type);
      case Slot::scalar: return length == 1 && join(type);
      case Slot::vector: return shaped(length_);
      case Slot::vector2: return length == 2 && join(type);
      case Slot::vector3: return length == 3 && join(type);
      case Slot::vector4: return length == 4 && join(type);
      case Slot::any_bool: return made_of(Type::boolean) && bind(length_, length);
      case Slot::any_u32: return made_of(Type::u32) && bind(length_, length);
      case Slot::any_i32:
        may_be_abstract = may_be_abstract && type.is_abstract();
        return made_of(Type::i32) && bind(length_, length);
      case Slot::boolean: return length == 1 && made_of(Type::boolean);
      case Slot::u32: return length == 1 && made_of(Type::u32);
      case Slot::lane: lane_ = type.kind == Type::u32 ? Type::u32 : Type::i32; return length == 1 && made_of(lane_);
      case Slot::square: return is_matrix && type.count == type.element->count && accepts(Slot::matrix, type);
      case Slot::matrix:
        return is_matrix && bind(columns_, type.count) && bind(rows_, type.element->count) && join(type);
      case Slot::factor:
        return is_matrix && bind(columns_, type.element->count) && bind(outer_, type.count) && join(type);
      case Slot::column: return shaped(rows_);
      case Slot::row: return shaped(columns_);
      default: return type.kind == Type::pointer && accepts_pointer(slot, type);
    }
  }

  /// Settles S as the first kind of the domain that all the arguments can take.
  bool choose(Domain domain) {
    if (!may_be_abstract) domain &= domains::concrete;
    if (columns_ != 0) domain &= domains::floats;
    for (int number = Type::boolean; number <= Type::f64; ++number) {
      const auto kind = static_cast<Type::Kind>(number);
      if ((domain & domain_of(kind)) == 0 || (scalar_ != Type::none && !converts(scalar_, kind))) continue;
      scalar_ = kind;
      return true;
    }
    return false;
  }

  const Type& type_of(Slot slot) const {
    switch (slot) {
      case Slot::nothing: return types_.scalar(Type::none);
      case Slot::any:
      case Slot::vector: return types_.vector(scalar_, length_);
      case Slot::scalar: return types_.scalar(scalar_);
      case Slot::vector2: return types_.vector(scalar_, 2);
      case Slot::vector3: return types_.vector(scalar_, 3);
      case Slot::vector4: return types_.vector(scalar_, 4);
      case Slot::any_bool: return types_.vector(Type::boolean, length_);
      case Slot::any_u32: return types_.vector(Type::u32, length_);
      case Slot::any_i32:
        return types_.vector(scalar_ == Type::abstract_float ? Type::abstract_int : Type::i32, length_);
      case Slot::boolean: return types_.scalar(Type::boolean);
      case Slot::u32: return types_.scalar(Type::u32);
      case Slot::i32: return types_.scalar(Type::i32);
      case Slot::lane: return types_.scalar(lane_);
      case Slot::ballot: return types_.vector(Type::u32, 4);
      case Slot::square:
      case Slot::matrix: return types_.matrix(scalar_, columns_, rows_);
      case Slot::column: return types_.vector(scalar_, rows_);
      case Slot::row: return types_.vector(scalar_, columns_);
      case Slot::transposed: return types_.matrix(scalar_, rows_, columns_);
      case Slot::factor: return types_.matrix(scalar_, outer_, columns_);
      case Slot::product: return types_.matrix(scalar_, outer_, rows_);
      case Slot::frexp_result: return types_.result(Type::Result::frexp, type_of(Slot::any));
      case Slot::modf_result: return types_.result(Type::Result::modf, type_of(Slot::any));
      case Slot::exchange_result: return types_.result(Type::Result::exchange, type_of(Slot::scalar));
      case Slot::pointee:
        return pointer_->element->kind == Type::atomic ? *pointer_->element->element : *pointer_->element;
      default: return *pointer_;
    }
  }

  bool may_be_abstract = true;

 private:
  static bool bind(std::uint32_t& variable, std::uint32_t value) {
    if (variable == 0) variable = value;
    return variable == value;
  }

  bool join(const Type& type) {
    if (scalar_ == Type::none || converts(scalar_, type.scalar)) scalar_ = type.scalar;
    return converts(type.scalar, scalar_);
  }

  bool accepts_pointer(Slot slot, const Type& type) {
    pointer_ = &type;
    const Type& held = *type.element;
    if (slot == Slot::array_pointer) return held.kind == Type::array && held.is_open;
    if (slot == Slot::atomic_pointer) return held.kind == Type::atomic && type.writable && join(*held.element);
    return type.space == Space::workgroup && held.scalars <= max_constant_scalars &&
           (held.is_constructible || held.kind == Type::atomic);
  }

  Types& types_;
  Type::Kind scalar_ = Type::none;
  Type::Kind lane_ = Type::none;
  std::uint32_t length_ = 0;
  std::uint32_t columns_ = 0;
  std::uint32_t rows_ = 0;
  std::uint32_t outer_ = 0;
  const Type* pointer_ = nullptr;
};

std::string_view describe(Slot slot) {
  switch (slot) {
    case Slot::any: return "T";
    case Slot::scalar: return "S";
    case Slot::vector: return "vecN<S>";
    case Slot::vector2: return "vec2<S>";
    case Slot::vector3: return "vec3<S>";
    case Slot::vector4: return "vec4<S>";
    case Slot::any_bool: return "bool in the shape of T";
    case Slot::any_u32: return "u32 in the shape of T";
    case Slot::any_i32: return "i32 in the shape of T";
    case Slot::boolean: return "bool";
    case Slot::u32: return "u32";
    case Slot::lane: return "i32 or u32";
    case Slot::square: return "matCxC<S>";
    case Slot::matrix: return "matCxR<S>";
    case Slot::column: return "vecR<S>";
    case Slot::row: return "vecC<S>";
    case Slot::factor: return "matKxC<S>";
    case Slot::atomic_pointer: return "a pointer to atomic<S>";
    case Slot::array_pointer: return "a pointer to a run-time array";
    default: return "a pointer to workgroup memory";
  }
}

}  // namespace

std::optional<Overload> resolve_overload(Types& types, const Operation& operation,
                                         std::span<Expression* const> operands) {
  for (const Signature& signature : operation.signatures) {
    Match match(types);
    bool fits = signature.parameters.size() == operands.size();
    for (std::size_t i = 0; fits && i < operands.size(); ++i) {
      fits = match.accepts(signature.parameters[i], *operands[i]->type);
      if (operands[i]->stage != Stage::constant) match.may_be_abstract = false;
    }
    if (!fits || !match.choose(operation.domain)) continue;
    Overload overload{.result = &match.type_of(signature.result)};
    for (std::size_t i = 0; i < operands.size(); ++i) overload.parameters[i] = &match.type_of(signature.parameters[i]);
    return overload;
  }
  return std::nullopt;
}

std::string describe_signatures(const Operation& operation) {
  std::string text;
  for (const Signature& signature : operation.signatures) {
    text += text.empty() ? "(" : " or (";
    for (const Slot slot : signature.parameters) text.append(text.ends_with('(') ? "" : ", ").append(describe(slot));
    text += ')';
  }
  const bool has_any = text.contains('T');
  if (!has_any && !text.contains('S')) return text;
  std::string kinds;
  for (const Type::Kind kind : {Type::boolean, Type::i32, Type::u32, Type::f32, Type::f16}) {
    if ((operation.domain & domain_of(kind)) != 0) kinds.append(kinds.empty() ? "" : " or ").append(name_of(kind));
  }
  return fmt::format("{}, where S is {}{}", text, kinds, has_any ? ", and T is S or vecN<S>" : "");
}

}  // namespace weft::wgsl
