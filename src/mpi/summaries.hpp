// A number and an element from each rank, on every rank.
#pragma once

#include "mpi/ranks.hpp"

namespace weft::mpi {

class Summaries {
 public:
  /// Collective. `element` is a slice of one, which is read only if the number is not 0.
  Summaries(const Ranks& ranks, std::uint64_t number, Type type, const AnySlice& element);

  std::uint64_t number(std::size_t rank) const;
  std::span<const std::byte> element(std::size_t rank) const;
  /// Those of the ranks below `end` whose numbers are not 0.
  std::vector<std::size_t> present_before(std::size_t end) const;
  /// The elements of these ranks, in a new buffer.
  AnySlice upload(const Device& device, std::span<const std::size_t> ranks) const;

 private:
  std::size_t stride() const { return sizeof(std::uint64_t) + type_.size(); }

  Type type_;
  std::vector<std::byte> bytes_;
};

}  // namespace weft::mpi
