#include "algorithms/sort/ties.hpp"

#include <bit>

namespace weft::sorting {
namespace {

using Bits = Val<std::uint64_t>;

constexpr std::uint32_t threads = 128;
/// Groups loop beyond this, so that a launch with nothing to do is cheap.
constexpr std::uint32_t most_groups = 1 << 13;
/// One thread sorts a piece, in time that grows with the square of its length.
constexpr std::uint32_t longest_piece = 12;

/// Each thread marks eight keys at a time.
void trace_marks(const Order& order, BitsOf bits_of) {
  const Place keys = trace::parameter(ParameterKind::global, order.element());
  const auto step = parameter<Val<Step>>();
  const auto heads = parameter<Global<std::uint8_t>>();
  const auto falls = parameter<Global<std::uint8_t>>();
  const auto failed = parameter<Global<std::uint32_t>>();
  const Thread t;
  if_(t.global_id() == 0, [&] { failed.unchecked(0) = 0; });
  return_if(step.action == Action::skip);

  const Count size(keys.length());
  for_(t.global_id(), 4 * parts_in(size, 32), t.global_threads(), [&](const Count& byte) {
    const auto mark = [&](const auto& index_of) {
      std::array<Value, 9> bits{bits_of(load(keys, min(max(8 * byte, 1), size) - 1))};
      for (std::uint32_t i = 0; i < 8; ++i) bits[i + 1] = bits_of(load(keys, index_of((8 * byte) + i)));
      Var<std::uint32_t> head = cast<std::uint32_t>(byte == 0);
      Var<std::uint32_t> fall;
      for (std::uint32_t i = 0; i < 8; ++i) {
        const Val<bool> rises = is_less(shifted(bits[i], step.first_shift), shifted(bits[i + 1], step.first_shift));
        head |= weft::select(rises | ((8 * byte) + i >= size), 1U << i, Count(0));
        fall |= weft::select(is_less(bits[i + 1], bits[i]), 1U << i, Count(0));
      }
      heads.unchecked(byte) = cast<std::uint8_t>(head);
      falls.unchecked(byte) = cast<std::uint8_t>(fall);
    };
    if_(byte < size / 8, [&] { mark([](const Count& i) { return i; }); }).else_([&] {
      mark([&](const Count& i) { return min(i, size - 1); });
    });
  });
}

void sort_by_insertion(const std::array<Column, 2>& columns, const Count& begin, const Count& first_fall,
                       const Count& end, BitsOf bits_of) {
  const Column& keys = columns[0];
  const Column& values = columns[1];
  for_(first_fall, end, [&](const Count& next) {
    const Value key = keys.read(next);
    const Value value = values.is_wanted() ? values.read(next) : Value();
    Var<std::uint32_t> hole = next;
    while_([&] { return hole > begin && is_less(bits_of(key), bits_of(keys.read(hole - 1))); },
           [&] {
             store(keys.to, hole, keys.read(hole - 1));
             if (values.is_wanted()) store(values.to, hole, values.read(hole - 1));
             --hole;
           });
    if_(hole != next, [&] {
      store(keys.to, hole, key);
      if (values.is_wanted()) store(values.to, hole, value);
    });
  });
}

/// Each thread owns the pieces that start in one word of the bitmaps, and sees the next word too. It touches no other
/// keys, so threads cannot race.
void trace_settling(const Move& move, BitsOf bits_of) {
  const std::array<Column, 2> columns = move.declare();
  const auto step = parameter<Val<Step>>();
  const auto head_words = parameter<Global<const std::uint32_t>>();
  const auto fall_words = parameter<Global<const std::uint32_t>>();
  const auto failed = parameter<Global<std::uint32_t>>();
  const Thread t;
  return_if(step.action == Action::skip);

  const Count words = parts_in(Count(columns[0].from.length()), 32);
  Var<bool> fails = false;
  for_(t.global_id(), words, t.global_threads(), [&](const Count& word) {
    const auto window = [&](const Global<const std::uint32_t>& bitmap, std::uint32_t past_the_end) {
      const Count next = weft::select(word + 1 < words, bitmap.unchecked(min(word + 1, words - 1)), past_the_end);
      return cast<std::uint64_t>(bitmap.unchecked(word)) | (cast<std::uint64_t>(next) << 32);
    };
    const Bits heads = window(head_words, 1);
    Var<std::uint64_t> falls = window(fall_words, 0);
    while_([&] { return falls != 0; },
           [&] {
             const Count fall = cast<std::uint32_t>(countr_zero(falls));
             const Bits before = heads & ~(~std::uint64_t{0} << fall);
             const Count begin = 63 - cast<std::uint32_t>(countl_zero(before));
             const Count end = cast<std::uint32_t>(countr_zero(heads ^ before));
             if_(before == 0, [&] {
               // The piece is an earlier thread's, which sees no further than this thread's own word.
               fails |= (falls & ((heads & (0 - heads)) - 1)) >> 32 != 0;
             }).else_if(begin < 32, [&] {
               if_(end - begin > longest_piece, [&] { fails = true; }).else_([&] {
                 sort_by_insertion(columns, (32 * word) + begin, (32 * word) + fall, (32 * word) + end, bits_of);
               });
             });
             falls &= (~std::uint64_t{0} << 1) << (end - 1);
           });
  });
  if_(fails && atomic_load(failed.unchecked(0)) == 0, [&] { atomic_store(failed.unchecked(0), 1); });
}

}  // namespace

std::uint32_t bits_to_tell_apart(std::size_t size) { return static_cast<std::uint32_t>(std::bit_width(size - 1)) + 2; }

void settle_ties(const Order& order, const Columns& columns, const Slice<Step>& step, const TieScratch& scratch) {
  order.launch("sort: mark ties", {}, grid_over(columns.keys, threads, 8 * threads, most_groups),
               {columns.keys, step, scratch.heads.bitcast<std::uint8_t>(), scratch.falls.bitcast<std::uint8_t>(),
                scratch.failed},
               [&](BitsOf bits_of) { trace_marks(order, bits_of); });
  const Move move{columns, columns};
  order.launch("sort: settle ties", {move.key()}, grid_over(columns.keys, threads, 32 * threads, most_groups),
               move.arguments({step, scratch.heads, scratch.falls, scratch.failed}),
               [&](BitsOf bits_of) { trace_settling(move, bits_of); });
}

}  // namespace weft::sorting
