// Arrays must have equal strides, and structs must have their fields at equal offsets. Where the shapes differ, as with
// `float x, y, z` for a vec3f, the C++ side must be an unbroken run of the one kind of scalar that the shader has
// there.
#include "api/wgsl_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weft {
namespace {

bool is_array(Type type) { return type.kind() == Type::array; }
bool is_struct(Type type) { return type.kind() == Type::structure; }

/// None if it has several kinds.
Type only_scalar(Type type) {
  if (type.is_scalar()) return type;
  const Type first = only_scalar(type.part(0));
  for (std::uint32_t i = 1; is_struct(type) && i < type.parts(); ++i) {
    if (only_scalar(type.part(i)) != first) return {};
  }
  return first;
}

/// The end of its last scalar, with one element in a run-time array.
std::size_t extent(Type type) {
  if (type.is_scalar()) return type.size();
  const std::uint32_t last = std::max(type.parts(), 1U) - 1;
  return type.offset(last) + extent(type.part(last));
}

/// Where the run of such scalars that starts at `offset` ends. An array of length 0 has no end.
std::size_t run_end(Type type, Type scalar, std::size_t offset) {
  if (type.is_scalar()) return type == scalar && offset == 0 ? type.size() : offset;
  if (is_array(type)) {
    const std::size_t stride = type.offset(1);
    if (run_end(type.part(0), scalar, 0) == stride) return type.parts() == 0 ? SIZE_MAX : type.size();
    const std::size_t start = offset / stride * stride;
    return start + run_end(type.part(0), scalar, offset - start);
  }
  for (std::uint32_t i = 0; i < type.parts(); ++i) {
    const std::size_t start = type.offset(i);
    if (offset >= start && offset < start + type.part(i).size())
      offset = start + run_end(type.part(i), scalar, offset - start);
  }
  return offset;
}

bool covers(Type host, std::size_t offset, Type shader) {
  return only_scalar(shader) != Type::none && run_end(host, only_scalar(shader), offset) >= offset + extent(shader);
}

std::string difference(Type shader, Type host, const std::string& path);

template <class Predicate>
std::uint32_t find_field(Type type, const Predicate& matches) {
  std::uint32_t i = 0;
  while (i < type.parts() && !matches(i)) ++i;
  return i;
}

/// Fields are paired by name; failing that, by position if there are as many; and failing that, by offset.
std::string field_difference(Type shader, std::uint32_t field, Type host, const std::string& path) {
  const std::size_t offset = shader.offset(field);
  std::uint32_t own = find_field(host, [&](std::uint32_t i) { return host.field_name(i) == shader.field_name(field); });
  if (own == host.parts() && host.parts() == shader.parts()) own = field;
  if (own == host.parts()) {
    own = find_field(host, [&](std::uint32_t i) { return host.offset(i) == offset && host.part(i).is_aggregate(); });
    if (own == host.parts() && covers(host, offset, shader.part(field))) return {};
    if (own == host.parts()) own = field;
  }
  if (own >= host.parts())
    return fmt::format("{} is at offset {} in the shader, but {} has no such field", path, offset, host.name());
  if (host.offset(own) != offset) {
    return fmt::format("{} is at offset {} in the shader, but {}::{} is at offset {}", path, offset, host.name(),
                       host.field_name(own), host.offset(own));
  }
  return difference(shader.part(field), host.part(own), path);
}

std::string difference(Type shader, Type host, const std::string& path) {
  if (is_struct(shader) && is_struct(host)) {
    for (std::uint32_t i = 0; i < shader.parts(); ++i) {
      std::string found = field_difference(shader, i, host, fmt::format("{}.{}", path, shader.field_name(i)));
      if (!found.empty()) return found;
    }
    return {};
  }
  if (is_array(shader) && is_array(host) && shader.part(0).is_scalar() == host.part(0).is_scalar()) {
    std::string found = difference(shader.part(0), host.part(0), path + "[0]");
    if (!found.empty()) return found;
    if (shader.offset(1) != host.offset(1)) {
      return fmt::format("{}[1] is at offset {} in the shader, but at offset {} in an array of {}", path,
                         shader.offset(1), host.offset(1), host.part(0).name());
    }
    if (host.parts() == 0 || host.parts() >= shader.parts()) return {};
  }
  return covers(host, 0, shader)
             ? ""
             : fmt::format("{} is {} in the shader, but {} in C++", path, shader.name(), host.name());
}

}  // namespace

bool is_bytes(Type type) { return is_array(type) ? is_bytes(type.part(0)) : type == Type::u8 || type == Type::i8; }

std::string difference_from_value(const WgslBinding& binding, Type value) {
  return is_bytes(value) ? "" : difference(binding.type, value, binding.name);
}

std::string difference_from_elements(const WgslBinding& binding, Type element) {
  if (is_bytes(element)) return {};
  Type inner = binding.type;
  std::string path = binding.name;
  for (; is_struct(inner) && inner.parts() == 1; inner = inner.part(0)) path.append(".").append(inner.field_name(0));
  std::string as_elements = difference(inner, Type::array_of(element, 0), path);
  if (as_elements.empty() || (is_array(inner) && inner.parts() == 0 && !is_struct(element))) return as_elements;
  // The buffer may hold the whole variable as its one element.
  if (is_array(binding.type) && binding.stride != 0) return as_elements;
  const std::string as_whole = difference_from_value(binding, element);
  return as_whole.empty() || (!is_array(inner) && element.is_aggregate()) ? as_whole : as_elements;
}

}  // namespace weft
