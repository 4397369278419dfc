// From what is written to types, address spaces and access modes.
#include <algorithm>
#include <utility>

#include "wgsl/check/checker.hpp"
#include "wgsl/limits.hpp"

namespace weft::wgsl {
namespace {

Type::Kind scalar_named(std::string_view word) {
  for (const Type::Kind kind :
       {Type::f32, Type::u32, Type::i32, Type::boolean, Type::f16, Type::u64, Type::i64, Type::f64}) {
    if (word == name_of(kind)) return kind;
  }
  return Type::none;
}

/// Of the letter that ends vec3f or mat2x2h.
Type::Kind suffix_kind(std::string_view word) {
  if (word.ends_with('f') || word.ends_with('h')) return word.ends_with('f') ? Type::f32 : Type::f16;
  if (!word.starts_with("vec")) return Type::none;
  return word.ends_with('i') ? Type::i32 : (word.ends_with('u') ? Type::u32 : Type::none);
}

bool is_enumerant(const Expression& name) {
  return name.kind == Expression::name && name.symbol == nullptr && name.templates.empty();
}

}  // namespace

const Type& Checker::type(Expression& name) {
  if (name.kind != Expression::name) source_.fail(name.span, "expected a type");
  if (const Type* found = find_type(name)) return *found;
  if (name.symbol != nullptr) source_.fail(name.word, "'{}' is not a type", name.word);
  if (shape_named(name.word) != nullptr || name.word == "array") {
    source_.fail(name.word, "'{}' needs the type of its elements, as in {}<f32>", name.word, name.word);
  }
  fail_unknown(name, "type");
}

const Type* Checker::find_type(Expression& name) {
  const Span word = name.word;
  const Type* plain = nullptr;
  if (name.symbol != nullptr) {
    if (name.symbol->kind == Symbol::alias || name.symbol->kind == Symbol::structure) plain = name.symbol->type;
  } else if (const Type::Kind kind = scalar_named(word)) {
    plain = &types_.scalar(kind);
  } else if (const Type* shape = shape_named(word)) {
    return name.templates.empty() ? nullptr : &shaped_type(name, *shape);
  } else if (const Type* stem = shape_named(word.substr(0, word.size() - 1)); stem && suffix_kind(word) != Type::none) {
    plain = &types_.made_of(*stem, suffix_kind(word));
  } else if (word == "array") {
    return name.templates.empty() ? nullptr : &array_type(name);
  } else if (word == "ptr") {
    return &pointer_type(name);
  } else if (word == "atomic") {
    const Type* held = name.templates.size() == 1 ? &type(*name.templates[0]) : nullptr;
    if (held == nullptr || !held->is_scalar() || !(held->of_integers() || held->kind == Type::f32)) {
      source_.fail(name.span, "an atomic is atomic<u32> or atomic<i32>");
    }
    return &types_.atomic(*held);
  }
  if (plain == nullptr) return nullptr;
  if (!name.templates.empty()) source_.fail(word, "'{}' takes no template arguments", word);
  if (plain->scalar == Type::f16) require_f16(word);
  return plain;
}

const Type* Checker::shape_named(std::string_view word) {
  const auto side = [&](std::size_t i) {
    return word[i] >= '2' && word[i] <= '4' ? static_cast<std::uint32_t>(word[i] - '0') : 0;
  };
  if (word.size() == 4 && word.starts_with("vec") && side(3) != 0) return &types_.vector(Type::f32, side(3));
  const bool is_matrix = word.size() == 6 && word.starts_with("mat") && word[4] == 'x' && side(3) * side(5) != 0;
  return is_matrix ? &types_.matrix(Type::f32, side(3), side(5)) : nullptr;
}

const Type& Checker::shaped_type(Expression& name, const Type& shape) {
  if (name.templates.size() != 1) source_.fail(name.span, "'{}' takes one template argument", name.word);
  const Type& component = type(*name.templates[0]);
  if (!component.is_scalar() || (shape.kind == Type::matrix && !component.of_floats())) {
    source_.fail(name.templates[0]->span, "'{}' cannot be made of {}", name.word, component.name());
  }
  return types_.made_of(shape, component.kind);
}

const Type& Checker::array_type(Expression& name) {
  if (name.templates.size() > 2) source_.fail(name.span, "an array takes only a type and a length");
  const Type& element = type(*name.templates[0]);
  if (element.kind == Type::pointer || element.is_open || element.sized_by != nullptr) {
    source_.fail(name.templates[0]->span, "an array cannot be made of {}", element.name());
  }
  std::int64_t count = 0;
  const void* sized_by = nullptr;
  if (name.templates.size() == 2) {
    Expression& length = *name.templates[1];
    // A type has its length even where values are not worked out, and the same one in every declaration.
    const bool is_named = length.kind == Expression::name;
    const Evaluation outer =
        std::exchange(evaluation_, is_named ? Evaluation::overrides : std::max(evaluation_, Evaluation::constants));
    const auto known = integer(length, Stage::pipeline, "the length of an array");
    evaluation_ = outer;
    if (known && (*known < 1 || *known > 0xffff'ffff))
      source_.fail(length.span, "the length of an array cannot be {}", *known);
    count = known.value_or(0);
    if (length.stage == Stage::pipeline) sized_by = is_named ? static_cast<const void*>(length.symbol) : &length;
  }
  const Type& array = types_.array(element, static_cast<std::uint32_t>(count), sized_by);
  require_within_limits(name.span, array);
  return array;
}

const Type& Checker::pointer_type(Expression& name) {
  const std::vector<Expression*>& given = name.templates;
  if (given.size() < 2 || given.size() > 3) source_.fail(name.span, "a pointer is written as ptr<function, f32>");
  const Space space = address_space(*given[0]);
  const Type& held = type(*given[1]);
  const bool writable = is_writable(space, given.size() == 3 ? given[2] : nullptr);
  check_store_type(given[1]->span, held, space, writable);
  return types_.pointer(space, held, writable);
}

void Checker::require_within_limits(Span where, const Type& type) const {
  if (type.depth > max_type_nesting) source_.fail(where, "this type is nested over {} deep", max_type_nesting);
  if (type.size > max_type_bytes || (type.kind == Type::array && type.stride() > max_type_bytes)) {
    source_.fail(where, "this type has over {} bytes", max_type_bytes);
  }
}

void Checker::require_f16(Span where) const {
  if (!is_enabled("f16")) source_.fail(where, "f16 needs 'enable f16;' at the top of the source");
}

Space Checker::address_space(const Expression& name) const {
  if (is_enumerant(name)) {
    if (name.word == "push_constant") return Space::immediate;
    for (int space = 0; space <= static_cast<int>(Space::immediate); ++space) {
      if (name.word == name_of(static_cast<Space>(space))) return static_cast<Space>(space);
    }
  }
  source_.fail(name.span, "expected an address space: function, private, workgroup, uniform or storage");
}

bool Checker::is_writable(Space space, const Expression* access) const {
  if (access == nullptr) return !is_bound(space);
  if (space != Space::storage) source_.fail(access->span, "only storage takes an access mode");
  if (!is_enumerant(*access) || (access->word != "read" && access->word != "read_write")) {
    source_.fail(access->span, "expected an access mode: read or read_write");
  }
  return access->word == "read_write";
}

}  // namespace weft::wgsl
