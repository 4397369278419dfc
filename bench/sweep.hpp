// Timing many tunings of one algorithm.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <thread>

#include "weft/weft.hpp"

namespace weft::bench {

struct Candidate {
  std::string name;
  std::function<void()> run;
  double microseconds = 0;
};

inline double time_of(const Device& device, const Candidate& candidate, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) candidate.run();
  device.wait();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
}

inline void on_all_cores(std::size_t jobs, const std::function<void(std::size_t)>& run) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> compilers(std::thread::hardware_concurrency());
  for (std::future<void>& compiler : compilers) {
    compiler = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < jobs; i = next++) run(i);
    });
  }
  for (std::future<void>& compiler : compilers) compiler.get();
}

/// Ways to do one job.
struct Contest {
  std::string title;
  std::vector<Candidate> candidates;
  /// If given, it sums up the results and clears them. All candidates must agree.
  std::function<std::uint64_t()> digest = {};
};

/// Compiles all candidates on all cores, and prints each contest's from the fastest to the slowest.
inline void rank(const Device& device, std::vector<Contest> contests) {
  std::vector<const Candidate*> all;
  for (const Contest& contest : contests) {
    for (const Candidate& candidate : contest.candidates) all.push_back(&candidate);
  }
  if (all.empty()) return;
  on_all_cores(all.size(), [&](std::size_t i) { all[i]->run(); });

  constexpr int calls = 4;
  for (double warm = 0; warm < 400'000;) warm += calls * time_of(device, *all[0], calls);
  for (auto& [title, candidates, digest] : contests) {
    if (digest) digest();
    std::optional<std::uint64_t> first;
    for (Candidate& candidate : candidates) {
      // A short job is repeated until the wait hardly counts.
      const int repeats = std::max(calls, static_cast<int>(2000 / time_of(device, candidate, calls)));
      candidate.microseconds = std::min(time_of(device, candidate, repeats), time_of(device, candidate, repeats));
      const std::uint64_t found = digest ? digest() : 0;
      if (!first) first = found;
      if (found != first) candidate.name += " DIFFERS from the first";
    }
    std::ranges::sort(candidates, {}, &Candidate::microseconds);
    fmt::print("{}\n", title);
    for (const Candidate& each : candidates) fmt::print("{:10.1f} us  {}\n", each.microseconds, each.name);
    std::fflush(stdout);
  }
}

}  // namespace weft::bench
