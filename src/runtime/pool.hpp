// Carves memory out of a few large blocks, because drivers allocate slowly and may allow only 4,096 blocks.
#pragma once

#include <list>
#include <mutex>
#include <set>
#include <vector>

#include "runtime/backend.hpp"

namespace weft::runtime {

/// When the queue last touched some memory. An epoch is the stretch between two barriers.
struct Usage {
  std::uint64_t read_epoch = 0;
  std::uint64_t write_epoch = 0;
  Ticket ticket = 0;
};

class Lease;

/// Best fit, with free neighbours merged. Safe from many threads.
class Pool {
 public:
  Pool(Backend& backend, MemoryKind kind) : backend_(backend), kind_(kind) {}
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// Queued commands may still be using the memory; the lease's usage says so. Throws OutOfMemory.
  Lease allocate(std::uint64_t size);
  /// Frees the blocks that no lease and no command uses.
  void trim();
  void add_to(Counters& counters) const;

 private:
  friend class Lease;
  struct Arena;

  struct Range {
    Arena* arena;
    std::uint64_t offset;
    std::uint64_t size;
    bool free;
  };
  using Ranges = std::list<Range>;

  struct Arena {
    Block block;
    bool dedicated;      // To one large lease at a time, so that a small one never pins it.
    Ranges ranges = {};  // In address order.
    Ticket ticket = 0;
    std::uint64_t epoch = 0;  // The last in which any of its free ranges was touched.
  };

  struct BySize {
    using is_transparent = void;
    bool operator()(Ranges::iterator a, Ranges::iterator b) const {
      return a->size != b->size ? a->size < b->size : &*a < &*b;
    }
    bool operator()(Ranges::iterator a, std::uint64_t size) const { return a->size < size; }
  };
  using FreeList = std::set<Ranges::iterator, BySize>;

  FreeList& free_list(bool dedicated) { return dedicated ? free_dedicated_ : free_shared_; }
  FreeList::iterator grow(std::uint64_t size, bool dedicated);
  void shrink_to(std::uint64_t bytes);
  void release(Ranges::iterator range, const Usage& usage);
  void reclaim(Ranges::iterator range, std::uint64_t epoch);
  void reclaim_resting();

  Backend& backend_;
  MemoryKind kind_;
  mutable std::mutex mutex_;
  std::list<Arena> arenas_;
  FreeList free_shared_;
  FreeList free_dedicated_;
  // Small ranges that were released with no barrier since their last use. Their next user would need one, so they are
  // held back, and one call's scratch does not make the next call wait.
  std::vector<Ranges::iterator> resting_;
  std::uint64_t resting_epoch_ = 0;
  std::uint64_t reserved_ = 0;
  std::uint64_t used_ = 0;
  std::uint64_t peak_used_ = 0;
  std::uint64_t blocks_allocated_ = 0;
};

/// Owns a range of a pool.
class Lease {
 public:
  Lease() = default;
  /// Of memory that no pool owns. The block must outlast it.
  explicit Lease(const Block& foreign) : foreign_(&foreign) {}
  Lease(Lease&& other) noexcept { *this = std::move(other); }
  Lease& operator=(Lease&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(range_, other.range_);
    std::swap(foreign_, other.foreign_);
    std::swap(usage, other.usage);
    return *this;
  }
  ~Lease() {
    if (pool_ != nullptr) pool_->release(range_, usage);
  }

  explicit operator bool() const { return pool_ != nullptr; }
  Location location() const {
    return pool_ != nullptr ? Location{&range_->arena->block, range_->offset} : Location{foreign_};
  }
  std::uint64_t size() const { return range_->size; }

  Usage usage;  ///< The queue's to change, under its lock.

 private:
  friend class Pool;

  Pool* pool_ = nullptr;
  Pool::Ranges::iterator range_;
  const Block* foreign_ = nullptr;
};

}  // namespace weft::runtime
