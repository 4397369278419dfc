// Checks a launch's arguments and grid, and works out which build of the kernel it needs.
#pragma once

#include "runtime/context.hpp"
#include "weft/any_kernel.hpp"

namespace weft::runtime {

/// The most groups on an axis of a folded grid.
constexpr std::uint32_t folded_side = 1 << 15;

struct LaunchPlan {
  Context* context = nullptr;
  ir::Variant variant;
  Groups groups = {};       ///< Of a group kernel.
  std::uint32_t items = 0;  ///< Of an item kernel.
  std::uint32_t head = 0;   ///< The items before the address at which tiles may start.
  bool may_widen = false;

  // For an indirect launch, whose `groups` and `items` are the most that it can have.
  std::vector<const AnySlice*> counted = {};  ///< All must have one length.
  std::uint32_t room = 0xffffffff;            ///< The shortest of the other Items.
  std::uint32_t group_items = 0;
  std::uint32_t min_groups = 0;
  std::uint32_t max_groups = 0xffffffff;
};

/// Fills in `plan`, reusing its storage. Throws InvalidArgument, naming the kernel and the argument.
void plan_launch(const KernelSource& kernel, const Grid& grid, std::span<const Argument> arguments, LaunchPlan& plan);

/// The build that a launch on whole, distinct buffers would need.
ir::Variant usual_variant(const KernelSource& kernel, const DeviceInfo& device, const Grid& grid,
                          std::span<const Argument> specs);

}  // namespace weft::runtime
