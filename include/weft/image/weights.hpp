// The weights of a linear filter.
#pragma once

#include <initializer_list>
#include <string_view>

#include "weft/image/image.hpp"

namespace weft::image {

/// The longest side of any filter's window.
inline constexpr std::size_t max_window = 8191;
/// The most weights in all. The separable filters hold only those of each axis.
inline constexpr std::size_t max_weights = std::size_t{1} << 18;

/// A block of finite numbers, within the limits above and the range of a float. Anything else is an InvalidArgument.
class Weights {
 public:
  /// Row by row, as in {{1, 2, 1}, {2, 4, 2}}.
  Weights(std::initializer_list<std::initializer_list<double>> rows);
  /// Row by row, then plane by plane.
  Weights(const Size& size, std::vector<double> values);

  /// From text such as "1 2 1; 2 4 2", or from a table with a line for each row: docs/command.md has the forms.
  /// The message for text that is ragged or ambiguous gives the line.
  static Weights parse(std::string_view text);
  /// The same for a file's contents, in which "1;2;1" is ambiguous: a spreadsheet writes a row so.
  static Weights parse_file(std::string_view contents);

  const Size& size() const { return size_; }
  const std::vector<double>& values() const { return values_; }

  /// Scaled to sum to 1. Throws InvalidArgument if they sum to zero, or to within rounding of it.
  [[nodiscard]] Weights normalized() const;
  /// Whether they are the product of one line for each axis, to a float's precision. Filters then run them as such.
  bool is_separable() const;

 private:
  Size size_;
  std::vector<double> values_;
};

}  // namespace weft::image
