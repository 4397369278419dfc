// The collectives that the algorithms are made of, none of which can leave a rank waiting for one that has failed.
//
// Each begins with a meeting, which is the same small MPI call whatever follows, and nothing throws between the meeting
// and the end of the collective. A rank that throws anywhere else inside `together` goes to a meeting too, and says so.
// That is the one which the others reach next, so they all learn of it there, and throw.
#pragma once

#include <mpi.h>

#include <exception>
#include <span>
#include <vector>

#include "mpi/terms.hpp"
#include "weft/mpi/communicator.hpp"

namespace weft::mpi {

using Numbers = std::vector<std::uint64_t>;

class Ranks {
 public:
  Ranks(MPI_Comm given, std::size_t chunk_bytes);
  ~Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  MPI_Comm comm() const { return comm_; }
  std::size_t rank() const { return rank_; }
  std::size_t size() const { return size_; }
  std::size_t chunk_bytes() const { return chunk_bytes_; }
  /// Ordinary memory that lasts until the next call.
  std::span<std::byte> staging(std::size_t bytes) const;

  void together(FunctionRef<void()> work) const;
  /// A meeting, which also throws InvalidArgument unless all ranks give the same terms.
  void agree(const Terms& terms) const { meet(terms, nullptr); }
  /// A meeting within a call whose terms have been agreed.
  void meet() const;

  // All ranks give these the same number of elements.

  /// Each rank's, in order.
  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) const;
  Numbers gather(std::uint64_t own) const;
  void broadcast(std::span<std::byte> bytes, std::size_t from) const;
  /// Each number becomes its sum over all ranks.
  void add_up(std::span<std::uint64_t> numbers) const;
  /// The sums over the ranks before this one.
  Numbers add_up_earlier(const Numbers& numbers) const;
  /// Each bit is set if any rank has it.
  void unite(std::span<std::byte> bytes) const;
  /// Gives part r of each rank's numbers to rank r.
  Numbers transpose(const Numbers& parts) const;

 private:
  void meet(const Terms& terms, const std::exception_ptr& failure) const;
  [[noreturn]] void throw_difference(const Terms& terms, std::int64_t hash) const;
  std::string text_from(std::size_t rank, std::string own) const;
  void reduce_in_place(std::span<std::byte> bytes, MPI_Datatype type, std::size_t type_bytes, MPI_Op op) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  std::size_t rank_ = 0;
  std::size_t size_ = 0;
  std::size_t chunk_bytes_;
  mutable std::vector<std::byte> staging_;
};

/// Throws an Error unless an MPI call has succeeded. By default, MPI ends the job instead of returning.
void check_mpi(int status);

bool is_complete(MPI_Request& request);

/// Polls, and leaves the core to others in between. MPI's own waits may spin.
void wait_until(FunctionRef<bool()> is_done);

}  // namespace weft::mpi
