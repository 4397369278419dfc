// What a long job shows its user, and how the user stops it.
#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace weft::cli {

/// A bar on standard error, if that is a terminal. Safe to use from many threads.
class Progress {
 public:
  explicit Progress(std::size_t files);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// By whole files, or parts of them.
  void advance(double files);
  void report(const std::string& problem);

 private:
  void erase();

  std::mutex mutex_;
  std::size_t files_;
  double done_ = 0;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

/// While this lives, a signal to stop is only noted, so that work can clear up. At its end, the signal takes effect.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  static bool is_pending();
};

}  // namespace weft::cli
