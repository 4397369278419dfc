// What stands behind a Graph: commands with their barriers worked out, and the memory that they use.
#pragma once

#include <map>

#include "runtime/command.hpp"
#include "runtime/context.hpp"

namespace weft::runtime {

class Recording : public std::enable_shared_from_this<Recording> {
 public:
  /// Captures what this thread asks of the device during `work`.
  Recording(std::shared_ptr<Context> context, FunctionRef<void()> work);
  /// Waits for the last run.
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  /// The one that this thread is making on the device, if any.
  static Recording* in_progress(const Context& context);
  /// Throws InvalidArgument if this thread is recording on the device.
  static void forbid(const Context& context, std::string_view action);

  void add(const Command& command, std::span<const Touch> touches, std::uint64_t bytes);
  /// Host memory that a command reads.
  void keep(Lease memory) { kept_.push_back(std::move(memory)); }
  /// Zeroed memory for the report of the next launch.
  Location add_report(const ir::Interface& kernel, std::vector<Region> written);

  /// Prepares it for many runs.
  void bake();
  /// Queues it, or adds it to the recording that this thread is making.
  void run();

  /// For the copies that one run takes of its reports.
  std::vector<ReportPage> blank_reports() const;
  /// Hands every command to the back end, past the queue.
  void add_all(std::span<const ReportPage> reports) const;

 private:
  struct Step {
    bool after_barrier;
    std::uint64_t bytes;
    Command command;
    std::vector<std::byte> arguments;
    std::vector<Region> written;
  };

  struct Used {
    std::shared_ptr<Allocation> allocation;
    Usage usage;  // Within the recording.
  };

  /// The reports of several launches. Each run takes a copy, since the next may start before it has been read.
  struct ReportSlab {
    Lease memory;
    std::uint64_t used = 0;
    std::shared_ptr<std::vector<ReportEntry>> entries = std::make_shared<std::vector<ReportEntry>>();
  };

  /// As many steps as make one submission.
  struct Part {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::uint64_t bytes = 0;
    std::unique_ptr<Executable> baked = {};
  };

  void append(const Command& command, bool after_barrier, std::uint64_t bytes);
  bool needs_barrier(std::span<const Touch> touches);
  void nest(std::shared_ptr<const Recording> inner);
  void execute_steps(const Part& part, Ticket ticket) const;
  void copy_reports(std::span<const ReportPage> copies) const;

  std::shared_ptr<Context> context_;
  std::vector<Step> steps_;
  std::map<const Allocation*, Used> used_;
  std::vector<Lease> kept_;
  std::vector<std::shared_ptr<ReportSlab>> slabs_;  // Those of nested recordings too.
  ReportSlab* open_slab_ = nullptr;
  std::vector<std::shared_ptr<const Recording>> nested_;
  std::uint64_t epoch_ = 1;
  std::uint64_t launches_ = 0;

  std::vector<Touch> touches_;
  std::vector<Part> parts_;
  std::mutex running_;  // Two runs share their temporaries, so their parts must not mingle.
  Ticket last_run_ = 0;
};

}  // namespace weft::runtime
