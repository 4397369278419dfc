// Collects what launches report (see ir/report.hpp): prints go to standard output, and faults wait to be thrown.
#pragma once

#include <deque>
#include <memory>
#include <set>

#include "runtime/pool.hpp"
#include "weft/function_ref.hpp"

namespace weft::runtime {

/// Bytes of one allocation, named so that they can outlive it.
struct Region {
  std::uint64_t allocation = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool overlaps(const Region& other) const {
    return allocation == other.allocation && std::max(begin, other.begin) < std::min(end, other.end);
  }
  friend auto operator<=>(const Region&, const Region&) = default;
};

/// Where one launch's report is within some memory.
struct ReportEntry {
  std::uint64_t offset = 0;
  const ir::Interface* kernel = nullptr;
  std::vector<Region> written;
};

/// Safe from many threads.
class Reports {
 public:
  /// Takes the reports of launches by the calling thread. Tickets must not decrease.
  void expect(Ticket ticket, Lease memory, std::shared_ptr<const std::vector<ReportEntry>> entries);
  /// Takes a fault that the device found in a launch by the calling thread.
  void add_fault(const std::string& message, const std::vector<Region>& written);
  /// The batch to wait for and collect before the next launch, when too much memory is out; else 0.
  Ticket overdue() const;
  void collect(Ticket completed);
  /// Throws the calling thread's first fault, or that of a kernel that wrote to `read`.
  void raise(const Region& read = {});

 private:
  /// Expires with its thread.
  using Launcher = std::weak_ptr<const void>;

  struct Expected {
    Ticket ticket;
    Lease memory;
    Launcher launcher;
    std::shared_ptr<const std::vector<ReportEntry>> entries;
  };

  /// All of one thread's faults that have not been thrown.
  struct Fault {
    Launcher launcher;
    std::string first_message;
    std::set<Region> written = {};
    std::uint64_t count = 0;
  };

  /// Calls `describe` only for the launcher's first fault.
  void record_fault(const Launcher& launcher, const std::vector<Region>& written, FunctionRef<std::string()> describe);

  mutable std::mutex mutex_;
  std::deque<Expected> expected_;
  std::uint64_t expected_bytes_ = 0;
  std::vector<Fault> faults_;
};

}  // namespace weft::runtime
