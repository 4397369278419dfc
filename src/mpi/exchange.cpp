#include "mpi/exchange.hpp"

#include <algorithm>
#include <future>

#include "weft/host.hpp"

namespace weft::mpi {
namespace {

using Chunk = Exchange::Chunk;

/// The chunks that may be on their way in each direction.
constexpr std::size_t window = 8;
/// One core copies more slowly than a bus or a fast network.
constexpr std::size_t least_bytes_for_a_thread = std::size_t{256} << 10;

/// The room that these take on their way. A GPU's chunks go through ordinary memory, since a network card or
/// another process may be unable to reach what the driver has mapped.
std::size_t staging_bytes(std::span<const Chunk> chunks) {
  std::size_t most = 0;
  for (const Chunk& chunk : chunks) most = std::max(most, chunk.in_place != nullptr ? 0 : chunk.bytes.capacity());
  return window * most;
}

/// Keeps the first exception, and skips all steps after it.
class Attempts {
 public:
  void operator()(FunctionRef<void()> step) {
    try {
      if (!failure_) step();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  void throw_any() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

/// The chunks of one direction, each of which takes two steps, in order. One that leaves is copied and then sent. One
/// that arrives is received and then copied.
class Lane {
 public:
  enum Direction : std::uint8_t { leaving, arriving };

  Lane(Direction direction, MPI_Comm comm, std::span<const Chunk> chunks, std::span<std::byte> staging,
       Attempts& attempt)
      : is_leaving_(direction == leaving), comm_(comm), chunks_(chunks), staging_(staging), attempt_(attempt) {}

  bool is_finished() const { return finished_ == chunks_.size(); }

  /// Gives whether anything has moved on.
  bool advance() {
    const std::size_t before = begun_ + halfway_ + finished_;
    while (finished_ < halfway_ && (is_leaving_ ? is_delivered(finished_) : is_copied(finished_))) ++finished_;
    while (begun_ < std::min(chunks_.size(), finished_ + window))
      is_leaving_ ? start_copy(begun_++) : post(begun_++, MPI_Irecv);
    while (halfway_ < begun_ && (is_leaving_ ? is_copied(halfway_) : is_delivered(halfway_))) {
      is_leaving_ ? post(halfway_++, MPI_Isend) : start_copy(halfway_++);
    }
    return begun_ + halfway_ + finished_ != before;
  }

 private:
  std::span<std::byte> memory_of(std::size_t number) const {
    const Chunk& chunk = chunks_[number];
    return {chunk.in_place != nullptr ? chunk.in_place : &staging_[number % window * (staging_.size() / window)],
            chunk.bytes.capacity()};
  }

  void post(std::size_t number, auto call) {
    const std::span<std::byte> memory = memory_of(number);
    check_mpi(call(memory.data(), static_cast<int>(memory.size()), MPI_BYTE, static_cast<int>(chunks_[number].peer), 0,
                   comm_, &requests_[number % window]));
  }

  bool is_delivered(std::size_t number) { return is_complete(requests_[number % window]); }

  void start_copy(std::size_t number) {
    const Chunk& chunk = chunks_[number];
    if (chunk.in_place != nullptr) return;
    const auto copy = [this, &chunk, memory = memory_of(number)] {
      is_leaving_ ? chunk.bytes.read_bytes(memory) : chunk.bytes.write_bytes(memory);
    };
    if (chunk.bytes.capacity() < least_bytes_for_a_thread) return attempt_(copy);
    attempt_([&] { copies_[number % window] = std::async(std::launch::async, copy); });
  }

  bool is_copied(std::size_t number) {
    std::future<void>& copy = copies_[number % window];
    if (!copy.valid()) return true;
    if (copy.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    attempt_([&] { copy.get(); });
    copy = {};
    return true;
  }

  bool is_leaving_;
  MPI_Comm comm_;
  std::span<const Chunk> chunks_;
  std::span<std::byte> staging_;
  Attempts& attempt_;
  // How many chunks have come so far.
  std::size_t begun_ = 0;
  std::size_t halfway_ = 0;
  std::size_t finished_ = 0;
  std::array<MPI_Request, window> requests_{};
  std::array<std::future<void>, window> copies_;
};

}  // namespace

void Exchange::add(std::vector<Chunk>& chunks, std::size_t peer, const AnySlice& elements) const {
  if (elements.empty()) return;
  const AnySlice bytes = elements.bitcast(Type::u8);
  std::byte* memory = bytes.device().info().kind == DeviceKind::host ? bytes_in_place(bytes).data() : nullptr;
  for (std::size_t offset = 0; offset < bytes.size(); offset += ranks_.chunk_bytes()) {
    chunks.push_back({peer, bytes.slice(offset, std::min(ranks_.chunk_bytes(), bytes.size() - offset)),
                      memory != nullptr ? memory + offset : nullptr});
  }
}

void Exchange::run(FunctionRef<void()> meanwhile) {
  // Both ends take messages in the order of their distance round the ring. So no rank is everyone's first, and the
  // nearest message that is left has been posted at both ends, which rules out a deadlock.
  const auto distance = [&](std::size_t from, std::size_t to) { return (to + ranks_.size() - from) % ranks_.size(); };
  std::ranges::stable_sort(sends_, {}, [&](const Chunk& chunk) { return distance(ranks_.rank(), chunk.peer); });
  std::ranges::stable_sort(receives_, {}, [&](const Chunk& chunk) { return distance(chunk.peer, ranks_.rank()); });
  const std::size_t outbox_bytes = staging_bytes(sends_);
  const std::span<std::byte> staging = ranks_.staging(outbox_bytes + staging_bytes(receives_));
  Attempts attempt;
  Lane in(Lane::arriving, ranks_.comm(), receives_, staging.subspan(outbox_bytes), attempt);
  Lane out(Lane::leaving, ranks_.comm(), sends_, staging.first(outbox_bytes), attempt);
  const auto advance = [&] {
    const bool has_moved = in.advance();
    return out.advance() || has_moved;
  };

  ranks_.meet();
  advance();
  attempt(meanwhile);
  while (!in.is_finished() || !out.is_finished()) wait_until(advance);
  attempt.throw_any();
}

}  // namespace weft::mpi
