// From text to tokens.
#pragma once

#include <vector>

#include "wgsl/source.hpp"

namespace weft::wgsl {

struct Token {
  enum Kind : std::uint8_t { word, number, punctuation, template_start, template_end, end };

  Kind kind = end;
  Span text;
};

/// The last token is `end`. A number's spelling is checked only when its value is read. Throws CompileError.
std::vector<Token> tokenize(const Source& source);

}  // namespace weft::wgsl
