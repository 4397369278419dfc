// Bytes go through pinned memory. One core copies at a fraction of the bus's rate, so a large transfer is cut into
// chunks, which several threads copy while the device moves the others.
#include "runtime/transfer.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <future>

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

Location in_place(std::span<const std::byte> bytes) {
  return {&address_space, std::bit_cast<std::uint64_t>(bytes.data())};
}

/// An immediate device reaches the caller's own memory, so nothing is staged.
void copy_immediately(Context& context, Touch touch, Location from, Location to, std::uint64_t size) {
  if (size != 0) context.queue.enqueue({&touch, 1}, size, [&](Ticket) { context.backend->copy(from, to, size); });
}

}  // namespace

void upload(Context& context, Lease& memory, std::uint64_t offset, std::span<const std::byte> source) {
  if (context.backend->is_immediate()) {
    copy_immediately(context, {&memory.usage, true}, in_place(source), memory.location() + offset, source.size());
    return;
  }
  Chunks chunks(source.size());
  chunks.share([&] {
    for (auto chunk = chunks.next(); chunk.size != 0; chunk = chunks.next()) {
      Lease staging = context.allocate(chunk.size, MemoryKind::host);
      std::memcpy(staging.location().host(), source.data() + chunk.offset, chunk.size);
      const Ticket ticket =
          context.queue.enqueue(std::array{Touch{&memory.usage, true}}, chunk.size * bus_cost, [&](Ticket) {
            context.backend->copy(staging.location(), memory.location() + offset + chunk.offset, chunk.size);
          });
      context.queue.keep(std::move(staging), ticket);
    }
  });
}

Download::Download(const AnySlice& from, std::uint64_t offset, std::uint64_t size)
    : context_(from.allocation().context),
      region_{from.allocation().id, from.byte_offset() + offset, from.byte_offset() + offset + size},
      staging_(context_->allocate(size, MemoryKind::host)) {
  if (size == 0) {
    ticket_ = context_->queue.latest();
    return;
  }
  ticket_ = context_->queue.enqueue(
      std::array{touch(from, false), Touch{&staging_.usage, true}}, size * bus_cost,
      [&](Ticket) { context_->backend->copy(location_of(from) + offset, staging_.location(), size); });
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
  if (Context& context = context_of(from); context.backend->is_immediate()) {
    copy_immediately(context, touch(from, false), location_of(from), in_place(destination), destination.size());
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
  context.finish(context.queue.latest());
  context.reports.raise(region_of(slice));
}

void copy_bytes(const AnySlice& from, const AnySlice& to) {
  if (to.empty()) return;
  Context& context = context_of(to);
  context.queue.enqueue(std::array{touch(from, false), touch(to, true)}, 2 * to.size_bytes(),
                        [&](Ticket) { context.backend->copy(location_of(from), location_of(to), to.size_bytes()); });
}

void fill_words(const AnySlice& to, std::uint32_t word) {
  if (to.empty()) return;
  Context& context = context_of(to);
  context.queue.enqueue(std::array{touch(to, true)}, to.size_bytes(),
                        [&](Ticket) { context.backend->fill(location_of(to), (to.size_bytes() + 3) / 4 * 4, word); });
}

}  // namespace weft::runtime
