#include "ir/bytes.hpp"

namespace weft::ir {
namespace {

/// The word that `unpack` took this piece from, if it came from the same position.
Expr unmoved_source(const Piece& piece, std::uint32_t mask, std::uint64_t shift) {
  if (!piece.value.is(Op::bit_and) || piece.value.operand(1).constant() != mask) return {};
  const Expr shifted = piece.value.operand(0);
  if (shift == 0) return shifted;
  return shifted.is(Op::shift_right) && shifted.operand(1).constant() == shift ? shifted.operand(0) : Expr{};
}

}  // namespace

std::vector<Expr> pack_words(Builder& b, std::span<const Piece> pieces, std::size_t size) {
  std::vector<Expr> words((size + 3) / 4, b.u32(0));
  // Bytes that a kernel left alone go back with one mask, not one by one.
  struct Kept {
    Expr source;
    std::uint32_t mask = 0;
  };
  std::vector<Kept> kept(words.size());

  for (const Piece& piece : pieces) {
    const std::size_t i = piece.offset / 4;
    if (piece.size >= 4) {
      words[i] = low_word(piece.value);
      if (piece.size == 8) words[i + 1] = high_word(piece.value);
      continue;
    }
    const std::uint32_t mask = (1U << piece.size * 8) - 1;
    const std::uint64_t shift = piece.offset % 4 * 8;
    const Expr source = unmoved_source(piece, mask, shift);
    if (source && (!kept[i].source || kept[i].source.id == source.id)) {
      kept[i] = {source, kept[i].mask | mask << shift};
    } else {
      words[i] = words[i] | (piece.value << shift);
    }
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (kept[i].source) words[i] = words[i] | (kept[i].source & kept[i].mask);
  }
  return words;
}

}  // namespace weft::ir
