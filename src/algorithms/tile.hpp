// A tile is the stretch of a slice that one group holds in registers.
#pragma once

#include <vector>

#include "algorithms/monoid.hpp"

namespace weft::algorithms {

/// Each subgroup takes `rows` consecutive rows. Within a row each of its threads takes `width` consecutive items,
/// so that a row is one wide, dense access.
struct TileShape {
  std::uint32_t threads = 0;
  std::uint32_t rows = 0;
  std::uint32_t width = 0;
  /// A CPU has few registers and large caches, so its tile is this many such stretches, held one after another.
  std::uint32_t rounds = 1;

  std::uint32_t items() const { return threads * rows * width * rounds; }
  std::uint32_t tiles_in(std::size_t size) const { return static_cast<std::uint32_t>((size + items() - 1) / items()); }
  Count tiles_in(const Count& size) const { return (size / items()) + cast<std::uint32_t>(size % items() != 0); }
  std::uint64_t key() const { return std::uint64_t{rounds} << 48 | std::uint64_t{threads} << 32 | rows << 16 | width; }
};

/// The items that make a wide access to each of the slices; 1 if one of them is not aligned for it.
std::uint32_t row_width(std::span<const AnySlice> slices);
inline std::uint32_t row_width(std::initializer_list<AnySlice> slices) {
  return row_width(std::span(slices.begin(), slices.size()));
}

/// Throws InvalidArgument if the slice is too long for one operation.
void require_countable(std::string_view algorithm, const AnySlice& slice);

class Tile {
 public:
  /// Gives the items at some indices. Asked for many at once, it can load them all before it computes.
  using Read = FunctionRef<std::vector<Value>(std::span<const Value>)>;

  /// A tile past the end is empty.
  Tile(const TileShape& shape, const Count& number, const Count& size);

  const TileShape& shape() const { return shape_; }
  Val<bool> is_full() const { return remaining_ >= shape_.items(); }
  /// The same tile, for use in a branch on `is_full`, with no code for the other case.
  Tile known_full(bool full) const;
  /// The same tile, in which this subgroup takes the rows that are otherwise those of subgroup `part`.
  Tile at_part(const Count& part) const;

  /// Calls `visit` with each round that has any items, as a tile. Only a tile of one round can be loaded or stored.
  void for_each_round(FunctionRef<void(const Tile&)> visit) const;
  /// Combines this thread's items of all rounds, by a commutative monoid.
  Value own_total(Read items, const Monoid& monoid) const;

  /// This thread's items, row by row. `item(index)` gives one, and `padding` stands for those past the end.
  std::vector<Value> load(FunctionRef<Value(const Count&)> item, Value padding) const {
    return load_rows(0, shape_.rows, item, padding);
  }
  std::vector<Value> load_rows(const Count& first, std::uint32_t rows, FunctionRef<Value(const Count&)> item,
                               Value padding) const;
  std::vector<Value> read(Read items, Value padding) const { return read_rows(0, shape_.rows, items, padding); }
  std::vector<Value> read_rows(const Count& first, std::uint32_t rows, Read items, Value padding) const;
  void store(Place array, const std::vector<Value>& items) const;
  /// Calls `visit(i, index)` for those of this thread's items that are before the end.
  void for_each(FunctionRef<void(std::size_t, const Count&)> visit) const;
  /// Calls `visit(i, indices)` with this thread's items in these rows, from the ith on: once with all of them, or in
  /// the last tile once for each that is before the end.
  void visit_rows(const Count& first, std::uint32_t rows,
                  FunctionRef<void(std::size_t, std::span<const Value>)> visit) const;

 private:
  TileShape shape_;
  Count start_;
  Count remaining_;
  std::optional<Count> part_;
  std::optional<bool> full_;
};

std::vector<Place> variables(std::size_t count, Value initial);
std::vector<Value> loaded(std::span<const Place> places);

/// Combines neighbours, then pairs of them, and so on.
Value reduce_pairwise(std::vector<Value> items, const Operator& op);

}  // namespace weft::algorithms
