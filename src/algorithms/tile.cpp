#include "algorithms/tile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "weft/error.hpp"

namespace weft::algorithms {

std::uint32_t row_width(std::span<const AnySlice> slices) {
  constexpr std::size_t wide_bytes = 16;
  std::size_t width = slices.empty() ? 4 : wide_bytes;
  for (const AnySlice& slice : slices) width = std::min(width, wide_bytes / std::gcd(wide_bytes, slice.type().size()));
  const bool aligned =
      std::ranges::all_of(slices, [](const AnySlice& slice) { return slice.byte_offset() % wide_bytes == 0; });
  return aligned ? static_cast<std::uint32_t>(width) : 1;
}

void require_countable(std::string_view algorithm, const AnySlice& slice) {
  if (slice.capacity() > UINT32_MAX)
    throw InvalidArgument(
        fmt::format("{}: {} elements are past the limit of {}", algorithm, slice.capacity(), UINT32_MAX));
}

Tile::Tile(const TileShape& shape, const Count& number, const Count& size)
    : shape_(shape), start_(number * shape.items()), remaining_(size - min(start_, size)) {}

Tile Tile::known_full(bool full) const {
  Tile tile = *this;
  tile.full_ = full;
  return tile;
}

Tile Tile::at_part(const Count& part) const {
  Tile tile = *this;
  tile.part_.emplace(part);
  return tile;
}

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

Value Tile::own_total(Read items, const Monoid& monoid) const {
  const Place total = trace::variable(monoid.identity());
  for_each_round([&](const Tile& round) {
    round.visit_rows(0, shape_.rows, [&](std::size_t /*first*/, std::span<const Value> indices) {
      total.store(monoid(total.load(), reduce_pairwise(items(indices), monoid)));
    });
  });
  return total.load();
}

void Tile::visit_rows(const Count& first, std::uint32_t rows,
                      FunctionRef<void(std::size_t, std::span<const Value>)> visit) const {
  const Thread t;
  const Count row_items = t.subgroup_threads() * shape_.width;
  const Count part = part_.value_or(t.subgroup_id());
  const Count own = (((part * shape_.rows) + first) * row_items) + (t.subgroup_thread_id() * shape_.width);
  const auto offset = [&](std::uint32_t i) { return own + (row_items * (i / shape_.width)) + (i % shape_.width); };
  const std::uint32_t count = rows * shape_.width;
  if_(full_ ? Val<bool>(*full_) : is_full(), [&] {
    std::vector<Value> indices(count);
    for (std::uint32_t i = 0; i < count; ++i) indices[i] = untyped(start_ + offset(i));
    visit(0, indices);
  }).else_([&] {
    for (std::uint32_t i = 0; i < count; ++i)
      if_(offset(i) < remaining_, [&] { visit(i, std::array{untyped(start_ + offset(i))}); });
  });
}

void Tile::for_each(FunctionRef<void(std::size_t, const Count&)> visit) const {
  visit_rows(0, shape_.rows, [&](std::size_t i, std::span<const Value> indices) {
    for (const Value index : indices) visit(i++, Count(index));
  });
}

std::vector<Value> Tile::read_rows(const Count& first, std::uint32_t rows, Read items, Value padding) const {
  const std::vector<Place> held = variables(std::size_t{rows} * shape_.width, padding);
  visit_rows(first, rows, [&](std::size_t i, std::span<const Value> indices) {
    for (const Value item : items(indices)) held[i++].store(item);
  });
  return loaded(held);
}

std::vector<Value> Tile::load_rows(const Count& first, std::uint32_t rows, FunctionRef<Value(const Count&)> item,
                                   Value padding) const {
  const auto one_by_one = [&](std::span<const Value> indices) {
    std::vector<Value> items;
    for (const Value index : indices) items.push_back(item(Count(index)));
    return items;
  };
  return read_rows(first, rows, one_by_one, padding);
}

void Tile::store(Place array, const std::vector<Value>& items) const {
  for_each([&](std::size_t i, const Count& index) { array.element(untyped(index)).store(items[i]); });
}

std::vector<Place> variables(std::size_t count, Value initial) {
  std::vector<Place> places(count);
  for (Place& place : places) place = trace::variable(initial);
  return places;
}

std::vector<Value> loaded(std::span<const Place> places) {
  return {std::from_range, places | std::views::transform(&Place::load)};
}

Value reduce_pairwise(std::vector<Value> items, const Operator& op) {
  for (std::size_t distance = 1; distance < items.size(); distance *= 2) {
    for (std::size_t i = 0; i + distance < items.size(); i += 2 * distance)
      items[i] = op(items[i], items[i + distance]);
  }
  return items[0];
}

}  // namespace weft::algorithms
