#include "runtime/command.hpp"

#include <fmt/format.h>

#include "runtime/recording.hpp"

namespace weft::runtime {
namespace {

void dispatch(Context& context, const Dispatch& command, Ticket ticket) {
  Backend& backend = *context.backend;
  const Program& program = *command.program;
  Lease ticks;
  if (context.profiling && ticket != 0) ticks = context.host_memory.allocate(2 * sizeof(std::uint64_t));
  if (ticks) backend.timestamp(ticks.location());
  if (command.indirect.block != nullptr) {
    backend.dispatch_indirect(*program.executable, command.indirect, command.arguments);
  } else {
    backend.dispatch(*program.executable, command.groups, command.arguments);
  }
  if (const std::string fault = backend.take_fault(); !fault.empty()) {
    context.reports.collect(ticket);
    context.reports.add_fault(fmt::format("in kernel {}, {}", program.interface.name, fault),
                              {command.written.begin(), command.written.end()});
  }
  if (!ticks) return;
  backend.timestamp(ticks.location() + sizeof(std::uint64_t));
  ticks.usage.ticket = ticket;
  const std::scoped_lock lock(context.timeline.mutex);
  context.timeline.launches.emplace_back(&program.interface, std::move(ticks));
}

}  // namespace

void execute(Context& context, const Command& command, Ticket ticket) {
  if (const auto* launch = std::get_if<Dispatch>(&command)) dispatch(context, *launch, ticket);
  if (const auto* copy = std::get_if<Copy>(&command)) context.backend->copy(copy->from, copy->to, copy->size);
  if (const auto* fill = std::get_if<Fill>(&command)) context.backend->fill(fill->to, fill->size, fill->word);
}

Ticket issue(Context& context, const Command& command, std::span<const Touch> touches, std::uint64_t bytes) {
  if (Recording* recording = Recording::in_progress(context)) {
    recording->add(command, touches, bytes);
    return 0;
  }
  return context.queue.enqueue(touches, bytes, [&](Ticket ticket) { execute(context, command, ticket); });
}

}  // namespace weft::runtime
