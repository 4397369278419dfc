#include "mpi/ranks.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

#include "ir/hash.hpp"
#include "mpi/failure.hpp"
#include "weft/error.hpp"

namespace weft::mpi {
namespace {

/// MPI counts in ints.
constexpr std::size_t most_bytes_at_once = std::size_t{1} << 30;

/// Runs one of MPI's non-blocking calls, whose last parameter is the request, to its end.
template <class Start, class... Arguments>
void complete(Start start, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(start(arguments..., &request));
  wait_until([&] { return is_complete(request); });
}

std::size_t ask(int (*question)(MPI_Comm, int*), MPI_Comm comm) {
  int answer = 0;
  check_mpi(question(comm, &answer));
  return static_cast<std::size_t>(answer);
}

bool holds(int (*question)(int*)) {
  int answer = 0;
  check_mpi(question(&answer));
  return answer != 0;
}

int count_of(const auto& elements) { return static_cast<int>(elements.size()); }

}  // namespace

void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(std::string("MPI failed: ") + text.data());
}

bool is_complete(MPI_Request& request) {
  int is_done = 0;
  check_mpi(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
  return is_done != 0;
}

void wait_until(FunctionRef<bool()> is_done) {
  using namespace std::chrono_literals;
  // A message moves only while it is polled, so a rank sleeps only when it is surely waiting for another's work.
  const auto sleep_from = std::chrono::steady_clock::now() + 10ms;
  while (!is_done()) {
    if (std::chrono::steady_clock::now() < sleep_from) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(100us);
    }
  }
}

Ranks::Ranks(MPI_Comm given, std::size_t chunk_bytes) : chunk_bytes_(chunk_bytes) {
  if (!holds(MPI_Initialized) || holds(MPI_Finalized)) {
    throw InvalidArgument("a Communicator must be made after MPI_Init, and before MPI_Finalize");
  }
  if (given == MPI_COMM_NULL) throw InvalidArgument("a Communicator cannot be made from MPI_COMM_NULL");
  if (ask(MPI_Comm_test_inter, given) != 0) {
    throw InvalidArgument("a Communicator cannot be made from an intercommunicator; use MPI_Intercomm_merge");
  }
  rank_ = ask(MPI_Comm_rank, given);
  size_ = ask(MPI_Comm_size, given);
  complete(MPI_Comm_idup, given, &comm_);
}

Ranks::~Ranks() {
  int is_over = 0;
  MPI_Finalized(&is_over);
  if (is_over == 0) MPI_Comm_free(&comm_);
}

std::span<std::byte> Ranks::staging(std::size_t bytes) const {
  if (staging_.size() < bytes) staging_ = std::vector<std::byte>(bytes);
  return std::span(staging_).first(bytes);
}

void Ranks::together(FunctionRef<void()> work) const {
  if (holds(MPI_Finalized)) throw InvalidArgument("the Communicator is used after MPI_Finalize");
  std::exception_ptr failure;
  try {
    work();
  } catch (const KnownToAll& known) {
    if (known.ranks == this) throw;
    failure = std::current_exception();
  } catch (...) {
    failure = std::current_exception();
  }
  meet(Terms("the end of together"), failure);
}

void Ranks::meet() const { meet(Terms("a step within another"), nullptr); }

void Ranks::meet(const Terms& terms, const std::exception_ptr& failure) const {
  const auto hash = static_cast<std::int64_t>(ir::hash_bytes(std::as_bytes(std::span(terms.text()))).low);
  std::array least{static_cast<std::int64_t>(failure ? rank_ : size_), hash, ~hash};
  complete(MPI_Iallreduce, MPI_IN_PLACE, least.data(), count_of(least), MPI_INT64_T, MPI_MIN, comm_);
  if (const auto failed = static_cast<std::size_t>(least[0]); failed != size_) {
    throw_failure(*this, failed, text_from(failed, failure ? encode_failure(failure) : ""));
  }
  if (least[1] != ~least[2]) throw_difference(terms, hash);
}

void Ranks::throw_difference(const Terms& terms, std::int64_t hash) const {
  std::vector<std::int64_t> hashes(size_);
  complete(MPI_Iallgather, &hash, 1, MPI_INT64_T, hashes.data(), 1, MPI_INT64_T, comm_);
  std::map<std::int64_t, std::size_t> votes;
  for (const std::int64_t each : hashes) ++votes[each];
  std::size_t usual = 0;
  for (std::size_t rank = 0; rank < size_; ++rank) {
    if (votes[hashes[rank]] > votes[hashes[usual]]) usual = rank;
  }
  std::size_t odd = 0;
  while (hashes[odd] == hashes[usual]) ++odd;

  const std::string odd_text = text_from(odd, terms.text());
  const InvalidArgument error(describe_difference(odd_text, text_from(usual, terms.text()), usual));
  throw_failure(*this, odd, encode_failure(std::make_exception_ptr(error)));
}

std::string Ranks::text_from(std::size_t rank, std::string own) const {
  int length = count_of(own);
  complete(MPI_Ibcast, &length, 1, MPI_INT, static_cast<int>(rank), comm_);
  own.resize(static_cast<std::size_t>(length));
  complete(MPI_Ibcast, own.data(), length, MPI_CHAR, static_cast<int>(rank), comm_);
  return own;
}

std::vector<std::byte> Ranks::gather_bytes(std::span<const std::byte> own) const {
  std::vector<std::byte> all(own.size() * size_);
  meet();
  complete(MPI_Iallgather, own.data(), count_of(own), MPI_BYTE, all.data(), count_of(own), MPI_BYTE, comm_);
  return all;
}

Numbers Ranks::gather(std::uint64_t own) const {
  Numbers all(size_);
  meet();
  complete(MPI_Iallgather, &own, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, comm_);
  return all;
}

void Ranks::broadcast(std::span<std::byte> bytes, std::size_t from) const {
  meet();
  complete(MPI_Ibcast, bytes.data(), count_of(bytes), MPI_BYTE, static_cast<int>(from), comm_);
}

void Ranks::reduce_in_place(std::span<std::byte> bytes, MPI_Datatype type, std::size_t type_bytes, MPI_Op op) const {
  meet();
  for (std::size_t done = 0; done < bytes.size(); done += most_bytes_at_once) {
    const auto count = static_cast<int>(std::min(bytes.size() - done, most_bytes_at_once) / type_bytes);
    complete(MPI_Iallreduce, MPI_IN_PLACE, &bytes[done], count, type, op, comm_);
  }
}

void Ranks::add_up(std::span<std::uint64_t> numbers) const {
  reduce_in_place(std::as_writable_bytes(numbers), MPI_UINT64_T, sizeof(std::uint64_t), MPI_SUM);
}

void Ranks::unite(std::span<std::byte> bytes) const { reduce_in_place(bytes, MPI_BYTE, 1, MPI_BOR); }

Numbers Ranks::add_up_earlier(const Numbers& numbers) const {
  Numbers sums(numbers.size());
  meet();
  complete(MPI_Iexscan, numbers.data(), sums.data(), count_of(numbers), MPI_UINT64_T, MPI_SUM, comm_);
  // MPI leaves the first rank's undefined.
  if (rank_ == 0) std::ranges::fill(sums, 0);
  return sums;
}

Numbers Ranks::transpose(const Numbers& parts) const {
  Numbers received(parts.size());
  const auto each = static_cast<int>(parts.size() / size_);
  meet();
  complete(MPI_Ialltoall, parts.data(), each, MPI_UINT64_T, received.data(), each, MPI_UINT64_T, comm_);
  return received;
}

}  // namespace weft::mpi
