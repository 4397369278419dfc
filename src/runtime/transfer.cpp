// Bytes go through pinned memory. One core copies at a fraction of the bus's rate, so a large transfer is cut into
// chunks, which several threads copy while the device moves the others.
#include "runtime/transfer.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <future>

#include "runtime/recording.hpp"
#include "weft/error.hpp"

namespace weft::runtime {
namespace {

constexpr std::uint64_t chunk_bytes = std::uint64_t{4} << 20;
constexpr std::uint64_t max_threads = 12;

/// Hands out the chunks of a transfer.
class Chunks {
 public:
  struct Chunk {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;  ///< 0 once none is left.
  };

  explicit Chunks(std::uint64_t bytes) : bytes_(bytes) {}

  Chunk next() {
    const std::uint64_t offset = std::min(taken_.fetch_add(chunk_bytes), bytes_);
    return {offset, std::min(chunk_bytes, bytes_ - offset)};
  }

  /// Runs `work` on this thread, and on as many others as pay.
  void share(FunctionRef<void()> work) const {
    std::uint64_t threads = std::min(bytes_ / chunk_bytes / 2, max_threads);
    if (threads > 1) threads = std::min<std::uint64_t>(threads, std::thread::hardware_concurrency());
    std::vector<std::future<void>> others;
    for (std::uint64_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& other : others) other.get();
  }

 private:
  std::uint64_t bytes_;
  std::atomic<std::uint64_t> taken_ = 0;
};

/// A byte on the bus takes about as long as this many within the device.
constexpr std::uint64_t bus_cost = 64;

/// An immediate device reaches the caller's own memory, so nothing is staged.
Location in_place(std::span<const std::byte> bytes) {
  return {&address_space, std::bit_cast<std::uint64_t>(bytes.data())};
}

}  // namespace

void upload(Allocation& to, std::uint64_t offset, std::span<const std::byte> source) {
  Context& context = *to.context;
  const std::array touches{touch(to, true)};
  const auto stage = [&](std::uint64_t from, std::uint64_t size, const auto& keep) {
    Lease staging = context.allocate(size, MemoryKind::host);
    std::memcpy(staging.location().host(), source.data() + from, size);
    const Ticket ticket =
        issue(context, Copy{staging.location(), to.memory.location() + offset + from, size}, touches, size * bus_cost);
    keep(std::move(staging), ticket);
  };
  if (source.empty()) return;
  if (Recording* recording = Recording::in_progress(context)) {
    stage(0, source.size(), [&](Lease staging, Ticket /*none*/) { recording->keep(std::move(staging)); });
  } else if (context.backend->is_immediate()) {
    issue(context, Copy{in_place(source), to.memory.location() + offset, source.size()}, touches, source.size());
  } else {
    Chunks chunks(source.size());
    chunks.share([&] {
      for (auto chunk = chunks.next(); chunk.size != 0; chunk = chunks.next()) {
        stage(chunk.offset, chunk.size,
              [&](Lease staging, Ticket ticket) { context.queue.keep(std::move(staging), ticket); });
      }
    });
  }
}

Download::Download(const AnySlice& from, std::uint64_t offset, std::uint64_t size)
    : context_(from.allocation().context),
      region_{from.allocation().id, from.byte_offset() + offset, from.byte_offset() + offset + size},
      staging_(context_->allocate(size, MemoryKind::host)) {
  Recording::forbid(*context_, "read a result");
  if (size == 0) {
    ticket_ = context_->queue.latest();
    return;
  }
  ticket_ = issue(*context_, Copy{location_of(from) + offset, staging_.location(), size},
                  std::array{touch(from, false), Touch{&staging_.usage, true}}, size * bus_cost);
}

Download::~Download() {
  try {
    context_->queue.keep(std::move(staging_), ticket_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call on a lost device says so.
  }
}

void Download::read(std::span<std::byte> destination) const {
  context_->queue.wait(ticket_);
  if (size() != 0) std::memcpy(destination.data(), staging_.location().host(), size());
}

void Download::raise_faults() const {
  context_->finish(ticket_);
  context_->reports.raise(region_);
}

void download(const AnySlice& from, std::span<std::byte> destination) {
  Context& context = context_of(from);
  Recording::forbid(context, "read a result");
  if (context.backend->is_immediate()) {
    const Copy copy{location_of(from), in_place(destination), destination.size()};
    if (copy.size != 0) issue(context, copy, std::array{touch(from, false)}, copy.size);
    finish_for_reading(from);
    return;
  }
  Chunks chunks(destination.size());
  chunks.share([&] {
    // Each thread has its next chunk on the way while it copies the last.
    std::unique_ptr<Download> arriving;
    std::uint64_t arriving_at = 0;
    for (auto chunk = chunks.next(); chunk.size != 0 || arriving; chunk = chunks.next()) {
      auto next = chunk.size != 0 ? std::make_unique<Download>(from, chunk.offset, chunk.size) : nullptr;
      if (arriving) arriving->read(destination.subspan(arriving_at));
      arriving = std::move(next);
      arriving_at = chunk.offset;
    }
  });
  finish_for_reading(from);
}

void finish_for_reading(const AnySlice& slice) {
  Context& context = context_of(slice);
  Recording::forbid(context, "read a result");
  context.finish(context.queue.latest());
  context.reports.raise(region_of(slice));
}

void copy_bytes(const AnySlice& from, const AnySlice& to) {
  const Copy copy{location_of(from), location_of(to), to.capacity_bytes()};
  if (copy.size != 0) issue(context_of(to), copy, std::array{touch(from, false), touch(to, true)}, 2 * copy.size);
}

void fill_words(const AnySlice& to, std::uint32_t word) {
  const Fill fill{location_of(to), (to.capacity_bytes() + 3) / 4 * 4, word};
  if (fill.size != 0) issue(context_of(to), fill, std::array{touch(to, true)}, fill.size);
}

}  // namespace weft::runtime
