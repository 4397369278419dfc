#include "harness/timing.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

namespace weft::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

// A GPU lowers its clock when idle, and takes a while to raise it again.
constexpr Microseconds warm_up = 400ms;
constexpr Microseconds idle = 1s;
constexpr Microseconds sample_length = 20ms;
constexpr Microseconds rough_length = 2ms;
// Short enough that no queue fills up and makes the host wait.
constexpr std::size_t burst = 200;

Microseconds time_calls(const Timed& work, std::size_t calls) {
  const bool host_only = work.timing == Timing::host_only;
  const std::size_t between_waits = host_only ? burst : (work.timing == Timing::wait_each ? 1 : calls);
  Microseconds total{};
  for (std::size_t done = 0; done < calls; done += between_waits) {
    const Clock::time_point start = Clock::now();
    for (std::size_t i = std::min(between_waits, calls - done); i > 0; --i) work.call();
    if (!host_only) work.wait();
    total += Clock::now() - start;
    if (host_only) work.wait();
  }
  return total;
}

/// The time of one call, from a run of at least `length`. Raises `calls` until it has one.
Microseconds sample(const Timed& work, Microseconds length, std::size_t& calls) {
  while (true) {
    const Microseconds total = time_calls(work, calls);
    const auto count = static_cast<double>(calls);
    if (total >= length) return total / count;
    calls = 1 + static_cast<std::size_t>(count * std::min(1.1 * length / total, 10.0));
  }
}

}  // namespace

double median_time(const Timed& work, double haste) {
  time_calls(work, 1);  // Compiles.
  if (work.timing == Timing::cold) {
    std::this_thread::sleep_for(idle);
    return time_calls(work, 1).count();
  }
  const Microseconds length = sample_length / haste;
  std::size_t calls = 1;
  Microseconds last{};
  for (const Clock::time_point start = Clock::now(); Clock::now() - start < warm_up / haste;)
    last = sample(work, length, calls);

  std::vector<Microseconds> samples(last > 2 * length ? 3 : 7);
  for (Microseconds& time : samples) time = sample(work, length, calls);
  std::ranges::sort(samples);
  return samples[samples.size() / 2].count();
}

double rough_time(const Timed& work) {
  time_calls(work, 1);
  std::size_t calls = 1;
  const Microseconds first = sample(work, rough_length, calls);
  return (first > sample_length ? first : std::min(first, sample(work, rough_length, calls))).count();
}

}  // namespace weft::bench
