// What is known of integers at a point in a kernel, from how they were computed and from the branches taken.
#pragma once

#include <vector>

#include "ir/ir.hpp"

namespace weft::ir {

class Ranges {
 public:
  explicit Ranges(const Module& module) : module_(module) {}

  /// Takes a condition as known from here on, until `forget_since` an earlier `mark`.
  void assume(Id condition, bool holds);
  std::size_t mark() const { return facts_.size(); }
  void forget_since(std::size_t mark) { facts_.resize(mark); }

  /// No less than the value's bits, read as unsigned.
  std::uint64_t highest(Id id) const { return highest(id, max_depth); }
  /// Whether 0 <= index < length.
  bool is_below(Id index, Id length) const;

 private:
  static constexpr int max_depth = 10;

  /// low < high, or low <= high, as unsigned numbers.
  struct Fact {
    Id low;
    Id high;
    bool strict;
  };

  Id without_bitcasts(Id id) const;
  std::uint64_t highest(Id id, int depth) const;
  std::uint64_t highest_computed(const Node& node, int depth) const;

  const Module& module_;
  std::vector<Fact> facts_;
};

/// How many of an integer's lowest bits are known to be zero, by node.
std::vector<std::uint8_t> known_trailing_zeros(const Module& module);

}  // namespace weft::ir
