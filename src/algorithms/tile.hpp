// A tile is the stretch of a slice that one group holds in registers.
#pragma once

#include <vector>

#include "algorithms/group.hpp"
#include "weft/any_buffer.hpp"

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
  std::uint64_t key() const { return std::uint64_t{rounds} << 48 | std::uint64_t{threads} << 32 | rows << 16 | width; }
};

/// The items that make a wide access to each of the slices; 1 if one of them is not aligned for it.
std::uint32_t row_width(std::initializer_list<AnySlice> slices);

/// Throws InvalidArgument if the slice is too long for one operation.
void require_countable(std::string_view algorithm, const AnySlice& slice);

class Tile {
 public:
  Tile(const TileShape& shape, const Count& number, const Count& size);

  /// Calls `visit` with each round that has any items, as a tile. Only a tile of one round can be loaded or stored.
  void for_each_round(FunctionRef<void(const Tile&)> visit) const;
  /// Combines this thread's items of all rounds, by a built-in operator.
  Value own_total(FunctionRef<Value(const Count&)> item, const Operator& op, Type type) const;

  /// This thread's items, row by row. `item(index)` gives one, and `padding` stands for those past the end.
  std::vector<Value> load(FunctionRef<Value(const Count&)> item, Value padding) const {
    return load_rows(0, shape_.rows, item, padding);
  }
  std::vector<Value> load_rows(const Count& first, std::uint32_t rows, FunctionRef<Value(const Count&)> item,
                               Value padding) const;
  void store(Place array, const std::vector<Value>& items) const;

 private:
  /// Calls `visit(i, index)` for those of this thread's items in these rows that are before the end.
  void for_each(const Count& first, std::uint32_t rows, FunctionRef<void(std::size_t, const Count&)> visit) const;

  TileShape shape_;
  Count start_;
  Count remaining_;
};

/// Combines neighbours, then pairs of them, and so on.
Value reduce_pairwise(std::vector<Value> items, const Operator& op);

}  // namespace weft::algorithms
