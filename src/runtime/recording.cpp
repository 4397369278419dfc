#include "runtime/recording.hpp"

#include <fmt/format.h>

#include <cstring>

#include "ir/report.hpp"
#include "weft/error.hpp"

namespace weft::runtime {
namespace {

constexpr std::uint64_t report_slab_bytes = 16 << 10;

thread_local Recording* current_recording = nullptr;

}  // namespace

Recording::Recording(std::shared_ptr<Context> context, FunctionRef<void()> work) : context_(std::move(context)) {
  if (current_recording != nullptr) throw InvalidArgument("cannot record inside record");
  {
    const std::unique_ptr<Recording, void (*)(Recording*)> while_recording(
        current_recording = this, [](Recording* /*self*/) { current_recording = nullptr; });
    work();
  }
  for (auto& [allocation, used] : used_) touches_.push_back(touch(*used.allocation, used.usage.write_epoch != 0));
  if (steps_.empty()) return;
  context_->queue.exclusively([&] { baked_ = context_->backend->bake([&] { execute_steps(0); }); });
}

Recording::~Recording() {
  try {
    context_->queue.wait(last_run_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device runs nothing, so its memory can go.
  }
}

Recording* Recording::in_progress(const Context& context) {
  return current_recording != nullptr && current_recording->context_.get() == &context ? current_recording : nullptr;
}

void Recording::forbid(const Context& context, std::string_view action) {
  if (in_progress(context) != nullptr)
    throw InvalidArgument(fmt::format("cannot {} inside record: nothing runs until Graph::run", action));
}

void Recording::add(const Command& command, std::span<const Touch> touches, std::uint64_t bytes) {
  std::vector<Touch> within;
  for (const Touch& touch : touches) {
    Used& used = used_[touch.allocation];
    if (!used.allocation) used.allocation = touch.allocation->shared_from_this();
    within.push_back({&used.usage, touch.writes});
  }
  Step& step = steps_.emplace_back(Step{order_after(within, epoch_), command, {}, {}});
  bytes_ += bytes;
  if (auto* dispatch = std::get_if<Dispatch>(&step.command)) {
    step.arguments.assign(dispatch->arguments.begin(), dispatch->arguments.end());
    step.written.assign(dispatch->written.begin(), dispatch->written.end());
    dispatch->arguments = step.arguments;
    dispatch->written = step.written;
    ++launches_;
  }
}

Location Recording::add_report(const ir::Interface& kernel, std::vector<Region> written) {
  const std::uint64_t bytes = (4 * ir::report_words(kernel.layout) + 15) / 16 * 16;
  if (slabs_.empty() || slabs_.back().used + bytes > slabs_.back().memory.size()) {
    const Lease& memory =
        slabs_.emplace_back(ReportSlab{context_->allocate(std::max(bytes, report_slab_bytes), MemoryKind::host)})
            .memory;
    std::memset(memory.location().host(), 0, memory.size());
  }
  ReportSlab& slab = slabs_.back();
  slab.entries->push_back({slab.used, &kernel, std::move(written)});
  slab.used += bytes;
  return slab.memory.location() + (slab.used - bytes);
}

void Recording::run() {
  Context& context = *context_;
  forbid(context, "run a graph");
  if (steps_.empty()) return;
  std::vector<Lease> copies;
  for (const ReportSlab& slab : slabs_) copies.push_back(context.allocate_report(slab.used));
  context.queue.enqueue(touches_, bytes_, [&](Ticket ticket) {
    if (baked_ && !context.profiling) {
      context.backend->replay(*baked_);
    } else {
      execute_steps(ticket);
    }
    hand_over_reports(copies, ticket);
    last_run_ = ticket;
  });
  context.launches += launches_;
  // A long graph takes the device far longer than it takes to submit.
  constexpr std::size_t steps_worth_a_submission = 16;
  if (steps_.size() >= steps_worth_a_submission) context.queue.start(context.queue.latest());
}

void Recording::execute_steps(Ticket ticket) const {
  for (const Step& step : steps_) {
    if (step.after_barrier) context_->backend->barrier();
    execute(*context_, step.command, ticket);
  }
}

void Recording::hand_over_reports(std::vector<Lease>& copies, Ticket ticket) const {
  if (slabs_.empty()) return;
  Backend& backend = *context_->backend;
  backend.barrier();
  for (std::size_t i = 0; i < slabs_.size(); ++i) {
    backend.copy(slabs_[i].memory.location(), copies[i].location(), slabs_[i].used);
    context_->reports.expect(ticket, std::move(copies[i]), slabs_[i].entries);
  }
  backend.barrier();
  for (const ReportSlab& slab : slabs_) backend.fill(slab.memory.location(), slab.used, 0);
  backend.barrier();
}

}  // namespace weft::runtime
