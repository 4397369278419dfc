// What a sort moves: keys, and perhaps a value with each.
#pragma once

#include "algorithms/sort/order.hpp"

namespace weft::sorting {

/// A slice that is left out has the type `none`.
struct Columns {
  AnySlice keys = {};
  AnySlice values = {};
};

inline bool is_given(const AnySlice& slice) { return slice.type() != Type::none; }

inline bool is_same(const AnySlice& a, const AnySlice& b) {
  return is_given(a) && is_given(b) && &a.allocation() == &b.allocation() && a.byte_offset() == b.byte_offset();
}

inline Value load(Place array, const Count& index) { return array.element(untyped(index)).load(); }
inline void store(Place array, const Count& index, Value value) { array.element(untyped(index)).store(value); }

/// One column, inside a kernel. Its two places are one if it is moved in place.
struct Column {
  Place from;  ///< If empty, each element is its own index.
  Place to;    ///< If empty, the column is not wanted.

  bool is_wanted() const { return !to.empty(); }
  Type type() const { return to.empty() ? Type::none : to.type().part(0); }
  Value read(const Count& index) const { return from.empty() ? untyped(index) : load(from, index); }
};

/// The arguments of a kernel that moves columns.
struct Move {
  Columns from;
  Columns to;

  std::vector<Argument> arguments(std::initializer_list<Argument> further) const;
  /// Stands for what `declare` does.
  std::uint64_t key() const;
  /// Declares the kernel's next parameters, and gives the keys and the values.
  std::array<Column, 2> declare() const;
};

/// A group for each `items` of the slice's capacity, and at most `most`. A bounded number of groups that find nothing
/// to do cost no more than an indirect launch.
Grid grid_over(const AnySlice& slice, std::uint32_t threads, std::uint32_t items, std::uint32_t most = ~0U);
Grid grid_of(std::uint32_t groups, std::uint32_t threads);

/// Rounds up, and cannot overflow.
inline Count parts_in(const Count& size, const Count& part) {
  return (size / part) + cast<std::uint32_t>(size % part != 0);
}

}  // namespace weft::sorting
