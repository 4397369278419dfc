#include "runtime/launch_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "weft/error.hpp"

namespace weft::runtime {
namespace {

constexpr std::uint64_t max_count = 0xffffffff;
/// Fewer items cannot fill a device even at one a thread, so they all share the build for aligned slices.
constexpr std::uint32_t min_widened_items = 1 << 14;
/// Few enough that several groups can stage tiles of large structs at once.
constexpr std::size_t default_item_threads = 128;
/// Tiles start on a cache line.
constexpr std::uint64_t tile_alignment = 128;

template <class... T>
[[noreturn]] void refuse(const KernelSource& kernel, fmt::format_string<T...> format, T&&... values) {
  throw InvalidArgument(
      fmt::format("kernel {}: {}", kernel.module.name, fmt::format(format, std::forward<T>(values)...)));
}

/// Exact up to 2^32, which stands for anything larger too.
std::uint64_t volume(const std::array<std::size_t, 3>& size) {
  const double product = static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]);
  return static_cast<std::uint64_t>(std::min(product, 0x1p32));
}

void choose_threads(const KernelSource& kernel, const DeviceInfo& device, const Grid& grid, ir::Variant& variant) {
  std::array<std::size_t, 3> threads = grid.threads.size;
  if (grid.threads.dimensions == 0) {
    constexpr std::array<std::array<std::size_t, 3>, 4> defaults{{{256, 1, 1}, {256, 1, 1}, {16, 16, 1}, {8, 8, 4}}};
    const std::size_t dimensions = std::max<std::size_t>({grid.groups.dimensions, grid.global_threads.dimensions, 1});
    threads = defaults[dimensions];
    if (kernel.module.per_item) threads[0] = default_item_threads;
    if (volume(threads) > device.limits.threads) threads[dimensions - 1] /= 2;
  }
  if (volume(threads) == 0 || volume(threads) > device.limits.threads) {
    refuse(kernel, "a group of {} threads is not between 1 and the {} that {} allows",
           fmt::join(std::span(threads).first(grid.threads.dimensions), " x "), device.limits.threads, device.name);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) variant.threads[axis] = static_cast<std::uint32_t>(threads[axis]);
  variant.grid_dimensions = std::max<std::uint8_t>({grid.groups.dimensions, grid.global_threads.dimensions, 1});
  variant.folded = variant.indirect = false;
}

ir::Binding bind_host_value(const KernelSource& kernel, std::size_t number, const Argument& argument) {
  const ir::Parameter& parameter = kernel.module.parameters[number];
  if (argument.type != parameter.type) {
    refuse(kernel, "argument {} is {}, where {} is needed", number + 1, argument.type.name(), parameter.type.name());
  }
  ir::Binding binding{.alignment = ir::wide_access_bytes, .alias = static_cast<std::uint8_t>(number)};
  if (parameter.kind == ParameterKind::spec) std::memcpy(&binding.spec, argument.value, parameter.type.size());
  return binding;
}

ir::Binding bind_slice(const KernelSource& kernel, std::size_t number, const AnySlice& slice, LaunchPlan& plan) {
  const ir::Parameter& parameter = kernel.module.parameters[number];
  const bool is_value = parameter.kind == ParameterKind::value;
  if (slice.type() == Type::none) refuse(kernel, "argument {} has no buffer", number + 1);
  if (parameter.kind == ParameterKind::spec || (is_value && (slice.capacity() != 1 || slice.is_counted()))) {
    refuse(kernel, "argument {} is a slice, where a value is needed", number + 1);
  }
  if (slice.type() != parameter.type) {
    refuse(kernel, "argument {} holds {}, where {} is needed", number + 1, slice.type().name(), parameter.type.name());
  }
  if (parameter.writable && !slice.writable())
    refuse(kernel, "argument {} may be written, but is read-only", number + 1);
  if (slice.capacity() > max_count)
    refuse(kernel, "argument {} has {} elements; the limit is {}", number + 1, slice.capacity(), max_count);
  Context& context = context_of(slice);
  if (plan.context == nullptr) plan.context = &context;
  if (plan.context != &context) {
    refuse(kernel, "argument {} is on another device, {}, than the launch, {}; move it with to()", number + 1,
           context.info().id, plan.context->info().id);
  }
  if (parameter.kind == ParameterKind::global && slice.capacity() >= ir::huge_length) plan.variant.huge_globals = true;
  const bool is_wide = location_of(slice).address() % ir::wide_access_bytes == 0;
  return {.alignment = static_cast<std::uint8_t>(is_wide ? ir::wide_access_bytes : parameter.type.alignment()),
          .alias = static_cast<std::uint8_t>(number),
          .on_device = is_value,
          .counted = slice.is_counted() && parameter.kind == ParameterKind::global};
}

bool is_item(const KernelSource& kernel, std::size_t number) {
  return kernel.module.parameters[number].kind == ParameterKind::item;
}

void check_overlaps(const KernelSource& kernel, std::span<const Argument> arguments, ir::Variant& variant) {
  for (std::size_t later = 1; later < arguments.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later && arguments[later].slice != nullptr; ++earlier) {
      if (arguments[earlier].slice == nullptr) continue;
      const Region a = addresses_of(*arguments[earlier].slice);
      const Region b = addresses_of(*arguments[later].slice);
      if (!a.overlaps(b)) continue;
      if (a == b && is_item(kernel, earlier) && is_item(kernel, later)) {
        variant.bindings[later].alias = variant.bindings[earlier].alias;
      } else if (kernel.writes[earlier] || kernel.writes[later]) {
        const std::uint64_t start = a.begin - arguments[earlier].slice->byte_offset();
        refuse(kernel,
               "arguments {} and {} overlap (bytes {} to {}, and {} to {}), and the kernel writes to one of them",
               earlier + 1, later + 1, a.begin - start, a.end - start, b.begin - start, b.end - start);
      }
    }
  }
}

void check_counts(const KernelSource& kernel, std::span<const Argument> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].slice == nullptr || !arguments[i].slice->is_counted()) continue;
    const Region count = addresses_of(arguments[i].slice->count());
    for (std::size_t other = 0; other < arguments.size(); ++other) {
      if (!kernel.writes[other] || !addresses_of(*arguments[other].slice).overlaps(count)) continue;
      refuse(kernel, "the kernel writes to argument {}, which holds the count of argument {}", other + 1, i + 1);
    }
  }
}

/// Peels items off the front until the slice that matters most is aligned: the widest that is written.
void align_tiles(const KernelSource& kernel, std::span<const Argument> arguments, LaunchPlan& plan) {
  std::pair<bool, std::size_t> best;
  std::uint64_t address = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::pair<bool, std::size_t> rank{kernel.writes[i], kernel.module.parameters[i].type.size()};
    if (!is_item(kernel, i) || rank <= best) continue;
    best = rank;
    address = location_of(*arguments[i].slice).address();
  }
  const std::uint64_t step = std::gcd(best.second, tile_alignment);
  while ((address + (plan.head * best.second)) % tile_alignment >= step) ++plan.head;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!is_item(kernel, i)) continue;
    const std::uint64_t first =
        location_of(*arguments[i].slice).address() + (plan.head * arguments[i].slice->type().size());
    plan.variant.bindings[i].residue = static_cast<std::uint8_t>(first % ir::wide_access_bytes);
  }
}

/// The counted slices say how many items there are, and the other Items must have room for them. Gives the most.
std::size_t plan_counted_items(const KernelSource& kernel, std::span<const Argument> arguments, LaunchPlan& plan) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!is_item(kernel, i)) continue;
    const AnySlice& slice = *arguments[i].slice;
    if (slice.is_counted()) {
      plan.counted.push_back(&slice);
    } else {
      plan.room = std::min(plan.room, static_cast<std::uint32_t>(slice.capacity()));
    }
  }
  plan.group_items = plan.variant.threads[0];
  return plan.counted.empty() ? 0 : std::min<std::size_t>(plan.room, plan.counted.front()->capacity());
}

void plan_items(const KernelSource& kernel, const Grid& grid, std::span<const Argument> arguments, LaunchPlan& plan) {
  if (grid.groups.dimensions != 0 || std::max(grid.threads.dimensions, grid.global_threads.dimensions) > 1) {
    refuse(kernel, "an item kernel runs in one dimension, once for each item, and takes no count of groups");
  }
  std::optional<std::size_t> items;
  std::size_t counted_by = 0;
  if (grid.global_threads.dimensions != 0) items = grid.global_threads.size[0];
  if (const AnySlice& covered = grid.covering.slice; covered.is_counted()) {
    plan.counted.push_back(&covered);
  } else if (covered.type() != Type::none) {
    items = covered.capacity();
  }
  const std::size_t most_items = plan_counted_items(kernel, arguments, plan);
  if (items && !plan.counted.empty()) refuse(kernel, "the count of items is given both on the host and on the device");
  if (!plan.counted.empty()) items = most_items;
  for (std::size_t i = 0; i < arguments.size() && plan.counted.empty(); ++i) {
    if (!is_item(kernel, i)) continue;
    const std::size_t size = arguments[i].slice->capacity();
    if (items && size != *items) {
      refuse(kernel, "argument {} has {} items, but {} has {}", i + 1, size,
             counted_by == 0 ? "with_global_threads" : fmt::format("argument {}", counted_by), *items);
    }
    if (!items) counted_by = i + 1;
    items = size;
  }
  if (!items) refuse(kernel, "it takes no Item, so give the count of items by with_global_threads");
  const std::uint64_t threads = plan.variant.threads[0];
  const std::uint64_t groups = (std::min(*items, max_count + 1) + threads - 1) / threads;
  if (*items > max_count || groups * threads > max_count + 1)
    refuse(kernel, "{} items are past the limit of {}", *items, max_count);
  plan.items = static_cast<std::uint32_t>(*items);
  plan.variant.folded = groups > plan.context->info().limits.groups[0];
  plan.may_widen = plan.items >= min_widened_items;
  if (plan.may_widen) align_tiles(kernel, arguments, plan);
}

/// Gives the most groups that it can come to.
std::size_t plan_covering(const Covering& covering, LaunchPlan& plan) {
  const std::array<std::uint32_t, 3>& threads = plan.variant.threads;
  plan.group_items = covering.items_per_group != 0 ? covering.items_per_group : threads[0] * threads[1] * threads[2];
  plan.min_groups = covering.min_groups;
  plan.max_groups = covering.max_groups;
  const std::size_t wanted = (covering.slice.capacity() + plan.group_items - 1) / plan.group_items;
  const std::size_t most = std::min<std::size_t>(std::max<std::size_t>(wanted, plan.min_groups), plan.max_groups);
  if (covering.slice.is_counted() && most > plan.min_groups) plan.counted.push_back(&covering.slice);
  return most;
}

void plan_groups(const KernelSource& kernel, const Grid& grid, LaunchPlan& plan) {
  const bool covers = grid.covering.slice.type() != Type::none;
  if (std::ranges::count(std::array{grid.groups.dimensions != 0, grid.global_threads.dimensions != 0, covers}, true) !=
      1) {
    refuse(kernel, "a group kernel needs one of with_groups, with_global_threads and covering");
  }
  std::array<std::size_t, 3> groups = grid.groups.size;
  if (covers) groups[0] = plan_covering(grid.covering, plan);
  std::uint64_t threads = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t wanted = grid.global_threads.size[axis];
    const std::size_t per_group = plan.variant.threads[axis];
    if (grid.global_threads.dimensions != 0) groups[axis] = (wanted / per_group) + (wanted % per_group != 0 ? 1 : 0);
    threads *= per_group;
    plan.groups[axis] = static_cast<std::uint32_t>(groups[axis]);
    plan.variant.folded = plan.variant.folded || groups[axis] > plan.context->info().limits.groups[axis];
  }
  if (volume(groups) > max_count || volume(groups) * threads > max_count + 1) {
    refuse(kernel, "{} groups of {} threads are past the limit of 2^32 threads",
           fmt::join(std::span(groups).first(plan.variant.grid_dimensions), " x "), threads);
  }
}

}  // namespace

void plan_launch(const KernelSource& kernel, const Grid& grid, std::span<const Argument> arguments, LaunchPlan& plan) {
  const std::vector<ir::Parameter>& parameters = kernel.module.parameters;
  if (arguments.size() != parameters.size())
    refuse(kernel, "it takes {} arguments, not {}", parameters.size(), arguments.size());
  plan = {.context = grid.device ? grid.device->context().get() : nullptr, .variant = std::move(plan.variant)};
  plan.variant.bindings.clear();
  plan.variant.huge_globals = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const AnySlice* slice = arguments[i].slice;
    if (slice == nullptr && (is_item(kernel, i) || parameters[i].kind == ParameterKind::global)) {
      refuse(kernel, "argument {} is a value, where a slice is needed", i + 1);
    }
    plan.variant.bindings.push_back(slice != nullptr ? bind_slice(kernel, i, *slice, plan)
                                                     : bind_host_value(kernel, i, arguments[i]));
  }
  if (const AnySlice& covered = grid.covering.slice; covered.type() != Type::none) {
    if (plan.context == nullptr) plan.context = &context_of(covered);
    if (plan.context != &context_of(covered)) refuse(kernel, "the slice that it covers is on another device");
  }
  if (plan.context == nullptr) refuse(kernel, "no argument is on a device, so name one with on()");
  choose_threads(kernel, plan.context->info(), grid, plan.variant);
  if (kernel.module.per_item) {
    plan_items(kernel, grid, arguments, plan);
  } else {
    plan_groups(kernel, grid, plan);
  }
  plan.variant.indirect = !plan.counted.empty();
  check_overlaps(kernel, arguments, plan.variant);
  check_counts(kernel, arguments);
}

ir::Variant usual_variant(const KernelSource& kernel, const DeviceInfo& device, const Grid& grid,
                          std::span<const Argument> specs) {
  ir::Variant variant;
  choose_threads(kernel, device, grid, variant);
  std::size_t used = 0;
  for (std::size_t i = 0; i < kernel.module.parameters.size(); ++i) {
    const ir::Parameter& parameter = kernel.module.parameters[i];
    const bool is_spec = parameter.kind == ParameterKind::spec;
    if (is_spec && used == specs.size()) refuse(kernel, "Spec parameter {} needs a value", i + 1);
    variant.bindings.push_back(bind_host_value(kernel, i, is_spec ? specs[used++] : Argument(parameter.type, nullptr)));
  }
  if (used != specs.size()) refuse(kernel, "it takes {} Spec values, not {}", used, specs.size());
  return variant;
}

}  // namespace weft::runtime
