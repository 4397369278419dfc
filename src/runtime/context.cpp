#include "runtime/context.hpp"

#include "weft/error.hpp"

namespace weft::runtime {

Context::Context(std::unique_ptr<Backend> device)
    : backend(std::move(device)),
      device_memory(*backend, MemoryKind::device),
      host_memory(*backend, MemoryKind::host),
      programs(*backend),
      queue(*backend) {}

Context::~Context() {
  try {
    finish(queue.latest());  // For the last prints.
  } catch (const Error&) {   // NOLINT(bugprone-empty-catch): a lost device has nothing more to say.
  }
}

Lease Context::allocate(std::uint64_t size, MemoryKind kind) {
  queue.check();
  Pool& pool = kind == MemoryKind::device ? device_memory : host_memory;
  try {
    return pool.allocate(size);
  } catch (const OutOfMemory&) {
    trim();
    return pool.allocate(size);
  }
}

std::shared_ptr<Allocation> Context::foreign_memory(const Block& block) {
  const std::scoped_lock lock(foreign_mutex_);
  if (std::shared_ptr<Allocation> known = foreign_[block].lock()) return known;
  std::erase_if(foreign_, [](const auto& entry) { return entry.second.expired(); });
  const auto made = std::make_shared<Allocation>(shared_from_this(), block);
  // An earlier allocation may have stood for the same memory.
  made->memory.usage.write_epoch = queue.epoch();
  foreign_[block] = made;
  return made;
}

void Context::make_room_for_reports() {
  if (const Ticket overdue = reports.overdue()) finish(overdue);
}

void Context::finish(Ticket ticket) {
  queue.wait(ticket);
  reports.collect(ticket);
}

void Context::trim() {
  finish(queue.latest());
  device_memory.trim();
  host_memory.trim();
}

Counters Context::counters() {
  Counters counters{.launches = launches};
  device_memory.add_to(counters);
  host_memory.add_to(counters);
  programs.add_to(counters);
  queue.add_to(counters);
  return counters;
}

}  // namespace weft::runtime
