#include "runtime/launch.hpp"

#include <algorithm>
#include <cstring>

#include "ir/report.hpp"
#include "runtime/recording.hpp"
#include "runtime/sizing.hpp"
#include "runtime/transfer.hpp"

namespace weft::runtime {
namespace {

std::uint32_t divide_up(std::uint64_t a, std::uint64_t b) { return static_cast<std::uint32_t>((a + b - 1) / b); }

/// A grid within every device's limits that has at least as many groups.
Groups fold(Groups groups) {
  const std::uint32_t total = groups[0] * groups[1] * groups[2];
  const std::uint32_t x = std::min(total, folded_side);
  const std::uint32_t y = std::min(divide_up(total, x), folded_side);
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
        recording_(Recording::in_progress(context_)),
        program_(context_.programs.get(kernel, plan_.variant)),
        layout_(program_.interface.layout) {}

  void run() {
    touches_.clear();
    const std::uint64_t bytes = touch_arguments();
    Dispatch dispatch{.program = &program_, .written = written_};
    if (plan_.variant.indirect) {
      sizes_ = queue_sizing(plan_, layout_);
      touches_.push_back(touch(sizes_, false));
      dispatch.indirect = location_of(sizes_);
    } else {
      if (kernel_.module.per_item) divide_items();
      dispatch.groups = plan_.variant.folded ? fold(plan_.groups) : plan_.groups;
    }
    if (layout_.fault_words != 0) open_report();
    fill_block();
    dispatch.arguments = block_;

    if (recording_ != nullptr) {
      recording_->add(dispatch, touches_, bytes);
      return;
    }
    context_.queue.enqueue(touches_, bytes, [&](Ticket ticket) {
      if (report_) context_.reports.expect(ticket, {std::move(report_), std::move(report_entries_)});
      execute(context_, dispatch, ticket);
    });
    ++context_.launches;
  }

 private:
  /// Gives their size.
  std::uint64_t touch_arguments() {
    const bool may_fault = layout_.fault_words != 0 || context_.backend->target().check_everything;
    std::uint64_t bytes = 0;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const AnySlice* slice = arguments_[i].slice;
      if (slice == nullptr) continue;
      touches_.push_back(touch(*slice, kernel_.writes[i]));
      if (slice->is_counted()) touches_.push_back(touch(slice->count(), false));
      // Going by its capacity would give each launch on a short counted slice a submission of its own.
      bytes += slice->is_counted() ? slice->capacity_bytes() / 16 : slice->capacity_bytes();
      if (may_fault && kernel_.writes[i]) written_.push_back(region_of(*slice));
    }
    return bytes;
  }

  void divide_items() {
    if (plan_.may_widen && layout_.tile_items != 0) tiles_ = (plan_.items - plan_.head) / layout_.tile_items;
    if (tiles_ < context_.info().compute_units) tiles_ = 0;
    plan_.groups = {tiles_ + divide_up(plan_.items - (tiles_ * layout_.tile_items), layout_.threads), 1, 1};
  }

  void open_report() {
    if (recording_ != nullptr) {
      report_at_ = recording_->add_report(program_.interface, written_);
      return;
    }
    context_.make_room_for_reports();
    report_ = context_.allocate(4 * ir::report_words(layout_), MemoryKind::host);
    report_at_ = report_.location();
    std::memset(report_at_.host(), 0, std::size_t{4} * ir::fault_values);
    report_entries_ = std::make_shared<std::vector<ReportEntry>>(1, ReportEntry{0, &program_.interface, written_});
  }

  /// Gives the address of a copy on the device.
  std::uint64_t stage(std::span<const std::byte> bytes) {
    Allocation& copy = *staged_.emplace_back(std::make_shared<Allocation>(context_.shared_from_this(), bytes.size()));
    upload(copy, 0, bytes);
    touches_.push_back(touch(copy, false));
    return copy.memory.location().address();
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
      case ir::Input::length: return arguments_[slot.parameter].slice->capacity();
      case ir::Input::count: return location_of(arguments_[slot.parameter].slice->count()).address();
      case ir::Input::items: return plan_.items;
      case ir::Input::head: return plan_.head;
      case ir::Input::tiles: return tiles_;
      case ir::Input::groups: return plan_.groups[slot.parameter];
      case ir::Input::sizes: return location_of(sizes_).address();
      default: return report_at_.address();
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

  const KernelSource& kernel_;
  std::span<const Argument> arguments_;
  LaunchPlan& plan_;
  std::vector<std::byte>& block_;
  std::vector<Touch>& touches_;
  Context& context_;
  Recording* recording_;
  const Program& program_;
  const ir::Layout& layout_;

  std::uint32_t tiles_ = 0;
  AnySlice sizes_;
  std::vector<std::shared_ptr<Allocation>> staged_;
  std::vector<Region> written_;
  Location report_at_;
  Lease report_;
  std::shared_ptr<const std::vector<ReportEntry>> report_entries_;
};

}  // namespace

void launch(const KernelSource& kernel, const Grid& grid, std::span<const Argument> arguments) {
  // Taken for the length of the call, since a launch on counted slices makes another.
  thread_local std::vector<std::unique_ptr<Scratch>> spare;
  if (spare.empty()) spare.push_back(std::make_unique<Scratch>());
  std::unique_ptr<Scratch> scratch = std::move(spare.back());
  spare.pop_back();

  plan_launch(kernel, grid, arguments, scratch->plan);
  const LaunchPlan& plan = scratch->plan;
  const bool is_empty = kernel.module.per_item ? plan.items == 0 : std::ranges::contains(plan.groups, 0U);
  if (!is_empty || plan.variant.indirect) Launch(kernel, arguments, *scratch).run();
  spare.push_back(std::move(scratch));
}

}  // namespace weft::runtime
