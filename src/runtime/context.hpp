// An open device: a back end, and all that the runtime keeps for it.
#pragma once

#include <map>

#include "runtime/programs.hpp"
#include "runtime/queue.hpp"
#include "runtime/reports.hpp"
#include "weft/any_buffer.hpp"

namespace weft::runtime {

/// The launches that a Profiler has seen. Each has its first and last tick in host memory.
struct Timeline {
  std::mutex mutex;
  std::vector<std::pair<const ir::Interface*, Lease>> launches;
};

class Context : public std::enable_shared_from_this<Context> {
 public:
  explicit Context(std::unique_ptr<Backend> device);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const DeviceInfo& info() const { return backend->info(); }
  /// Before it throws OutOfMemory, it waits for queued work and frees what that was holding.
  Lease allocate(std::uint64_t size, MemoryKind kind);
  /// Memory that the user owns. One allocation stands for each block, so that work on all its slices is kept in order.
  std::shared_ptr<Allocation> foreign_memory(const Block& block);
  /// Waits if too many reports are out.
  void make_room_for_reports();
  /// Waits for a batch, and collects the reports up to it.
  void finish(Ticket ticket);
  void trim();
  Counters counters();

  // In this order, so that the queue has finished before anything that its commands use is destroyed.
  const std::unique_ptr<Backend> backend;
  Pool device_memory;
  Pool host_memory;
  Programs programs;
  Reports reports;
  Timeline timeline;
  Queue queue;

  std::atomic<bool> profiling = false;
  std::atomic<std::uint64_t> launches = 0;
  std::atomic<std::uint64_t> allocations_made = 0;

 private:
  std::mutex foreign_mutex_;
  std::map<Block, std::weak_ptr<Allocation>> foreign_;
};

/// The memory behind a buffer and its slices.
class Allocation : public std::enable_shared_from_this<Allocation> {
 public:
  Allocation(std::shared_ptr<Context> owner, std::uint64_t size)
      : context(std::move(owner)),
        id(++context->allocations_made),
        memory(context->allocate(size, MemoryKind::device)) {}

  Allocation(std::shared_ptr<Context> owner, const Block& block, std::shared_ptr<void> keep = {})
      : context(std::move(owner)),
        id(++context->allocations_made),
        foreign(block),
        keeper(std::move(keep)),
        memory(foreign) {}

  const std::shared_ptr<Context> context;
  const std::uint64_t id;
  const Block foreign = {};
  const std::shared_ptr<void> keeper = {};  ///< Of the foreign memory.
  Lease memory;
};

inline Context& context_of(const AnySlice& slice) { return *slice.allocation().context; }
inline Location location_of(const AnySlice& slice) {
  return slice.allocation().memory.location() + slice.byte_offset();
}
inline Touch touch(Allocation& allocation, bool writes) { return {&allocation.memory.usage, writes, &allocation}; }
inline Touch touch(const AnySlice& slice, bool writes) { return touch(slice.allocation(), writes); }
/// For slices on one device. It goes by address, as a buffer's memory may have been borrowed again.
inline Region addresses_of(const AnySlice& slice) {
  const std::uint64_t begin = location_of(slice).address();
  return {0, begin, begin + slice.capacity_bytes()};
}
inline Region region_of(const AnySlice& slice) {
  return {slice.allocation().id, slice.byte_offset(), slice.byte_offset() + slice.capacity_bytes()};
}

}  // namespace weft::runtime
