// Sorts a piece on a CPU, by pairs of passes: one into group memory, and one out again. Both stay in the core's cache.
#include "algorithms/sort/pieces.hpp"

namespace weft::sorting {
namespace {

/// An insertion sort of the output, which gives up if it makes more than a move for every other key. Says if it did.
Val<bool> fails_to_settle(const std::array<Column, 2>& columns, const Piece& piece, BitsOf bits_of) {
  const auto bits_at = [&](const Count& i) { return bits_of(load(columns[0].to, i)); };
  const Place greatest = trace::variable(bits_at(piece.begin));
  Var<std::uint32_t> moves;
  Var<bool> gave_up = false;
  for_(piece.begin + 1, piece.begin + piece.size, [&](const Count& i) {
    const Value bits = bits_at(i);
    if_(is_less(bits, greatest.load()), [&] {
      Var<std::uint32_t> place = i - 1;
      while_([&] { return place > piece.begin && is_less(bits, bits_at(place - 1)); }, [&] { --place; });
      for (const Column& column : columns) {
        if (!column.is_wanted()) continue;
        const Place carried = trace::variable(load(column.to, i));
        for_(place, i + 1, [&](const Count& j) {
          const Value displaced = load(column.to, j);
          store(column.to, j, carried.load());
          carried.store(displaced);
        });
      }
      moves += i - place;
      gave_up = moves > 256 + ((i - piece.begin) / 2);
      break_if(gave_up);
    }).else_([&] { greatest.store(bits); });
  });
  return gave_up;
}

void sort_piece(const std::array<Column, 2>& columns, const Piece& piece, std::uint32_t longest, BitsOf bits_of) {
  constexpr std::uint32_t counters = 1U << longest_serial_digit;
  const auto next = Shared<std::uint32_t>::uninitialized(2 * counters);
  std::array<Place, 2> stage;
  for (std::size_t i = 0; i < stage.size(); ++i) {
    if (columns[i].is_wanted()) stage[i] = trace::shared(columns[i].type(), untyped(longest), false);
  }

  const auto sort_by_two_digits = [&](Place Column::* source, const Count& shift, const Count& digit_bits) {
    const Count radix = 1U << digit_bits;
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

    move_serially({Column{columns[0].*source, stage[0]}, Column{columns[1].*source, stage[1]}}, piece.begin, piece.size,
                  [&](const Count& /*i*/, Value key) { return counter(0, key)++; });
    if (source == &Column::from) claim_cache_lines(columns, piece.begin, piece.begin + piece.size);
    move_serially({Column{stage[0], columns[0].to}, Column{stage[1], columns[1].to}}, 0, piece.size,
                  [&](const Count& /*i*/, Value key) { return counter(1, key)++; });
  };

  const Count width = piece.range.type().bits() - piece.spare_bits();
  const Count size_bits = 31 - countl_zero(piece.size);
  // More counters than keys would cost more than another pass.
  const Count longest_digit = clamp(size_bits, 6, longest_serial_digit);
  const Val<bool> takes_more = width > 2 * longest_digit;
  // If so, the top digits alone mostly leave keys next to their places.
  const Count first_bits = weft::select(takes_more, min((size_bits / 2) + 3, longest_digit), parts_in(width, 2));
  sort_by_two_digits(&Column::from, weft::select(takes_more, width - (2 * first_bits), 0), first_bits);
  if_(takes_more, [&] {
    if_(fails_to_settle(columns, piece, bits_of), [&] {
      const Count digit_bits = parts_in(width, 2 * parts_in(width, 2 * longest_digit));
      for_(0, width, 2 * digit_bits, [&](const Count& shift) { sort_by_two_digits(&Column::to, shift, digit_bits); });
    });
  });
}

/// One subgroup finds the least and the greatest bits. If the keys are in order already, it moves them as they are, and
/// gives the least twice.
void trace_bounds(const Order& order, const Move& move, BitsOf bits_of) {
  const std::array<Column, 2> columns = move.declare();
  const Place bounds = trace::parameter(ParameterKind::global, order.bits(), true);
  const Thread t;
  const Count size(columns[0].from.length());
  const auto for_each_from = [&](std::uint32_t begin, FunctionRef<void(const Count&)> visit) {
    for_(begin, size, t.threads(),
         [&](const Count& first) { if_(first + t.thread_id() < size, [&] { visit(first + t.thread_id()); }); });
  };
  return_if(size == 0);

  const Place least = trace::variable(bits_of(columns[0].read(0)));
  const Place most = trace::variable(least.load());
  Var<bool> falls = false;
  for_each_from(1, [&](const Count& i) {
    const Value bits = bits_of(columns[0].read(i));
    least.store(trace::compute(Op::min, least.load(), bits));
    most.store(trace::compute(Op::max, most.load(), bits));
    falls |= is_less(bits, bits_of(columns[0].read(i - 1)));
  });
  const Val<bool> is_sorted = !subgroup_any(falls);
  const Value lowest = trace::subgroup_collective(Collective::reduce, Op::min, least.load());
  const Value highest = trace::subgroup_collective(Collective::reduce, Op::max, most.load());
  if_(t.thread_id() == 0, [&] {
    store(bounds, 0, lowest);
    store(bounds, 1, algorithms::select(is_sorted, lowest, highest));
  });
  barrier();
  return_if(!is_sorted);
  for (const Column& column : columns) {
    if (column.is_wanted()) for_each_from(0, [&](const Count& i) { store(column.to, i, column.read(i)); });
  }
}

void trace_whole(const Order& order, const Move& move, std::uint32_t longest, BitsOf bits_of) {
  const std::array<Column, 2> columns = move.declare();
  const Place bounds = trace::parameter(ParameterKind::global, order.bits());
  const Count size(columns[0].from.length());
  return_if(size == 0);
  const Value least = load(bounds, 0);
  const Value most = load(bounds, 1);
  return_if(!is_less(least, most));
  sort_piece(columns, {0, size, least, trace::compute(Op::sub, most, least)}, longest, bits_of);
}

}  // namespace

void sort_pieces_serially(const Pieces& pieces) {
  pieces.launch("sort: pieces serially", [&](BitsOf bits_of) {
    const std::array<Column, 2> columns = pieces.move.declare();
    PieceJob(pieces.tuning).for_each_piece(columns[0].from, bits_of, [&](const Piece& piece) {
      sort_piece(columns, piece, pieces.tuning.shape.size(), bits_of);
    });
  });
}

void sort_as_one_piece(const Order& order, Move move, const PieceTuning& tuning) {
  const AnySlice& keys = move.from.keys;
  if (!is_given(move.to.keys)) move.to.keys = AnyBuffer::uninitialized(keys.device(), keys.type(), keys.capacity());
  const AnySlice bounds = AnyBuffer::uninitialized(keys.device(), order.bits(), 2);
  const std::vector<Argument> arguments = move.arguments({bounds});
  order.launch("sort: bounds", {move.key()}, grid_of(1, keys.device().info().subgroup_size), arguments,
               [&](BitsOf bits_of) { trace_bounds(order, move, bits_of); });
  order.launch("sort: one piece", {tuning.shape.key(), move.key()}, grid_of(1, 1), arguments,
               [&](BitsOf bits_of) { trace_whole(order, move, tuning.shape.size(), bits_of); });
}

}  // namespace weft::sorting
