#include "wgsl/source.hpp"

#include <algorithm>

#include "weft/error.hpp"
#include "wgsl/limits.hpp"

namespace weft::wgsl {
namespace {

constexpr std::size_t max_warnings = 100;
/// A line is shown up to this many bytes on each side of the caret, since a minified shader has only one.
constexpr std::ptrdiff_t shown_bytes = 100;

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

}  // namespace

std::size_t line_break_bytes(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] >= '\n' && text[0] <= '\r') return text.starts_with("\r\n") ? 2 : 1;
  if ((text[0] & 0x80) == 0) return 0;
  if (text.starts_with("\u0085")) return 2;
  return text.starts_with("\u2028") || text.starts_with("\u2029") ? 3 : 0;
}

Source::Source(std::string_view text, std::string name) : text_(text), name_(std::move(name)) {
  if (text.size() > max_source_bytes) {
    throw CompileError(
        fmt::format("{}: error: the source is longer than the limit of {} bytes", name_, max_source_bytes));
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw CompileError(fmt::format("{}: error: the source is in UTF-16; save it as UTF-8", name_));
  }
  if (text.starts_with("\ufeff")) text_.remove_prefix(3);
  line_starts_.push_back(text_.data());
  for (std::string_view rest = text_; !rest.empty();) {
    const std::size_t bytes = line_break_bytes(rest);
    rest.remove_prefix(std::max<std::size_t>(bytes, 1));
    if (bytes != 0) line_starts_.push_back(rest.data());
  }
}

std::uint32_t Source::line(Span span) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(line_starts_, span.data()) - line_starts_.begin());
}

std::string Source::describe(Span span, std::string_view kind, std::string_view message) const {
  const std::uint32_t number = line(span);
  const char* const start = line_starts_[number - 1];
  const char* const caret = span.data();
  const char* const limit = text_.data() + text_.size();
  const char* first = caret - std::min(caret - start, shown_bytes);
  while (first < caret && !starts_character(*first)) ++first;

  std::string shown = first == start ? "" : "...";
  std::string marks(shown.size(), ' ');
  for (const char* at = first; at < limit && line_break_bytes({at, limit}) == 0; ++at) {
    if (at - caret >= shown_bytes && starts_character(*at)) {
      shown += "...";
      break;
    }
    const bool is_control = (*at & 0xe0) == 0 && *at != '\t';
    shown += is_control ? '?' : *at;
    if (at < caret && starts_character(*at)) marks += *at == '\t' ? '\t' : ' ';
    if (at >= caret && at < caret + span.size() && starts_character(*at)) marks += at == caret ? '^' : '~';
  }
  if (!marks.contains('^')) marks += '^';
  const std::ptrdiff_t column = std::count_if(start, caret, starts_character) + 1;
  return fmt::format("{}:{}:{}: {}: {}\n{:5} | {}\n      | {}", name_, number, column, kind, message, number, shown,
                     marks);
}

void Source::fail_with(Span span, fmt::string_view format, fmt::format_args values) const {
  throw CompileError(describe(span, "error", fmt::vformat(format, values)));
}

void Source::report(Severity severity, Span span, std::string_view message, const std::vector<std::string>& notes) {
  const bool is_error = severity == Severity::error;
  if (severity == Severity::off || (!is_error && warnings_.size() == max_warnings)) return;
  std::string text = describe(span, is_error ? "error" : (severity == Severity::info ? "info" : "warning"), message);
  for (const std::string& note : notes) text += '\n' + note;
  if (is_error) throw CompileError(text);
  warnings_.push_back(std::move(text));
}

void Source::spend(Span span, std::size_t steps) {
  work_ += steps;
  if (work_ > max_work) fail(span, "the shader is too complex: checking it takes over {} steps", max_work);
}

}  // namespace weft::wgsl
