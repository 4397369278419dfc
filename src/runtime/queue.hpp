// Program order on a device: barriers where commands conflict, and batches that start without being waited for.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <thread>

#include "runtime/pool.hpp"
#include "weft/function_ref.hpp"

namespace weft::runtime {

class Allocation;

/// Memory that a command reads, or writes.
struct Touch {
  Usage* usage;
  bool writes;
  Allocation* allocation = nullptr;  ///< What a recording must keep alive.
};

/// Notes a command's touches in the current epoch, after starting a new one if they need a barrier. Says if they do.
bool order_after(std::span<const Touch> touches, std::uint64_t& epoch);

/// The most memory that the commands of one submission should move. A long submission risks the driver's watchdog.
constexpr std::uint64_t max_batch_bytes = std::uint64_t{8} << 30;

/// Safe from many threads. Once the back end has failed to record or submit, every call throws DeviceLost.
class Queue {
 public:
  explicit Queue(Backend& backend) : backend_(backend) {}
  /// Finishes the queued work.
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  /// Calls `record(ticket)` to add a command to the open batch, after a barrier if it needs one.
  /// `bytes` is roughly how much memory the command moves, as a measure of its time.
  Ticket enqueue(std::span<const Touch> touches, std::uint64_t bytes, FunctionRef<void(Ticket)> record);
  /// Calls `action` while no other thread adds commands.
  void exclusively(FunctionRef<void()> action);
  /// Calls `prepare` in the same way. From then on each command is submitted by the call that adds it.
  void submit_eagerly(FunctionRef<void()> prepare);
  /// Holds host memory until a batch is done with it. It waits when too much is held.
  void keep(Lease memory, Ticket ticket);

  /// The batch that holds the latest command.
  Ticket latest();
  /// The last batch that has finished.
  Ticket completed();
  bool is_done(Ticket ticket);
  void start(Ticket ticket);
  void wait(Ticket ticket);
  /// Returns once the device will no longer touch what the batch uses, even after a failure.
  void drain(Ticket ticket) noexcept;
  /// Throws DeviceLost if it is.
  void check() const;
  std::uint64_t epoch();
  void add_to(Counters& counters);

 private:
  void submit();
  void guarded(FunctionRef<void()> action);
  void release_kept(Ticket completed);
  void start_idle_batches();

  Backend& backend_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;  // Once it is set, `failure_` can be read without the lock.
  bool eager_ = false;
  std::uint64_t epoch_ = 1;

  Ticket open_ = 1;
  Ticket known_done_ = 0;
  std::uint32_t open_commands_ = 0;
  std::uint64_t open_bytes_ = 0;
  std::size_t early_starts_ = 0;

  std::deque<std::pair<Ticket, Lease>> kept_;
  std::uint64_t kept_bytes_ = 0;

  std::thread starter_;
  std::condition_variable wake_starter_;
  bool starter_asleep_ = false;
  bool closing_ = false;
};

}  // namespace weft::runtime
