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

/// Compiles them on all cores, and prints them from the fastest to the slowest.
inline void rank(const Device& device, std::string_view title, std::vector<Candidate> candidates) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> compilers(std::thread::hardware_concurrency());
  for (std::future<void>& compiler : compilers) {
    compiler = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < candidates.size(); i = next++) candidates[i].run();
    });
  }
  for (std::future<void>& compiler : compilers) compiler.get();

  for (double warm = 0; warm < 400'000;) warm += 10 * time_of(device, candidates[0], 10);
  for (Candidate& candidate : candidates)
    candidate.microseconds = std::min(time_of(device, candidate, 10), time_of(device, candidate, 10));
  std::ranges::sort(candidates, {}, &Candidate::microseconds);
  fmt::print("{}\n", title);
  for (const Candidate& candidate : candidates) fmt::print("{:10.1f} us  {}\n", candidate.microseconds, candidate.name);
}

}  // namespace weft::bench
