#include "runtime/pool.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "weft/error.hpp"

namespace weft::runtime {
namespace {

constexpr std::uint64_t smallest_arena = std::uint64_t{1} << 20;
constexpr std::uint64_t largest_shared_arena = std::uint64_t{64} << 20;
constexpr std::uint64_t largest_shared_lease = largest_shared_arena / 2;
constexpr std::uint64_t largest_resting_range = std::uint64_t{256} << 10;
constexpr std::size_t most_resting_ranges = 16;

}  // namespace

Pool::~Pool() {
  for (const Arena& arena : arenas_) backend_.free(arena.block);
}

Lease Pool::allocate(std::uint64_t size) {
  size = std::max((size + block_alignment - 1) / block_alignment * block_alignment, block_alignment);
  const bool dedicated = size > largest_shared_lease;
  const std::scoped_lock lock(mutex_);
  FreeList& free = free_list(dedicated);
  auto fit = free.lower_bound(size);
  if (fit == free.end()) {
    reclaim_resting();
    fit = free.lower_bound(size);
  }
  if (fit == free.end() || (dedicated && (*fit)->size > size + (size / 4))) fit = grow(size, dedicated);

  auto range = *fit;
  if (dedicated || range->size == size) {
    free.erase(fit);
    range->free = false;
  } else {
    const auto rest = range;
    range = rest->arena->ranges.insert(rest, {rest->arena, rest->offset, size, false});
    auto entry = free.extract(fit);
    rest->offset += size;
    rest->size -= size;
    free.insert(std::move(entry));
  }
  used_ += range->size;
  peak_used_ = std::max(peak_used_, used_);

  Lease lease;
  lease.pool_ = this;
  lease.range_ = range;
  lease.usage.write_epoch = range->arena->epoch;
  return lease;
}

Pool::FreeList::iterator Pool::grow(std::uint64_t size, bool dedicated) {
  const std::uint64_t needed = size;
  if (!dedicated) size = std::clamp(std::max(reserved_, 2 * size), smallest_arena, largest_shared_arena);
  // Sizes that keep changing would otherwise leave a trail of blocks that fit nothing.
  const std::uint64_t budget = (2 * std::max(peak_used_, used_ + size)) + largest_shared_arena;
  shrink_to(budget - size);

  // Some drivers grant more than the device has, and fail later.
  const DeviceInfo& info = backend_.info();
  if (kind_ == MemoryKind::device && reserved_ + size > info.memory) {
    throw OutOfMemory(fmt::format("cannot allocate {} bytes on {}: {} of its {} bytes are in use", needed, info.name,
                                  reserved_, info.memory));
  }
  Arena& arena = arenas_.emplace_back(Arena{backend_.allocate(size, kind_), dedicated});
  reserved_ += arena.block.size;
  ++blocks_allocated_;
  arena.ranges.push_back({&arena, 0, size, true});
  return free_list(dedicated).insert(arena.ranges.begin()).first;
}

void Pool::shrink_to(std::uint64_t bytes) {
  if (reserved_ <= bytes) return;
  const Ticket completed = backend_.completed();
  arenas_.remove_if([&](Arena& arena) {
    if (reserved_ <= bytes || arena.ranges.size() > 1 || !arena.ranges.front().free || arena.ticket > completed)
      return false;
    free_list(arena.dedicated).erase(arena.ranges.begin());
    reserved_ -= arena.block.size;
    backend_.free(arena.block);
    return true;
  });
}

void Pool::trim() {
  const std::scoped_lock lock(mutex_);
  reclaim_resting();
  shrink_to(0);
  peak_used_ = used_;
}

void Pool::release(Ranges::iterator range, const Usage& usage) {
  const std::scoped_lock lock(mutex_);
  range->arena->ticket = std::max(range->arena->ticket, usage.ticket);
  used_ -= range->size;

  const std::uint64_t epoch = std::max(usage.read_epoch, usage.write_epoch);
  if (epoch > resting_epoch_) {
    reclaim_resting();
    resting_epoch_ = epoch;
  }
  const bool is_worth_resting = kind_ == MemoryKind::device && epoch == resting_epoch_ && epoch > range->arena->epoch;
  if (is_worth_resting && range->size <= largest_resting_range && resting_.size() < most_resting_ranges) {
    resting_.push_back(range);
  } else {
    reclaim(range, epoch);
  }
}

void Pool::reclaim_resting() {
  for (const Ranges::iterator range : resting_) reclaim(range, resting_epoch_);
  resting_.clear();
}

void Pool::reclaim(Ranges::iterator range, std::uint64_t epoch) {
  Arena& arena = *range->arena;
  arena.epoch = std::max(arena.epoch, epoch);
  FreeList& free = free_list(arena.dedicated);
  const auto absorb = [&](Ranges::iterator neighbour) {
    if (!neighbour->free) return;
    free.erase(neighbour);
    range->offset = std::min(range->offset, neighbour->offset);
    range->size += neighbour->size;
    arena.ranges.erase(neighbour);
  };
  if (range != arena.ranges.begin()) absorb(std::prev(range));
  if (std::next(range) != arena.ranges.end()) absorb(std::next(range));
  range->free = true;
  free.insert(range);
}

void Pool::add_to(Counters& counters) const {
  const std::scoped_lock lock(mutex_);
  counters.allocations += blocks_allocated_;
  counters.reserved_bytes += reserved_;
  if (kind_ == MemoryKind::device) counters.used_bytes += used_;
}

}  // namespace weft::runtime
