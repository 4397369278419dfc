// One group sorts the keys' ordered bits with their indices, and then moves each column by those indices.
#include "algorithms/sort/sort.hpp"

namespace weft::sorting {
namespace {

void trace_small_sort(const Order& order, const Move& move, const Tuning& tuning, BitsOf bits_of) {
  const std::array<Column, 2> columns = move.declare();
  const Thread t;
  const Count size(columns[0].from.length());
  return_if(size == 0);

  // An entry is the words of the bits, and then the index.
  const auto index_word = static_cast<std::uint32_t>(order.bits().size() / 4);
  const Type entry = Type::array_of(Type::u32, index_word + 1);
  const Place entries = trace::shared(entry, untyped(tuning.small_size()), false);
  const auto own = [&](std::uint32_t row) { return t.thread_id() + (row * tuning.small_threads); };
  for (std::uint32_t row = 0; row < tuning.small_rows; ++row) {
    std::vector<Value> words = trace::words_of(bits_of(columns[0].read(min(own(row), size - 1))));
    words.push_back(untyped(own(row)));
    store(entries, own(row), trace::compose(entry, words));
  }
  const auto bits_in = [&](Value whole) {
    return trace::from_words(order.bits(), std::span<const Value>(trace::scalars_of(whole)).first(index_word));
  };
  trace::group_sort(
      entries, size, tuning.small_rows, [&](Value a, Value b) { return is_less(bits_in(a), bits_in(b)); },
      Where::current());

  for (const Column& column : columns) {
    if (!column.is_wanted()) continue;
    std::vector<Value> moved(tuning.small_rows);
    for (std::uint32_t row = 0; row < tuning.small_rows; ++row) {
      moved[row] = column.read(Count(load(entries, min(own(row), size - 1)).part(index_word)));
    }
    barrier();
    for (std::uint32_t row = 0; row < tuning.small_rows; ++row) {
      if_(own(row) < size, [&] { store(column.to, own(row), moved[row]); });
    }
  }
}

}  // namespace

void sort_in_one_launch(const Order& order, const Move& move, const Tuning& tuning) {
  order.launch("sort: small", {tuning.key(), move.key()}, grid_of(1, tuning.small_threads), move.arguments({}),
               [&](BitsOf bits_of) { trace_small_sort(order, move, tuning, bits_of); });
}

}  // namespace weft::sorting
