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

Grid grid_over(const AnySlice& slice, std::uint32_t threads, std::uint32_t items, std::uint32_t most) {
  return grid_of(static_cast<std::uint32_t>(std::min<std::size_t>((slice.capacity() + items - 1) / items, most)),
                 threads);
}

Grid grid_of(std::uint32_t groups, std::uint32_t threads) {
  return {.threads = {{threads, 1, 1}, 1}, .groups = {{groups, 1, 1}, 1}};
}

}  // namespace weft::sorting
