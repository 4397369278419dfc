// The ranks that work together, and how a sequence is laid out over them: it is each rank's slice, in rank order.
//
// Every function that takes a Communicator is collective. All ranks call it, in the same order, and it returns when
// its work is done. If it fails on any rank, it throws on every rank, with a message that names the first at fault.
#pragma once

#include <mpi.h>

#include <optional>

#include "weft/buffer.hpp"

namespace weft::mpi {

class Ranks;

struct Options {
  /// By default, the ranks of one machine take its GPUs in turn, or else divide its cores.
  std::optional<Device> device = {};
  /// The largest message, from 1 byte to 1 GiB. It must be the same on every rank.
  std::size_t chunk_bytes = std::size_t{2} << 20;
};

/// One rank's part of a sequence of `total` elements.
struct Stretch {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t total = 0;

  friend bool operator==(const Stretch&, const Stretch&) = default;
};

/// A cheap shared handle, for one thread at a time. It may outlive MPI_Finalize.
class Communicator {
 public:
  /// Collective, after MPI_Init. It works on a duplicate, so its messages never meet the caller's.
  explicit Communicator(MPI_Comm ranks, const Options& options = {});

  int rank() const;
  int size() const;
  const Device& device() const;

  /// This rank's part of an even division. The first `total % size()` ranks have one more. It is not collective.
  Stretch share(std::uint64_t total) const;

  /// Collective. Runs `work`, waits for `device()`, and gives what `work` gave. If that throws on any rank, this throws
  /// on all. `work` may call Weft's collective functions, but no MPI function that waits for another rank.
  template <class F>
  auto together(const F& work) const {
    if constexpr (std::is_void_v<decltype(work())>) {
      run(work);
    } else {
      std::optional<decltype(work())> result;
      run([&] { result.emplace(work()); });
      return *std::move(result);
    }
  }

  const Ranks& ranks() const;

 private:
  void run(FunctionRef<void()> work) const;

  std::shared_ptr<const Ranks> ranks_;
  std::optional<Device> device_;
};

/// Where this rank's `length` elements lie in the whole sequence.
Stretch locate(const Communicator& world, std::uint64_t length);

/// Copies a sequence into one of the same length that is divided differently. The two slices must not overlap.
void redistribute(const Communicator& world, const AnySlice& from, const AnySlice& to);

}  // namespace weft::mpi
