// Moves slices between ranks, in chunks, of which a few are on their way at a time.
#pragma once

#include "mpi/ranks.hpp"

namespace weft::mpi {

class Exchange {
 public:
  struct Chunk {
    std::size_t peer;
    AnySlice bytes;
    std::byte* in_place;  ///< Null unless MPI can reach the device's memory.
  };

  explicit Exchange(const Ranks& ranks) : ranks_(ranks) {}

  /// What one rank sends to another must match what that receives from it, in sizes and in order.
  void send(std::size_t peer, const AnySlice& elements) { add(sends_, peer, elements); }
  void receive(std::size_t peer, const AnySlice& elements) { add(receives_, peer, elements); }

  /// Collective. It calls `meanwhile` once the first chunks are on their way, and that must not be collective.
  /// Whatever fails on this rank, every message is still sent and received before the failure is thrown.
  void run(FunctionRef<void()> meanwhile = [] {});

 private:
  void add(std::vector<Chunk>& chunks, std::size_t peer, const AnySlice& elements) const;

  const Ranks& ranks_;
  std::vector<Chunk> sends_;
  std::vector<Chunk> receives_;
};

}  // namespace weft::mpi
