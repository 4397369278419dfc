// Which elements of a sequence each rank has.
#pragma once

#include <algorithm>

#include "mpi/ranks.hpp"

namespace weft::mpi {

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t length() const { return end - begin; }
  /// Its length is 0 if they have nothing in common.
  Range within(const Range& other) const {
    return {std::clamp(begin, other.begin, other.end), std::clamp(end, other.begin, other.end)};
  }
};

/// Part `number` of `parts` that differ by one element at most.
Range even_share(std::uint64_t total, std::size_t number, std::size_t parts);

class Layout {
 public:
  /// Collective.
  Layout(const Ranks& ranks, std::uint64_t own_length);

  Range of(std::size_t rank) const { return {offsets_[rank], offsets_[rank + 1]}; }
  Range own() const { return of(rank_); }
  std::uint64_t total() const { return offsets_.back(); }
  Stretch stretch() const { return {own().begin, own().length(), total()}; }

 private:
  std::size_t rank_;
  Numbers offsets_;
};

}  // namespace weft::mpi
