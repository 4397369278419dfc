#include "runtime/queue.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "weft/error.hpp"

namespace weft::runtime {
namespace {

/// A submission costs the host as much as tens of commands.
constexpr std::uint32_t max_batch_commands = 64;
/// This much work outlasts a submission, so it starts at once on an idle device. Four times as much is worth queueing
/// behind one other batch.
constexpr std::uint64_t worthwhile_bytes = std::uint64_t{32} << 20;
/// A device that keeps running dry is waiting for the host, which more submissions would slow. So this is how many
/// times as much work each such start needs, since the host last waited or paused. The last holds from then on.
constexpr std::array<std::uint64_t, 7> worthwhile_factors{1, 1, 1, 2, 4, 8, 16};

// How far the host may run ahead.
constexpr Ticket max_batches_in_flight = 64;
constexpr std::uint64_t max_kept_bytes = std::uint64_t{48} << 20;

constexpr std::chrono::microseconds starter_period(150);
/// Waking the starter costs a system call, so it keeps looking for a while after the last command.
constexpr int starter_idle_periods = 100;

}  // namespace

bool order_after(std::span<const Touch> touches, std::uint64_t& epoch) {
  const bool conflicts = std::ranges::any_of(touches, [&](const Touch& touch) {
    return touch.usage->write_epoch == epoch || (touch.writes && touch.usage->read_epoch == epoch);
  });
  if (conflicts) ++epoch;
  for (const Touch& touch : touches) (touch.writes ? touch.usage->write_epoch : touch.usage->read_epoch) = epoch;
  return conflicts;
}

Queue::~Queue() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  wake_starter_.notify_one();
  if (starter_.joinable()) starter_.join();
  drain(open_);
}

void Queue::drain(Ticket ticket) noexcept {
  try {
    wait(std::min(ticket, latest()));
    return;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): batches from before the failure may still be running.
  }
  try {
    backend_.wait(std::min(ticket, open_ - 1));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device runs nothing.
  }
}

void Queue::check() const {
  if (failed_) std::rethrow_exception(failure_);
}

void Queue::guarded(FunctionRef<void()> action) {
  check();
  try {
    action();
  } catch (const Error& error) {
    // Earlier commands of the batch are gone with it, so no later result could be trusted.
    failure_ = std::make_exception_ptr(DeviceLost(error.what()));
    failed_ = true;
    std::rethrow_exception(failure_);
  }
}

Ticket Queue::enqueue(std::span<const Touch> touches, std::uint64_t bytes, FunctionRef<void(Ticket)> record) {
  const std::scoped_lock lock(mutex_);
  const Ticket ticket = open_;
  guarded([&] {
    if (order_after(touches, epoch_)) backend_.barrier();
    for (const Touch& touch : touches) touch.usage->ticket = ticket;
    record(ticket);
    ++open_commands_;
    open_bytes_ += bytes;
    const bool is_full =
        backend_.is_immediate() || eager_ || open_commands_ >= max_batch_commands || open_bytes_ >= max_batch_bytes;
    const Ticket most_running = open_bytes_ >= 4 * worthwhile_bytes ? 1 : 0;
    if (is_full) return submit();
    if (open_bytes_ < worthwhile_bytes * worthwhile_factors[early_starts_]) return;
    if (open_ - 1 - backend_.completed() > most_running) return;
    submit();
    early_starts_ = std::min(early_starts_ + 1, worthwhile_factors.size() - 1);
  });
  if (open_commands_ == 0) return ticket;
  if (!starter_.joinable()) starter_ = std::thread(&Queue::start_idle_batches, this);
  if (std::exchange(starter_asleep_, false)) wake_starter_.notify_one();
  return ticket;
}

void Queue::exclusively(FunctionRef<void()> action) {
  const std::scoped_lock lock(mutex_);
  check();
  action();
}

void Queue::submit_eagerly(FunctionRef<void()> prepare) {
  const std::scoped_lock lock(mutex_);
  guarded([&] {
    prepare();
    eager_ = true;
    submit();
  });
}

void Queue::submit() {
  if (open_commands_ == 0) return;
  if (open_ - known_done_ > max_batches_in_flight) {
    backend_.wait(open_ - max_batches_in_flight);
    known_done_ = backend_.completed();
    release_kept(known_done_);
  }
  backend_.submit(open_);
  ++open_;
  open_commands_ = 0;
  open_bytes_ = 0;
}

void Queue::start_idle_batches() {
  std::unique_lock lock(mutex_);
  Ticket last_seen = 0;  // A batch that is still open a period later is started.
  int idle_periods = 0;
  while (!closing_ && !failure_) {
    if (open_commands_ != 0 && open_ == last_seen) {
      try {
        guarded([&] { submit(); });
      } catch (const DeviceLost&) {
        return;  // The next call on the queue throws it.
      }
    }
    const Ticket latest = open_commands_ != 0 ? open_ : open_ - 1;
    idle_periods = latest == std::exchange(last_seen, latest) ? idle_periods + 1 : 0;
    if (idle_periods > 0 && open_commands_ == 0) early_starts_ = 0;
    if (idle_periods < starter_idle_periods) {
      wake_starter_.wait_for(lock, starter_period);
    } else {
      starter_asleep_ = true;
      wake_starter_.wait(lock, [&] { return !starter_asleep_ || closing_; });
    }
  }
}

void Queue::keep(Lease memory, Ticket ticket) {
  std::unique_lock lock(mutex_);
  kept_bytes_ += memory.size();
  kept_.emplace_back(ticket, std::move(memory));
  if (failure_) return;
  guarded([&] { release_kept(backend_.completed()); });
  while (kept_bytes_ > max_kept_bytes) {
    const Ticket oldest = kept_.front().first;
    lock.unlock();
    wait(oldest);
    lock.lock();
  }
}

void Queue::release_kept(Ticket completed) {
  for (; !kept_.empty() && kept_.front().first <= completed; kept_.pop_front())
    kept_bytes_ -= kept_.front().second.size();
}

std::uint64_t Queue::epoch() {
  const std::scoped_lock lock(mutex_);
  return epoch_;
}

Ticket Queue::latest() {
  const std::scoped_lock lock(mutex_);
  return open_commands_ != 0 ? open_ : open_ - 1;
}

void Queue::start(Ticket ticket) {
  const std::scoped_lock lock(mutex_);
  guarded([&] {
    if (ticket == open_) submit();
  });
}

Ticket Queue::completed() {
  const std::scoped_lock lock(mutex_);
  guarded([&] { known_done_ = backend_.completed(); });
  return known_done_;
}

bool Queue::is_done(Ticket ticket) {
  start(ticket);
  return completed() >= ticket;
}

void Queue::wait(Ticket ticket) {
  start(ticket);
  try {
    backend_.wait(ticket);
  } catch (const Error&) {
    const std::scoped_lock lock(mutex_);
    guarded([] { throw; });
  }
  const std::scoped_lock lock(mutex_);
  known_done_ = std::max(known_done_, ticket);
  early_starts_ = 0;
  release_kept(known_done_);
}

void Queue::add_to(Counters& counters) {
  const std::scoped_lock lock(mutex_);
  counters.barriers += epoch_ - 1;
  counters.submissions += open_ - 1;
}

}  // namespace weft::runtime
