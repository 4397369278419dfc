// The text of a shader, and the messages that point into it.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::wgsl {

/// A run of the source's text.
using Span = std::string_view;

/// From the start of `first` to the end of `last`.
inline Span joined(Span first, Span last) { return {first.data(), last.data() + last.size()}; }

/// The bytes of the line break that `text` starts with; 0 if it starts with none.
std::size_t line_break_bytes(std::string_view text);

enum class Severity : std::uint8_t { off, info, warning, error };

class Source {
 public:
  /// `text` must outlive this. Throws CompileError if it is too long, or is not in UTF-8 by its first bytes.
  Source(std::string_view text, std::string name);

  std::string_view text() const { return text_; }
  const std::string& name() const { return name_; }
  std::uint32_t line(Span span) const;

  /// "name:line:column: kind: message", then the line, then a caret under the span.
  std::string describe(Span span, std::string_view kind, std::string_view message) const;

  /// Throws CompileError.
  template <class... T>
  [[noreturn]] void fail(Span span, fmt::format_string<T...> format, T&&... values) const {
    fail_with(span, format, fmt::make_format_args(values...));
  }
  /// Throws CompileError for an error, and keeps the rest. `notes` are lines that `describe` made.
  void report(Severity severity, Span span, std::string_view message, const std::vector<std::string>& notes = {});
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Counts steps towards `max_work`, and fails past it.
  void spend(Span span, std::size_t steps);

 private:
  [[noreturn]] void fail_with(Span span, fmt::string_view format, fmt::format_args values) const;

  std::string_view text_;
  std::string name_;
  std::vector<const char*> line_starts_;
  std::vector<std::string> warnings_;
  std::size_t work_ = 0;
};

}  // namespace weft::wgsl
