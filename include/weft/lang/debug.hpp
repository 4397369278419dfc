// Seeing inside a running kernel, on any device.
#pragma once

#include <string_view>

#include "weft/lang/proxy.hpp"

namespace weft {
namespace detail {

/// Text with a `{}` for each value, as for std::format, and the line that it was written on.
struct Format {
  template <class Text>
    requires std::is_convertible_v<const Text&, std::string_view>
  Format(const Text& format, Where at = Where::current()) : text(format), where(at) {}

  std::string_view text;
  Where where;
};

}  // namespace detail

/// Writes a line to standard output, by the time of the next wait or read. Values may be of any device type.
/// One launch keeps 1 MiB of values, and says so if it dropped lines after that.
template <class... X>
void print(detail::Format format, const X&... values) {
  trace::at(format.where);
  trace::print(format.text, std::array<Value, sizeof...(X)>{untyped(values)...});
}

/// Raises a KernelFault with this message if the condition is false. The thread carries on.
template <class... X>
void check(const Val<bool>& condition, detail::Format format, const X&... values) {
  trace::at(format.where);
  trace::check(untyped(condition), format.text, std::array<Value, sizeof...(X)>{untyped(values)...});
}

inline void check(const Val<bool>& condition, Where where = Where::current()) { check(condition, {"", where}); }

}  // namespace weft
