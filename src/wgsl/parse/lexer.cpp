#include "wgsl/parse/lexer.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace weft::wgsl {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }

/// Unicode's blocks of controls, spaces, punctuation, symbols and emoji. All else past ASCII may be part of a name.
bool is_outside_names(char32_t c) {
  constexpr std::array<std::array<char32_t, 2>, 19> ranges{{{0x80, 0xa9},
                                                            {0xab, 0xb4},
                                                            {0xb6, 0xb6},
                                                            {0xb8, 0xb9},
                                                            {0xbb, 0xbf},
                                                            {0xd7, 0xd7},
                                                            {0xf7, 0xf7},
                                                            {0x2000, 0x203e},
                                                            {0x2041, 0x2053},
                                                            {0x2055, 0x2070},
                                                            {0x2074, 0x207e},
                                                            {0x2080, 0x208f},
                                                            {0x2190, 0x2bff},
                                                            {0x3000, 0x3004},
                                                            {0xd800, 0xf8ff},
                                                            {0xfeff, 0xff0f},
                                                            {0xff1a, 0xff20},
                                                            {0xfff0, 0xffff},
                                                            {0x1f000, 0x1faff}}};
  return std::ranges::any_of(ranges, [&](const auto& range) { return c >= range[0] && c <= range[1]; });
}

class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source), rest_(source.text()) {}

  std::vector<Token> run() {
    if (const std::size_t at = rest_.find('\0'); at != Span::npos) {
      source_.fail(rest_.substr(at, 1), "the source holds a zero byte; it must be text in UTF-8");
    }
    tokens_.reserve(rest_.size() / 3);
    for (skip_blanks(); !rest_.empty(); skip_blanks()) {
      split_decrement();
      if (is_digit(at(0)) || (at(0) == '.' && is_digit(at(1)))) {
        take(Token::number, number_bytes());
      } else if (const std::size_t bytes = word_bytes()) {
        take(Token::word, bytes);
      } else {
        take_punctuation();
      }
    }
    take(Token::end, 0);
    return std::move(tokens_);
  }

 private:
  /// A `<` after a name, which starts a template list if a `>` at its depth comes before anything that rules one out.
  struct Candidate {
    std::size_t token;
    std::size_t depth;
  };

  char at(std::size_t offset) const { return offset < rest_.size() ? rest_[offset] : '\0'; }

  void take(Token::Kind kind, std::size_t bytes) {
    tokens_.push_back({kind, rest_.substr(0, bytes)});
    rest_.remove_prefix(bytes);
  }

  void skip_blanks() {
    while (true) {
      if (at(0) == ' ' || at(0) == '\t') {
        rest_.remove_prefix(1);
      } else if (const std::size_t bytes = line_break_bytes(rest_)) {
        rest_.remove_prefix(bytes);
      } else if (rest_.starts_with("\xe2\x80") && (at(2) == '\x8e' || at(2) == '\x8f')) {  // Marks of direction.
        rest_.remove_prefix(3);
      } else if (rest_.starts_with("//")) {
        while (!rest_.empty() && line_break_bytes(rest_) == 0) rest_.remove_prefix(1);
      } else if (rest_.starts_with("/*")) {
        skip_block_comment();
      } else {
        return;
      }
    }
  }

  void skip_block_comment() {
    const Span start = rest_.substr(0, 2);
    int depth = 0;
    do {
      if (rest_.empty()) source_.fail(start, "this comment is never closed");
      const int step = rest_.starts_with("/*") ? 1 : (rest_.starts_with("*/") ? -1 : 0);
      depth += step;
      rest_.remove_prefix(step == 0 ? 1 : 2);
    } while (depth != 0);
  }

  std::size_t number_bytes() const {
    const char exponent = at(0) == '0' && (at(1) | 0x20) == 'x' ? 'p' : 'e';
    std::size_t bytes = 1;
    for (char c = at(1);; c = at(++bytes)) {
      const bool signs_exponent = (c == '+' || c == '-') && (at(bytes - 1) | 0x20) == exponent;
      if (!is_digit(c) && !is_ascii_letter(c) && c != '.' && !signs_exponent) return bytes;
    }
  }

  /// The character past ASCII at `offset`, and its bytes.
  std::pair<char32_t, std::size_t> decode(std::size_t offset) const {
    const auto lead = static_cast<unsigned char>(at(offset));
    const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
    char32_t c = lead & (0x7fU >> bytes);
    bool is_valid = bytes >= 2 && bytes <= 4;
    for (std::size_t i = 1; i < bytes && is_valid; ++i) {
      is_valid = (at(offset + i) & 0xc0) == 0x80;
      c = (c << 6) | (at(offset + i) & 0x3f);
    }
    if (!is_valid) source_.fail(rest_.substr(offset, 1), "the source is not valid UTF-8 here");
    return {c, bytes};
  }

  std::size_t word_bytes() const {
    std::size_t bytes = 0;
    while (true) {
      if (is_ascii_letter(at(bytes)) || is_digit(at(bytes))) {
        ++bytes;
      } else if ((at(bytes) & 0x80) == 0) {
        return bytes;
      } else {
        const auto [c, length] = decode(bytes);
        if (is_outside_names(c) && bytes != 0) return bytes;
        if (is_outside_names(c)) fail_on_character(c, length);
        bytes += length;
      }
    }
  }

  [[noreturn]] void fail_on_character(char32_t c, std::size_t bytes) const {
    const Span span = rest_.substr(0, bytes);
    if (c == '#') source_.fail(span, "WGSL has no preprocessor; expand '#' lines before compiling");
    if (c > ' ' && c < 0x7f) source_.fail(span, "the character '{}' has no meaning in WGSL", span);
    source_.fail(span, "the character U+{:04X} has no meaning in WGSL", static_cast<std::uint32_t>(c));
  }

  /// `--` ends a statement. Anywhere else it is two minus signs.
  void split_decrement() {
    if (tokens_.empty() || tokens_.back().text != "--" || at(0) == ';' || at(0) == ')') return;
    const Span both = tokens_.back().text;
    tokens_.back().text = both.substr(0, 1);
    tokens_.push_back({Token::punctuation, both.substr(1)});
  }

  std::size_t punctuation_bytes() const {
    const char c = at(0);
    const auto is_one_of = [&](std::string_view set) { return set.contains(c); };
    if (is_one_of("()[]{},;:.@~")) return 1;
    if (!is_one_of("+-*/%&|^<>=!")) fail_on_character(static_cast<char32_t>(c), 1);
    if (at(1) == c && is_one_of("<>")) return at(2) == '=' ? 3 : 2;
    return at(1) == '=' || (at(1) == c && is_one_of("+-&|")) || rest_.starts_with("->") ? 2 : 1;
  }

  void take_punctuation() {
    if (at(0) == '>' && !candidates_.empty() && candidates_.back().depth == depth_) {
      tokens_[candidates_.back().token].kind = Token::template_start;
      candidates_.pop_back();
      take(Token::template_end, 1);
      return;
    }
    const bool follows_word = !tokens_.empty() && tokens_.back().kind == Token::word;
    take(Token::punctuation, punctuation_bytes());
    const Span text = tokens_.back().text;
    const bool compares = text == "==" || text == "!=" || text == "<=" || text == ">=";
    if (text == "<" && follows_word) {
      candidates_.push_back({tokens_.size() - 1, depth_});
    } else if (text == "(" || text == "[") {
      ++depth_;
    } else if (text == ")" || text == "]" || text == "&&" || text == "||") {
      while (!candidates_.empty() && candidates_.back().depth >= depth_) candidates_.pop_back();
      if (text.size() == 1 && depth_ != 0) --depth_;
    } else if (text == ";" || text == "{" || text == ":" || (text.back() == '=' && !compares)) {
      candidates_.clear();
      depth_ = 0;
    }
  }

  const Source& source_;
  Span rest_;
  std::vector<Token> tokens_;
  std::vector<Candidate> candidates_;
  std::size_t depth_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const Source& source) { return Lexer(source).run(); }

}  // namespace weft::wgsl
