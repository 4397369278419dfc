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

/// Host memory that launches report in.
struct ReportPage {
  Lease memory;
  std::shared_ptr<const std::vector<ReportEntry>> entries;
};

/// For work that the user submits. The device sets the word in `flag` when it has filled the pages.
struct Mailbox {
  std::vector<ReportPage> pages;
  Lease flag;
};

/// Safe from many threads.
class Reports {
 public:
  /// Takes the reports of launches by the calling thread. Tickets must not decrease.
  void expect(Ticket ticket, ReportPage page);
  /// Its faults belong to no thread. `forget` collects it one last time.
  void watch(const Mailbox& mailbox);
  void forget(const Mailbox& mailbox);
  /// Takes a fault that the device found in a launch by the calling thread.
  void add_fault(const std::string& message, const std::vector<Region>& written);
  /// The batch to wait for and collect before the next launch, when too much memory is out; else 0.
  Ticket overdue() const;
  void collect(Ticket completed);
  /// Throws the calling thread's first fault, or that of a kernel that wrote to `read`.
  void raise(const Region& read = {});
  /// Throws the first fault from a mailbox, or else the calling thread's.
  void raise_unowned();

 private:
  /// Expires with its thread.
  using Launcher = std::weak_ptr<const void>;

  struct Expected {
    Ticket ticket;
    ReportPage page;
    Launcher launcher;
  };

  /// All of one thread's faults that have not been thrown.
  struct Fault {
    Launcher launcher;
    std::string first_message;
    std::set<Region> written = {};
    std::uint64_t count = 0;
  };

  void read(const ReportPage& page, const Launcher& launcher);
  void read(const Mailbox& mailbox);
  [[noreturn]] void throw_fault(std::vector<Fault>::iterator fault, bool clear);
  /// Calls `describe` only for the launcher's first fault.
  void record_fault(const Launcher& launcher, const std::vector<Region>& written, FunctionRef<std::string()> describe);

  mutable std::mutex mutex_;
  std::deque<Expected> expected_;
  std::uint64_t expected_bytes_ = 0;
  std::vector<const Mailbox*> mailboxes_;
  std::vector<Fault> faults_;
};

}  // namespace weft::runtime
