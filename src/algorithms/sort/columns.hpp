// What a sort moves: keys, and perhaps a value with each.
#pragma once

#include "algorithms/sort/order.hpp"

namespace weft::sorting {

/// A slice that is left out has the type `none`.
using Columns = detail::Keyed;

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

/// Gives the place of the key that is at an index.
using Destination = FunctionRef<Count(const Count& index, Value key)>;
/// In one thread, in order. It finds the places of `at_once` keys before it stores any.
void move_serially(const std::array<Column, 2>& columns, const Count& begin, const Count& size,
                   Destination destination_of, std::uint32_t at_once = 1);

/// Writes a zero to each cache line of this stretch of the outputs. A CPU overlaps these misses, but would wait for
/// them one by one among scattered writes.
void claim_cache_lines(const std::array<Column, 2>& columns, const Count& begin, const Count& end);

/// A group for each `items` of the slice's capacity, and at most `most`. A bounded number of groups that find nothing
/// to do cost no more than an indirect launch.
Grid grid_over(const AnySlice& slice, std::uint32_t threads, std::uint32_t items, std::uint32_t most = ~0U);
Grid grid_of(std::uint32_t groups, std::uint32_t threads);

/// Rounds up, and cannot overflow.
inline Count parts_in(const Count& size, const Count& part) {
  return (size / part) + cast<std::uint32_t>(size % part != 0);
}

/// The first index from `begin` up to `end` where a condition holds that then holds for all later ones; else `end`.
Count first_where(const Count& begin, const Count& end, FunctionRef<Val<bool>(const Count&)> holds);

/// Steps of the golden ratio spread any number of samples evenly over the keys, and fall in with no period of theirs.
inline Count sample_index(const Count& number, const Count& size) {
  return mul_high((number + 1) * 0x9e37'79b9U, size);
}

}  // namespace weft::sorting
