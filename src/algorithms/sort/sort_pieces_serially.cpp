// Sorts a piece on a CPU, by pairs of passes: one into group memory, and one out again. Both stay in the core's cache.
#include "algorithms/sort/pieces.hpp"

namespace weft::sorting {
namespace {

void trace_pieces(const Pieces& pieces, BitsOf bits_of) {
  const std::array<Column, 2> columns = pieces.move.declare();
  constexpr std::uint32_t counters = 1U << longest_serial_digit;
  const auto next = Shared<std::uint32_t>::uninitialized(2 * counters);
  std::array<Place, 2> stage;
  for (std::size_t i = 0; i < stage.size(); ++i) {
    if (columns[i].is_wanted()) stage[i] = trace::shared(columns[i].type(), untyped(pieces.tuning.shape.size()), false);
  }

  PieceJob(pieces.tuning).for_each_piece(columns[0].from, bits_of, [&](const Piece& piece) {
    const Count width = pieces.order.bits().bits() - piece.spare_bits();
    const Count digit_bits = parts_in(width, 2 * parts_in(width, 2 * longest_serial_digit));
    const Count radix = 1U << digit_bits;

    const auto sort_by_two_digits = [&](Place Column::* source, const Count& shift) {
      const auto counter = [&](std::uint32_t pass, Value key) {
        const Value bits = shifted(piece.offset(bits_of(key)), shift + (digit_bits * pass));
        return next.unchecked((pass * counters) + (Count(trace::convert(bits, Type::u32)) & (radix - 1)));
      };
      for_(0, radix, [&](const Count& digit) {
        next.unchecked(digit) = 0;
        next.unchecked(counters + digit) = 0;
      });
      for_(piece.begin, piece.begin + piece.size, [&](const Count& i) {
        const Value key = load(columns[0].*source, i);
        for (const std::uint32_t pass : {0U, 1U}) counter(pass, key) += 1;
      });
      std::array<Var<std::uint32_t>, 2> starts{0, piece.begin};
      for_(0, radix, [&](const Count& digit) {
        for (const std::uint32_t pass : {0U, 1U}) {
          const Count count = next.unchecked((pass * counters) + digit);
          next.unchecked((pass * counters) + digit) = starts[pass];
          starts[pass] += count;
        }
      });

      move_serially({Column{columns[0].*source, stage[0]}, Column{columns[1].*source, stage[1]}}, piece.begin,
                    piece.size, [&](const Count& /*i*/, Value key) { return counter(0, key)++; });
      if (source == &Column::from) claim_cache_lines(columns, piece.begin, piece.begin + piece.size);
      move_serially({Column{stage[0], columns[0].to}, Column{stage[1], columns[1].to}}, 0, piece.size,
                    [&](const Count& /*i*/, Value key) { return counter(1, key)++; });
    };
    sort_by_two_digits(&Column::from, 0);
    for_(2 * digit_bits, width, 2 * digit_bits, [&](const Count& shift) { sort_by_two_digits(&Column::to, shift); });
  });
}

}  // namespace

void sort_pieces_serially(const Pieces& pieces) {
  pieces.launch("sort: pieces serially", [&](BitsOf bits_of) { trace_pieces(pieces, bits_of); });
}

}  // namespace weft::sorting
