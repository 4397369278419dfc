#include "mpi/summaries.hpp"

#include <cstring>

namespace weft::mpi {

Summaries::Summaries(const Ranks& ranks, std::uint64_t number, Type type, const AnySlice& element) : type_(type) {
  std::vector<std::byte> own(stride());
  std::memcpy(own.data(), &number, sizeof(number));
  if (number != 0) element.read_bytes(std::span(own).subspan(sizeof(number)));
  bytes_ = ranks.gather_bytes(own);
}

std::uint64_t Summaries::number(std::size_t rank) const {
  std::uint64_t number = 0;
  std::memcpy(&number, &bytes_[rank * stride()], sizeof(number));
  return number;
}

std::span<const std::byte> Summaries::element(std::size_t rank) const {
  return std::span(bytes_).subspan(rank * stride(), stride()).last(type_.size());
}

std::vector<std::size_t> Summaries::present_before(std::size_t end) const {
  std::vector<std::size_t> ranks;
  for (std::size_t rank = 0; rank < end; ++rank) {
    if (number(rank) != 0) ranks.push_back(rank);
  }
  return ranks;
}

AnySlice Summaries::upload(const Device& device, std::span<const std::size_t> ranks) const {
  std::vector<std::byte> elements;
  for (const std::size_t rank : ranks) elements.append_range(element(rank));
  AnySlice buffer = AnyBuffer::uninitialized(device, type_, ranks.size());
  buffer.write_bytes(elements);
  return buffer;
}

}  // namespace weft::mpi
