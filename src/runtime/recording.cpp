#include "runtime/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "ir/report.hpp"
#include "weft/error.hpp"

namespace weft::runtime {
namespace {

constexpr std::uint64_t report_slab_bytes = 16 << 10;
constexpr std::size_t max_part_steps = 1024;
/// So many take the device far longer than they take to submit.
constexpr std::size_t steps_worth_a_submission = 16;

thread_local Recording* current_recording = nullptr;

}  // namespace

Recording::Recording(std::shared_ptr<Context> context, FunctionRef<void()> work) : context_(std::move(context)) {
  context_->queue.check();
  if (current_recording != nullptr) throw InvalidArgument("cannot record inside record");
  {
    const std::unique_ptr<Recording, void (*)(Recording*)> while_recording(
        current_recording = this, [](Recording* /*self*/) { current_recording = nullptr; });
    work();
  }
  for (auto& [allocation, used] : used_) touches_.push_back(touch(*used.allocation, used.usage.write_epoch != 0));
}

Recording::~Recording() {
  if (last_run_ != 0) context_->queue.drain(last_run_);
}

Recording* Recording::in_progress(const Context& context) {
  return current_recording != nullptr && current_recording->context_.get() == &context ? current_recording : nullptr;
}

void Recording::forbid(const Context& context, std::string_view action) {
  if (in_progress(context) != nullptr)
    throw InvalidArgument(fmt::format("cannot {} inside record: nothing runs until Graph::run", action));
}

bool Recording::needs_barrier(std::span<const Touch> touches) {
  std::vector<Touch> within;
  for (const Touch& touch : touches) {
    Used& used = used_[touch.allocation];
    if (!used.allocation) used.allocation = touch.allocation->shared_from_this();
    within.push_back({&used.usage, touch.writes});
  }
  return order_after(within, epoch_);
}

void Recording::add(const Command& command, std::span<const Touch> touches, std::uint64_t bytes) {
  append(command, needs_barrier(touches), bytes);
}

void Recording::append(const Command& command, bool after_barrier, std::uint64_t bytes) {
  if (parts_.empty() || parts_.back().bytes >= max_batch_bytes || steps_.size() - parts_.back().begin >= max_part_steps)
    parts_.push_back({steps_.size()});
  Step& step = steps_.emplace_back(Step{after_barrier, bytes, command, {}, {}});
  parts_.back().end = steps_.size();
  parts_.back().bytes += bytes;
  if (auto* dispatch = std::get_if<Dispatch>(&step.command)) {
    step.arguments.assign(dispatch->arguments.begin(), dispatch->arguments.end());
    step.written.assign(dispatch->written.begin(), dispatch->written.end());
    dispatch->arguments = step.arguments;
    dispatch->written = step.written;
    ++launches_;
  }
}

void Recording::nest(std::shared_ptr<const Recording> inner) {
  bool owes_barrier = needs_barrier(inner->touches_);
  for (const Step& step : inner->steps_)
    append(step.command, std::exchange(owes_barrier, false) || step.after_barrier, step.bytes);
  for (const std::shared_ptr<ReportSlab>& slab : inner->slabs_) {
    if (!std::ranges::contains(slabs_, slab)) slabs_.push_back(slab);
  }
  nested_.push_back(std::move(inner));
}

Location Recording::add_report(const ir::Interface& kernel, std::vector<Region> written) {
  const std::uint64_t bytes = (4 * ir::report_words(kernel.layout) + 15) / 16 * 16;
  if (open_slab_ == nullptr || open_slab_->used + bytes > open_slab_->memory.size()) {
    Lease memory = context_->allocate(std::max(bytes, report_slab_bytes), MemoryKind::host);
    std::memset(memory.location().host(), 0, memory.size());
    open_slab_ = slabs_.emplace_back(std::make_shared<ReportSlab>(ReportSlab{std::move(memory)})).get();
  }
  ReportSlab& slab = *open_slab_;
  slab.entries->push_back({slab.used, &kernel, std::move(written)});
  slab.used += bytes;
  return slab.memory.location() + (slab.used - bytes);
}

void Recording::bake() {
  context_->queue.exclusively([&] {
    for (Part& part : parts_) part.baked = context_->backend->bake([&] { execute_steps(part, 0); });
  });
}

void Recording::run() {
  Context& context = *context_;
  if (steps_.empty()) return;
  if (Recording* outer = in_progress(context)) {
    outer->nest(shared_from_this());
    return;
  }
  if (!slabs_.empty()) context.make_room_for_reports();
  std::vector<ReportPage> copies = blank_reports();
  const std::scoped_lock lock(running_);
  for (const Part& part : parts_) {
    context.queue.enqueue(touches_, part.bytes, [&](Ticket ticket) {
      last_run_ = ticket;
      if (part.baked && !context.profiling) {
        // The part's own barriers know nothing of the commands before it.
        if (part.begin != 0) context.backend->barrier();
        context.backend->replay(*part.baked);
      } else {
        execute_steps(part, ticket);
      }
      if (part.end != steps_.size()) return;
      copy_reports(copies);
      for (ReportPage& copy : copies) context.reports.expect(ticket, std::move(copy));
    });
    if (part.end - part.begin >= steps_worth_a_submission) context.queue.start(last_run_);
  }
  context.launches += launches_;
}

std::vector<ReportPage> Recording::blank_reports() const {
  std::vector<ReportPage> copies;
  for (const auto& slab : slabs_) copies.push_back({context_->allocate(slab->used, MemoryKind::host), slab->entries});
  return copies;
}

void Recording::add_all(std::span<const ReportPage> reports) const {
  execute_steps({0, steps_.size()}, 0);
  copy_reports(reports);
  context_->launches += launches_;
}

void Recording::execute_steps(const Part& part, Ticket ticket) const {
  for (const Step& step : std::span(steps_).subspan(part.begin, part.end - part.begin)) {
    if (step.after_barrier) context_->backend->barrier();
    execute(*context_, step.command, ticket);
  }
}

void Recording::copy_reports(std::span<const ReportPage> copies) const {
  if (slabs_.empty()) return;
  Backend& backend = *context_->backend;
  backend.barrier();
  for (std::size_t i = 0; i < slabs_.size(); ++i)
    backend.copy(slabs_[i]->memory.location(), copies[i].memory.location(), slabs_[i]->used);
  backend.barrier();
  for (const auto& slab : slabs_) backend.fill(slab->memory.location(), slab->used, 0);
  backend.barrier();
}

}  // namespace weft::runtime
