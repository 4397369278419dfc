#include "mpi/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "ir/report.hpp"
#include "weft/function.hpp"

namespace weft::mpi {
namespace {

/// Leaves out the padding, which may differ where the values do not.
void append_scalars(std::vector<std::uint32_t>& words, Type type, const std::byte* object) {
  if (type.is_aggregate()) {
    for (std::uint32_t i = 0; i < type.parts(); ++i) append_scalars(words, type.part(i), object + type.offset(i));
    return;
  }
  const std::size_t first = words.size();
  words.resize(first + ((type.size() + 3) / 4));
  std::memcpy(&words[first], object, type.size());
}

std::string text_of(Type type, const void* object) {
  std::vector<std::uint32_t> words;
  append_scalars(words, type, static_cast<const std::byte*>(object));
  std::span<const std::uint32_t> unread = words;
  return ir::format_message({.format = "{}", .types = {type}}, unread);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace

Terms& Terms::add(std::string_view name, std::string_view value) {
  text_.append(name).append("\n").append(value).append("\n");
  return *this;
}

Terms& Terms::add_type(std::string_view name, Type type) {
  // Structs of one name may differ.
  return add(name, type.is_aggregate() ? fmt::format("{} (layout {:016x})", type.name(), type.hash()) : type.name());
}

Terms& Terms::add_value(std::string_view name, const AnyScalar& value) {
  if (value.type() == Type::none) return add(name, "left out");
  if (!value.on_device()) return add(name, text_of(value.type(), value.argument().value));
  std::vector<std::byte> object(value.type().size());
  value.argument().slice->read_bytes(object);
  return add(name, text_of(value.type(), object.data()));
}

Terms& Terms::add_function(std::string_view name, const AnyFunction& function) {
  add(name, function ? fmt::format("lambda {:016x}", function.key()) : "left out");
  std::vector<Argument> captures;
  function.append_to(captures);
  for (const Argument& words : captures) {
    add(fmt::format("what {} captures, in 32-bit words,", name), text_of(words.type, words.value));
  }
  return *this;
}

Terms& Terms::add_operator(const AnyOperator& op) {
  if (!op.is_built_in()) return add_function("the operator", op.function());
  return add("the operator", ir::traits(op.built_in()).name);
}

std::string describe_difference(std::string_view odd, std::string_view usual, std::size_t usual_rank) {
  std::string call;
  while (!odd.empty()) {
    const std::string_view name = take_line(odd);
    const std::string_view value = take_line(odd);
    take_line(usual);
    if (const std::string_view other = take_line(usual); other != value) {
      return fmt::format("{}{} is {}, but on rank {} it is {}", call, name, value, usual_rank, other);
    }
    if (call.empty()) call = fmt::format("{}: ", value);
  }
  return fmt::format("{}the arguments differ from those of rank {}", call, usual_rank);
}

}  // namespace weft::mpi
