#include "algorithms/sort/columns.hpp"

#include <algorithm>

namespace weft::sorting {
namespace {

constexpr std::array each_column{&Columns::keys, &Columns::values};

bool has_own_source(const AnySlice& from, const AnySlice& to) { return is_given(from) && !is_same(from, to); }

Column declare_column(const AnySlice& from, const AnySlice& to) {
  Column column;
  if (has_own_source(from, to)) column.from = trace::parameter(ParameterKind::global, from.type());
  if (is_given(to)) column.to = trace::parameter(ParameterKind::global, to.type(), true);
  if (is_same(from, to)) column.from = column.to;
  return column;
}

}  // namespace

std::vector<Argument> Move::arguments(std::initializer_list<Argument> further) const {
  std::vector<Argument> all;
  for (const auto column : each_column) {
    if (has_own_source(from.*column, to.*column)) all.emplace_back(from.*column);
    if (is_given(to.*column)) all.emplace_back(to.*column);
  }
  all.insert(all.end(), further);
  return all;
}

std::uint64_t Move::key() const {
  std::uint64_t key = to.values.type().hash();
  for (const auto column : each_column) {
    for (const bool fact : {is_given(from.*column), is_given(to.*column), is_same(from.*column, to.*column)}) {
      key = (3 * key) + (fact ? 1 : 0);
    }
  }
  return key;
}

std::array<Column, 2> Move::declare() const {
  return {declare_column(from.keys, to.keys), declare_column(from.values, to.values)};
}

void move_serially(const std::array<Column, 2>& columns, const Count& begin, const Count& size,
                   Destination destination_of, std::uint32_t at_once) {
  const auto move = [&](const Count& first, std::uint32_t count) {
    std::vector<Value> keys, values;
    std::vector<Count> destinations;
    for (std::uint32_t i = 0; i < count; ++i) keys.push_back(columns[0].read(first + i));
    for (std::uint32_t i = 0; i < count && columns[1].is_wanted(); ++i) values.push_back(columns[1].read(first + i));
    for (std::uint32_t i = 0; i < count; ++i) destinations.push_back(destination_of(first + i, keys[i]));
    for (std::uint32_t i = 0; i < count; ++i) store(columns[0].to, destinations[i], keys[i]);
    for (std::uint32_t i = 0; i < values.size(); ++i) store(columns[1].to, destinations[i], values[i]);
  };
  const Count rest = begin + size - (size % at_once);
  for_(begin, rest, at_once, [&](const Count& first) { move(first, at_once); });
  if (at_once > 1) for_(rest, begin + size, [&](const Count& i) { move(i, 1); });
}

void claim_cache_lines(const std::array<Column, 2>& columns, const Count& begin, const Count& end) {
  constexpr std::size_t line_bytes = 64;
  for (const Column& column : columns) {
    if (!column.is_wanted() || column.type().size() > line_bytes / 4) continue;
    for_(0, end - begin, static_cast<std::uint32_t>(line_bytes / column.type().size()),
         [&](const Count& i) { store(column.to, begin + i, trace::zero(column.type())); });
  }
}

Count first_where(const Count& begin, const Count& end, FunctionRef<Val<bool>(const Count&)> holds) {
  Var<std::uint32_t> low = begin;
  Var<std::uint32_t> high = end;
  while_([&] { return low < high; },
         [&] {
           const Count middle = low + ((high - low) / 2);
           const Val<bool> found = holds(middle);
           high = weft::select(found, middle, high);
           low = weft::select(found, low, middle + 1);
         });
  return low;
}

Grid grid_over(const AnySlice& slice, std::uint32_t threads, std::uint32_t items, std::uint32_t most) {
  return grid_of(static_cast<std::uint32_t>(std::min<std::size_t>((slice.capacity() + items - 1) / items, most)),
                 threads);
}

Grid grid_of(std::uint32_t groups, std::uint32_t threads) {
  return {.threads = {{threads, 1, 1}, 1}, .groups = {{groups, 1, 1}, 1}};
}

}  // namespace weft::sorting
