#include "runtime/reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "ir/report.hpp"
#include "weft/error.hpp"

namespace weft::runtime {
namespace {

constexpr std::size_t max_expected_reports = 2048;
constexpr std::uint64_t max_expected_bytes = std::uint64_t{32} << 20;

/// Unlike a thread's id, this is never reused.
const std::shared_ptr<const void>& this_thread() {
  thread_local const std::shared_ptr<const void> token = std::make_shared<char>();
  return token;
}

const std::weak_ptr<const void> no_thread;

bool same_owner(const auto& a, const auto& b) { return !a.owner_before(b) && !b.owner_before(a); }

void print_log(const ir::Interface& kernel, std::span<const std::uint32_t> words) {
  std::span<const std::uint32_t> log = words.subspan(kernel.layout.fault_words);
  const std::size_t unused = log.size() - std::min(words[ir::log_cursor], ir::log_capacity);
  std::string text;
  while (log.size() > unused && log[0] < kernel.messages.size()) {
    const ir::Message& message = kernel.messages[log[0]];
    log = log.subspan(1);
    text += ir::format_message(message, log) + '\n';
  }
  if (words[ir::log_dropped] != 0)
    text += fmt::format("weft: kernel {} printed too much; the rest is dropped\n", kernel.name);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

std::string describe_fault(const ir::Interface& kernel, std::span<const std::uint32_t> words) {
  const ir::Message& message = kernel.messages.at(words[ir::fault_claim] - 1);
  std::span<const std::uint32_t> values = words.subspan(ir::fault_values);
  return fmt::format("{}: in kernel {}, {} {}: {}", kernel.sites[message.site].text(), kernel.name,
                     kernel.per_item ? "item" : "thread", words[ir::fault_thread], ir::format_message(message, values));
}

}  // namespace

void Reports::expect(Ticket ticket, ReportPage page) {
  const std::scoped_lock lock(mutex_);
  expected_bytes_ += page.memory.size();
  expected_.push_back({ticket, std::move(page), this_thread()});
}

Ticket Reports::overdue() const {
  const std::scoped_lock lock(mutex_);
  return expected_.size() >= max_expected_reports || expected_bytes_ >= max_expected_bytes ? expected_.front().ticket
                                                                                           : 0;
}

void Reports::collect(Ticket completed) {
  const std::scoped_lock lock(mutex_);
  for (; !expected_.empty() && expected_.front().ticket <= completed; expected_.pop_front()) {
    const Expected& expected = expected_.front();
    read(expected.page, expected.launcher);
    expected_bytes_ -= expected.page.memory.size();
  }
  for (const Mailbox* mailbox : mailboxes_) read(*mailbox);
}

void Reports::read(const ReportPage& page, const Launcher& launcher) {
  for (const ReportEntry& launch : *page.entries) {
    const ir::Layout& layout = launch.kernel->layout;
    const std::byte* start = page.memory.location().host() + launch.offset;
    const std::span words(reinterpret_cast<const std::uint32_t*>(start), ir::report_words(layout));
    if (layout.prints) print_log(*launch.kernel, words);
    if (words[ir::fault_claim] == 0) continue;
    record_fault(launcher, launch.written, [&] { return describe_fault(*launch.kernel, words); });
  }
}

void Reports::read(const Mailbox& mailbox) {
  const std::atomic_ref flag(*reinterpret_cast<std::uint32_t*>(mailbox.flag.location().host()));
  if (flag == 0) return;
  flag = 0;
  for (const ReportPage& page : mailbox.pages) read(page, no_thread);
}

void Reports::watch(const Mailbox& mailbox) {
  const std::scoped_lock lock(mutex_);
  mailboxes_.push_back(&mailbox);
}

void Reports::forget(const Mailbox& mailbox) {
  const std::scoped_lock lock(mutex_);
  read(mailbox);
  std::erase(mailboxes_, &mailbox);
}

void Reports::add_fault(const std::string& message, const std::vector<Region>& written) {
  const std::scoped_lock lock(mutex_);
  record_fault(this_thread(), written, [&] { return message; });
}

void Reports::record_fault(const Launcher& launcher, const std::vector<Region>& written,
                           FunctionRef<std::string()> describe) {
  auto fault = std::ranges::find_if(faults_, [&](const Fault& other) { return same_owner(other.launcher, launcher); });
  if (fault == faults_.end()) fault = faults_.insert(fault, {launcher, describe()});
  fault->written.insert(written.begin(), written.end());
  ++fault->count;
}

void Reports::raise(const Region& read) {
  const std::scoped_lock lock(mutex_);
  const auto is_own = [](const Fault& fault) { return same_owner(fault.launcher, this_thread()); };
  auto fault = std::ranges::find_if(faults_, is_own);
  if (fault == faults_.end()) {
    fault = std::ranges::find_if(faults_, [&](const Fault& other) {
      return std::ranges::any_of(other.written, [&](const Region& region) { return region.overlaps(read); });
    });
  }
  if (fault == faults_.end()) return;
  // The thread that launched it must get it too, if it still can.
  throw_fault(fault, is_own(*fault) || (fault->launcher.expired() && !same_owner(fault->launcher, no_thread)));
}

void Reports::raise_unowned() {
  {
    const std::scoped_lock lock(mutex_);
    const auto fault = std::ranges::find_if(faults_, [](const Fault& f) { return same_owner(f.launcher, no_thread); });
    if (fault != faults_.end()) throw_fault(fault, true);
  }
  raise();
}

void Reports::throw_fault(std::vector<Fault>::iterator fault, bool clear) {
  std::string message = fault->first_message;
  if (fault->count > 1) message += fmt::format(" ({} later launches had faults too)", fault->count - 1);
  if (clear) faults_.erase(fault);
  throw KernelFault(message);
}

}  // namespace weft::runtime
