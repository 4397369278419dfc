// Weights as people type them, and as spreadsheets, NumPy and MATLAB write them.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "weft/error.hpp"
#include "weft/image/weights.hpp"

namespace weft::image {
namespace {

using Pieces = std::vector<std::string_view>;

constexpr std::string_view blanks = " \t";

struct Line {
  std::size_t number;
  std::string text;
};

[[noreturn]] void refuse_line(const Line& line, std::string_view problem) {
  throw InvalidArgument(fmt::format("line {}: {}", line.number, problem));
}

std::string quoted(std::string_view text) {
  constexpr std::size_t most = 40;
  std::string shown(text.substr(0, most));
  std::ranges::replace_if(shown, [](char c) { return c >= 0 && c < ' '; }, ' ');
  return fmt::format("\"{}{}\"", shown, text.size() > most ? "..." : "");
}

bool contains(std::string_view text, std::string_view any_of) { return text.find_first_of(any_of) != text.npos; }

std::string_view trimmed(std::string_view text, std::string_view before = blanks, std::string_view after = blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(before), text.size()));
  return text.substr(0, text.find_last_not_of(after) + 1);
}

/// Empty pieces are kept.
Pieces split(std::string_view text, std::string_view separators) {
  Pieces pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

/// With plain signs and spaces, and one kind of line end.
std::string plain(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> changes[] = {
      {"\r\n", "\n"},  {"\r", "\n"},    {"\ufeff", ""}, {"\u2212", "-"}, {"\u2013", "-"},
      {"\u00a0", " "}, {"\u202f", " "}, {"//", "#"},    {"\"", ""}};
  std::string result;
  while (!text.empty()) {
    const auto* change = std::ranges::find_if(changes, [&](const auto& pair) { return text.starts_with(pair.first); });
    const bool found = change != std::end(changes);
    result += found ? change->second : text.substr(0, 1);
    text.remove_prefix(found ? change->first.size() : 1);
  }
  return result;
}

/// A spreadsheet writes an error such as #DIV/0! in place of a number, and that must not pass for a comment.
std::string_view before_comment(std::string_view text, std::size_t number) {
  const std::size_t start = std::min(text.find('#'), text.size());
  for (const std::string_view error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (text.substr(start).starts_with(error)) refuse_line({number, {}}, fmt::format("{} is not a number", error));
  }
  return text.substr(0, start);
}

/// Those that hold numbers, without comments or what ends them. A closing bracket ends one too.
std::vector<Line> lines_of(std::string_view original) {
  const std::string text = plain(original);
  std::vector<Line> lines;
  std::size_t number = 0;
  for (const std::string_view line : split(text, "\n")) {
    ++number;
    if (line.starts_with("sep=") || trimmed(line).starts_with('%')) continue;
    const Pieces rows = split(before_comment(line, number), "]}");
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string_view row = trimmed(rows[i], i == 0 ? " \t[{" : " \t[{,;", " \t,;");
      if (!row.empty()) lines.push_back({number, std::string(row)});
    }
  }
  return lines;
}

std::optional<double> number_in(std::string_view text) {
  std::string digits(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
  std::ranges::replace(digits, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

double weight_in(std::string_view cell, const Line& line) {
  if (cell.empty()) refuse_line(line, "a weight is missing between two separators");
  const std::size_t slash = cell.find('/');
  const auto top = number_in(trimmed(cell.substr(0, slash)));
  const auto bottom = slash == cell.npos ? 1 : number_in(trimmed(cell.substr(slash + 1)));
  if (!top || !bottom) refuse_line(line, fmt::format("{} is not a number; a comment starts with #", quoted(cell)));
  if (!std::isfinite(static_cast<float>(*top / *bottom))) {
    refuse_line(line, fmt::format("{} is not a finite float", quoted(cell)));
  }
  return *top / *bottom;
}

Pieces words_of(std::string_view text) {
  Pieces words = split(text, blanks);
  std::erase(words, std::string_view());
  return words;
}

/// Whether it could be one number with a decimal comma.
bool has_decimal_comma(std::string_view cell) {
  return contains(cell, ",") && !cell.starts_with(',') && !cell.ends_with(',') && number_in(cell);
}

/// Of a row that has no semicolon.
Pieces cells_of(std::string_view row, const Line& line) {
  Pieces words = words_of(row);
  const auto is_whole = [](std::string_view word) { return !contains(word, ",") || has_decimal_comma(word); };
  if (words.size() > 1 && std::ranges::all_of(words, is_whole)) {
    if (contains(row, ",") && !contains(row, "\t")) {
      refuse_line(line, fmt::format("{} is ambiguous: write decimals with points, and separate weights in one way",
                                    quoted(row)));
    }
    return words;
  }
  Pieces cells;
  for (const std::string_view field : split(row, ",")) {
    const Pieces inside = words_of(field);
    if (inside.empty()) cells.emplace_back();
    cells.append_range(inside);
  }
  return cells;
}

class Table {
 public:
  void add_row(const Pieces& cells, const Line& line) {
    for (const std::string_view cell : cells) values_.push_back(weight_in(trimmed(cell), line));
    if (height_++ == 0) width_ = cells.size();
    if (cells.size() != width_) {
      refuse_line(line, fmt::format("row {} has {} weights, but the first has {}", height_, cells.size(), width_));
    }
  }
  Weights weights() && { return {Size{width_, height_}, std::move(values_)}; }

 private:
  std::vector<double> values_;
  std::size_t width_ = 0;
  std::size_t height_ = 0;
};

Weights parse_text(std::string_view text, bool from_file) {
  const std::vector<Line> lines = lines_of(text);
  if (lines.empty()) throw InvalidArgument("there are no weights");
  const auto is_fraction = [](const Line& line) {
    return has_decimal_comma(line.text) && trimmed(line.text, "+-").starts_with("0,");
  };
  if (lines.size() > 1 && std::ranges::all_of(lines, is_fraction)) {
    refuse_line(lines[0], fmt::format("{} is ambiguous: write a decimal with a point, or two weights with a space",
                                      quoted(lines[0].text)));
  }

  Table table;
  if (lines.size() == 1) {
    const Line& line = lines[0];
    const Pieces rows = split(line.text, ";");
    const auto is_one_number = [](std::string_view row) {
      return words_of(row).size() == 1 && number_in(trimmed(row));
    };
    if (from_file && rows.size() > 1 && std::ranges::all_of(rows, is_one_number)) {
      refuse_line(line, fmt::format("{} is ambiguous: separate one row's weights with spaces, or give each row a line",
                                    quoted(line.text)));
    }
    for (const std::string_view row : rows) table.add_row(cells_of(trimmed(row), line), line);
  } else {
    // With a line for each row, semicolons separate weights, and commas are then decimal.
    for (const Line& line : lines)
      table.add_row(contains(line.text, ";") ? split(line.text, ";") : cells_of(line.text, line), line);
  }
  return std::move(table).weights();
}

}  // namespace

Weights Weights::parse(std::string_view text) { return parse_text(text, false); }

Weights Weights::parse_file(std::string_view contents) { return parse_text(contents, true); }

}  // namespace weft::image
