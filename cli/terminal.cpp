#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace weft::cli {
namespace {

constexpr int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
std::atomic<int> pending_signal = 0;

/// One that is being ignored, as under nohup, stays so.
void handle_stops(void (*handler)(int)) {
  for (const int signal : stop_signals) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

Progress::Progress(std::size_t files) : files_(files), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::advance(double files) {
  constexpr std::size_t width = 30;
  const std::scoped_lock lock(mutex_);
  done_ += files;
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ || now < due_) return;
  due_ = now + std::chrono::milliseconds(100);
  shown_ = true;
  const double part = done_ / static_cast<double>(files_);
  const std::string bar(static_cast<std::size_t>(part * width), '#');
  std::fputs(
      fmt::format("\r[{:<{}}] {:3.0f}% of {} file{}", bar, width, 100 * part, files_, files_ == 1 ? "" : "s").c_str(),
      stderr);
}

void Progress::report(const std::string& problem) {
  const std::scoped_lock lock(mutex_);
  erase();
  std::fputs(fmt::format("weft: {}\n", problem).c_str(), stderr);
}

void Progress::erase() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

Interruption::Interruption() {
  std::signal(SIGXFSZ, SIG_IGN);  // A file that grows past its limit is then like a full disk.
  handle_stops([](int signal) { pending_signal = signal; });
}

Interruption::~Interruption() {
  handle_stops(SIG_DFL);
  if (is_pending()) std::raise(pending_signal);
}

bool Interruption::is_pending() { return pending_signal != 0; }

}  // namespace weft::cli
