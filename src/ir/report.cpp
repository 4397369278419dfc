#include "ir/report.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include "ir/evaluate.hpp"

namespace weft::ir {
namespace {

using Words = std::span<const std::uint32_t>;
using Arguments = fmt::dynamic_format_arg_store<fmt::format_context>;

void push_value(Arguments& arguments, Type type, Words& words) {
  if (type.is_aggregate()) {
    const bool is_array = type.kind() == Type::array;
    std::string text;
    for (std::uint32_t i = 0; i < type.parts(); ++i) {
      Arguments part;
      push_value(part, type.part(i), words);
      text += fmt::format("{}{}{}{}", i == 0 ? "" : ", ", is_array ? "" : type.field_name(i), is_array ? "" : ": ",
                          fmt::vformat("{}", part));
    }
    arguments.push_back(is_array ? "[" + text + "]" : "{" + text + "}");
    return;
  }
  const bool is_long = type.size() == 8;
  const std::uint64_t bits = is_long ? words[0] | std::uint64_t{words[1]} << 32 : words[0];
  words = words.subspan(is_long ? 2 : 1);
  if (type == Type::boolean) {
    arguments.push_back(bits != 0);
  } else if (type == Type::f64) {
    arguments.push_back(to_double(type, bits));
  } else if (type.is_float()) {
    arguments.push_back(static_cast<float>(to_double(type, bits)));
  } else if (type.is_signed()) {
    arguments.push_back(sign_extend(type, bits));
  } else {
    arguments.push_back(bits);
  }
}

}  // namespace

std::string format_message(const Message& message, Words& words) {
  Arguments arguments;
  for (const Type type : message.types) push_value(arguments, type, words);
  try {
    return fmt::vformat(message.format, arguments);
  } catch (const fmt::format_error& error) {  // A width taken from a value may be out of range.
    return fmt::format("{} ({})", message.format, error.what());
  }
}

std::string format_error(const Message& message) {
  Arguments arguments;
  for (const Type type : message.types) {
    const std::vector<std::uint32_t> zeros(2 * type.scalars());
    Words words = zeros;
    push_value(arguments, type, words);
  }
  try {
    static_cast<void>(fmt::vformat(message.format, arguments));
    return {};
  } catch (const fmt::format_error& error) {
    return fmt::format("the format \"{}\" does not suit its {} values: {}", message.format, message.types.size(),
                       error.what());
  }
}

}  // namespace weft::ir
