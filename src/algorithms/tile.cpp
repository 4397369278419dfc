#include "algorithms/tile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "weft/error.hpp"

namespace weft::algorithms {

std::uint32_t row_width(std::initializer_list<AnySlice> slices) {
  constexpr std::size_t wide_bytes = 16;
  std::size_t width = wide_bytes;
  for (const AnySlice& slice : slices) width = std::min(width, wide_bytes / std::gcd(wide_bytes, slice.type().size()));
  const bool aligned =
      std::ranges::all_of(slices, [](const AnySlice& slice) { return slice.byte_offset() % wide_bytes == 0; });
  return aligned ? static_cast<std::uint32_t>(width) : 1;
}

void require_countable(std::string_view algorithm, const AnySlice& slice) {
  if (slice.size() > UINT32_MAX)
    throw InvalidArgument(fmt::format("{}: {} elements are past the limit of {}", algorithm, slice.size(), UINT32_MAX));
}

Tile::Tile(const TileShape& shape, const Count& number, const Count& size)
    : shape_(shape), start_(number * shape.items()), remaining_(size - start_) {}

void Tile::for_each_round(FunctionRef<void(const Tile&)> visit) const {
  if (shape_.rounds == 1) {
    visit(*this);
    return;
  }
  const TileShape one_round{shape_.threads, shape_.rows, shape_.width};
  const Count first = start_ / one_round.items();
  const Count rounds = (min(remaining_, shape_.items()) + one_round.items() - 1) / one_round.items();
  for_(first, first + rounds, [&](const Count& round) { visit(Tile(one_round, round, start_ + remaining_)); });
}

Value Tile::own_total(FunctionRef<Value(const Count&)> item, const Operator& op, Type type) const {
  if (shape_.rounds == 1) return reduce_pairwise(load(item, op.identity(type)), op);
  const Place total = trace::variable(op.identity(type));
  for_each_round([&](const Tile& round) { total.store(op(total.load(), round.own_total(item, op, type))); });
  return total.load();
}

void Tile::for_each(const Count& first, std::uint32_t rows, FunctionRef<void(std::size_t, const Count&)> visit) const {
  const Thread t;
  const Count row_items = t.subgroup_threads() * shape_.width;
  const Count own = (((t.subgroup_id() * shape_.rows) + first) * row_items) + (t.subgroup_thread_id() * shape_.width);
  const auto each = [&](const auto& action) {
    for (std::uint32_t i = 0; i < rows * shape_.width; ++i)
      action(i, own + (row_items * (i / shape_.width)) + (i % shape_.width));
  };
  if_(remaining_ >= shape_.items(), [&] {
    each([&](std::size_t i, const Count& offset) { visit(i, start_ + offset); });
  }).else_([&] {
    each([&](std::size_t i, const Count& offset) { if_(offset < remaining_, [&] { visit(i, start_ + offset); }); });
  });
}

std::vector<Value> Tile::load_rows(const Count& first, std::uint32_t rows, FunctionRef<Value(const Count&)> item,
                                   Value padding) const {
  std::vector<Place> held(std::size_t{rows} * shape_.width);
  for (Place& place : held) place = trace::variable(padding);
  for_each(first, rows, [&](std::size_t i, const Count& index) { held[i].store(item(index)); });
  std::vector<Value> items(held.size());
  std::ranges::transform(held, items.begin(), &Place::load);
  return items;
}

void Tile::store(Place array, const std::vector<Value>& items) const {
  for_each(0, shape_.rows, [&](std::size_t i, const Count& index) { array.element(untyped(index)).store(items[i]); });
}

Value reduce_pairwise(std::vector<Value> items, const Operator& op) {
  for (std::size_t distance = 1; distance < items.size(); distance *= 2) {
    for (std::size_t i = 0; i + distance < items.size(); i += 2 * distance)
      items[i] = op(items[i], items[i + distance]);
  }
  return items[0];
}

}  // namespace weft::algorithms
