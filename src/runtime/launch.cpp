#include "runtime/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "ir/report.hpp"
#include "runtime/launch_plan.hpp"
#include "runtime/transfer.hpp"

namespace weft::runtime {
namespace {

std::uint32_t divide_up(std::uint64_t a, std::uint64_t b) { return static_cast<std::uint32_t>((a + b - 1) / b); }

/// A grid within every device's limits that has at least as many groups.
Groups fold(Groups groups) {
  constexpr std::uint32_t side = 1 << 15;
  const std::uint32_t total = groups[0] * groups[1] * groups[2];
  const std::uint32_t x = std::min(total, side);
  const std::uint32_t y = std::min(divide_up(total, x), side);
  return {x, y, divide_up(total, std::uint64_t{x} * y)};
}

/// Storage that a thread reuses, so that a launch allocates nothing.
struct Scratch {
  LaunchPlan plan;
  std::vector<std::byte> block;
  std::vector<Touch> touches;
};

class Launch {
 public:
  Launch(const KernelSource& kernel, std::span<const Argument> arguments, Scratch& scratch)
      : kernel_(kernel),
        arguments_(arguments),
        plan_(scratch.plan),
        block_(scratch.block),
        touches_(scratch.touches),
        context_(*plan_.context),
        program_(context_.programs.get(kernel, plan_.variant)),
        layout_(program_.interface.layout) {}

  void run() {
    if (kernel_.module.per_item) divide_items();
    touches_.clear();
    if (layout_.fault_words != 0) open_report();
    fill_block();
    const bool may_fault = report_ || context_.backend->target().check_everything;
    std::uint64_t bytes = 0;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const AnySlice* slice = arguments_[i].slice;
      if (slice == nullptr) continue;
      touches_.push_back(touch(*slice, kernel_.writes[i]));
      bytes += slice->size_bytes();
      if (may_fault && kernel_.writes[i]) written_.push_back(region_of(*slice));
    }
    if (context_.profiling) ticks_ = context_.allocate(2 * sizeof(std::uint64_t), MemoryKind::host);
    context_.queue.enqueue(touches_, bytes, [&](Ticket ticket) { record(ticket); });
    ++context_.launches;
  }

 private:
  void divide_items() {
    if (plan_.may_widen && layout_.tile_items != 0) tiles_ = (plan_.items - plan_.head) / layout_.tile_items;
    if (tiles_ < context_.info().compute_units) tiles_ = 0;
    plan_.groups = {tiles_ + divide_up(plan_.items - (tiles_ * layout_.tile_items), layout_.threads), 1, 1};
  }

  void open_report() {
    if (const Ticket overdue = context_.reports.overdue()) context_.finish(overdue);
    report_ = context_.allocate(4 * ir::report_words(layout_), MemoryKind::host);
    std::memset(report_.location().host(), 0, std::size_t{4} * ir::fault_values);
  }

  /// Gives the address of a copy on the device.
  std::uint64_t stage(std::span<const std::byte> bytes) {
    Lease& copy = staged_.emplace_back(context_.allocate(bytes.size(), MemoryKind::device));
    upload(context_, copy, 0, bytes);
    touches_.push_back({&copy.usage, false});
    return copy.location().address();
  }

  std::span<const std::byte> host_value(std::uint32_t parameter) const {
    return {static_cast<const std::byte*>(arguments_[parameter].value), arguments_[parameter].type.size()};
  }

  std::uint64_t number_for(const ir::Slot& slot) {
    switch (slot.input) {
      case ir::Input::address: {
        const AnySlice* slice = arguments_[slot.parameter].slice;
        return slice != nullptr ? location_of(*slice).address() : stage(host_value(slot.parameter));
      }
      case ir::Input::length: return arguments_[slot.parameter].slice->size();
      case ir::Input::items: return plan_.items;
      case ir::Input::head: return plan_.head;
      case ir::Input::tiles: return tiles_;
      case ir::Input::groups: return plan_.groups[slot.parameter];
      default: return report_.location().address();
    }
  }

  void fill_block() {
    block_.assign(layout_.argument_bytes, {});
    for (const ir::Slot& slot : layout_.slots) {
      if (slot.input == ir::Input::bytes) {
        const std::span<const std::byte> rest = host_value(slot.parameter).subspan(slot.source_offset);
        std::memcpy(&block_[slot.offset], rest.data(), std::min<std::size_t>(slot.size, rest.size()));
      } else {
        const std::uint64_t number = number_for(slot);
        std::memcpy(&block_[slot.offset], &number, slot.size);
      }
    }
    if (!layout_.arguments_in_memory) return;
    const std::uint64_t address = stage(block_);
    block_.resize(sizeof(address));
    std::memcpy(block_.data(), &address, sizeof(address));
  }

  void record(Ticket ticket) {
    Backend& backend = *context_.backend;
    if (ticks_) backend.timestamp(ticks_.location());
    backend.dispatch(*program_.executable, plan_.variant.folded ? fold(plan_.groups) : plan_.groups, block_);
    if (const std::string fault = backend.take_fault(); !fault.empty()) {
      context_.reports.collect(ticket);
      context_.reports.add_fault(fmt::format("in kernel {}, {}", program_.interface.name, fault), written_);
    }
    if (report_) context_.reports.expect(ticket, std::move(report_), program_.interface, std::move(written_));
    if (!ticks_) return;
    backend.timestamp(ticks_.location() + sizeof(std::uint64_t));
    ticks_.usage.ticket = ticket;
    const std::scoped_lock lock(context_.timeline.mutex);
    context_.timeline.launches.emplace_back(&program_.interface, std::move(ticks_));
  }

  const KernelSource& kernel_;
  std::span<const Argument> arguments_;
  LaunchPlan& plan_;
  std::vector<std::byte>& block_;
  std::vector<Touch>& touches_;
  Context& context_;
  const Program& program_;
  const ir::Layout& layout_;

  std::uint32_t tiles_ = 0;
  std::list<Lease> staged_;
  Lease report_;
  std::vector<Region> written_;
  Lease ticks_;
};

}  // namespace

void launch(const KernelSource& kernel, const Grid& grid, std::span<const Argument> arguments) {
  thread_local Scratch scratch;
  plan_launch(kernel, grid, arguments, scratch.plan);
  const bool is_empty =
      kernel.module.per_item ? scratch.plan.items == 0 : std::ranges::count(scratch.plan.groups, 0U) != 0;
  if (!is_empty) Launch(kernel, arguments, scratch).run();
}

}  // namespace weft::runtime
