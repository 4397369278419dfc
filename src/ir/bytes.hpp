// Runs of bytes held in u32 words, lowest byte first.
#pragma once

#include <span>
#include <vector>

#include "ir/formula.hpp"

namespace weft::ir {

/// 1, 2, 4 or 8 bytes at an offset that is a multiple of their size, as a read would give them.
struct Piece {
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  Expr value;
};

/// The words of `size` bytes, which are zero where no piece lies.
std::vector<Expr> pack_words(Builder& b, std::span<const Piece> pieces, std::size_t size);

inline Expr low_word(Expr x) { return convert(x, Type::u32); }
inline Expr high_word(Expr x) { return convert(x >> 32, Type::u32); }
inline Expr join_words(Expr low, Expr high) { return convert(low, Type::u64) | (convert(high, Type::u64) << 32); }

/// Takes a piece out of the words that `word(index)` gives.
template <class Word>
Expr unpack(const Word& word, std::uint64_t offset, std::size_t size) {
  const Expr first = word(offset / 4);
  if (size == 8) return join_words(first, word((offset / 4) + 1));
  return size == 4 ? first : (first >> (offset % 4 * 8)) & ((1U << size * 8) - 1);
}

}  // namespace weft::ir
