// Every rank makes the same whole sequence, and hands its own part to Weft. The tests use EXPECT alone, since a rank
// that left a test early would leave the others waiting.
#pragma once

#include <algorithm>

#include "support/data.hpp"
#include "support/devices.hpp"
#include "weft/mpi.hpp"

namespace weft::test {

class OnRanks : public OnDevice {
 protected:
  /// This rank's part in several divisions: even, uneven, with every other rank empty, and with all on one rank.
  std::vector<mpi::Stretch> divisions(std::size_t total) const;
  bool is_last() const { return world.rank() == world.size() - 1; }

  template <class T>
  static std::vector<T> part(const std::vector<T>& whole, const mpi::Stretch& stretch) {
    const auto at = [&](std::size_t index) { return whole.data() + std::min(index, whole.size()); };
    return {at(stretch.offset), at(stretch.offset + stretch.length)};
  }
  template <class T>
  Buffer<T> upload(const std::vector<T>& whole, const mpi::Stretch& stretch) const {
    return {device, part(whole, stretch)};
  }

  /// Chunks are small, and end in the middle of elements.
  mpi::Communicator world{MPI_COMM_WORLD, {.device = device, .chunk_bytes = 1001}};
};

}  // namespace weft::test

#define WEFT_RANKS_SUITE(Name)                  \
  class Name : public ::weft::test::OnRanks {}; \
  INSTANTIATE_TEST_SUITE_P(, Name, ::testing::ValuesIn(::weft::test::device_ids()))
