// Finishes keys that are sorted by their top digits alone. Those that tie there form pieces. If the digits tell most
// keys apart, the pieces are few and short, and sorting each where it lies costs far less than the passes left out.
#pragma once

#include "algorithms/sort/plan.hpp"

namespace weft::sorting {

/// The top bits that spread this many random keys thinly enough.
std::uint32_t bits_to_tell_apart(std::size_t size);

/// The size of each of the two bitmaps, in words.
inline std::size_t bitmap_size(std::size_t capacity) { return (capacity / 32) + 1; }

struct TieScratch {
  Slice<std::uint32_t> heads;   ///< A bit for each key, set if it starts a piece.
  Slice<std::uint32_t> falls;   ///< Set if it belongs before the key before it.
  Slice<std::uint32_t> failed;  ///< One word.
};

/// `step` is the plan's last. Sets `failed` to 1 if a long piece is out of order, which it leaves so, and else to 0.
void settle_ties(const Order& order, const Columns& columns, const Slice<Step>& step, const TieScratch& scratch);

}  // namespace weft::sorting
