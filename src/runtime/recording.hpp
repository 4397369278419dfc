// What stands behind a Graph: commands with their barriers worked out, and the memory that they use.
#pragma once

#include <map>

#include "runtime/command.hpp"
#include "runtime/context.hpp"

namespace weft::runtime {

class Recording {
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

  void run();

 private:
  struct Step {
    bool after_barrier;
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

  void execute_steps(Ticket ticket) const;
  void hand_over_reports(std::vector<Lease>& copies, Ticket ticket) const;

  std::shared_ptr<Context> context_;
  std::vector<Step> steps_;
  std::map<const Allocation*, Used> used_;
  std::vector<Lease> kept_;
  std::vector<ReportSlab> slabs_;
  std::uint64_t epoch_ = 1;
  std::uint64_t bytes_ = 0;
  std::uint64_t launches_ = 0;

  std::vector<Touch> touches_;
  std::unique_ptr<Executable> baked_;
  Ticket last_run_ = 0;
};

}  // namespace weft::runtime
