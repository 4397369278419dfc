#include "api/fuse_views.hpp"

#include <fmt/format.h>

#include "api/kernel_cache.hpp"
#include "api/source.hpp"
#include "runtime/programs.hpp"
#include "trace/splice.hpp"
#include "weft/error.hpp"

namespace weft {
namespace {

void require_item(const ir::Module& module, std::size_t number, const Source& view) {
  const ir::Parameter& parameter = module.parameters[number];
  view.require_positions(fmt::format("kernel {}, argument {}", module.name, number + 1));
  if (parameter.kind == ParameterKind::item && !parameter.writable && parameter.type == view.type()) return;
  throw InvalidArgument(fmt::format("kernel {}: argument {} is a view of {}, which only an Item<const {}> takes",
                                    module.name, number + 1, view.type().name(), view.type().name()));
}

/// The capacity of an item whose length is on the device, if there is one.
std::optional<std::size_t> counted_capacity(const ir::Module& module, std::span<const Argument> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const AnySlice* slice = arguments[i].view != nullptr ? Source(*arguments[i].view).counted() : arguments[i].slice;
    if (slice != nullptr && slice->is_counted() && module.parameters[i].kind == ParameterKind::item)
      return slice->capacity();
  }
  return std::nullopt;
}

void give_items(const ir::Module& module, std::size_t items, std::optional<std::size_t> counted, Grid& grid) {
  const bool is_given = grid.global_threads.dimensions != 0;
  if (counted ? items < *counted : is_given && items != grid.global_threads.size[0]) {
    throw InvalidArgument(fmt::format("kernel {}: a view has {} items, but the launch takes {}", module.name, items,
                                      counted.value_or(grid.global_threads.size[0])));
  }
  if (!counted) grid.global_threads = {{items, 1, 1}, 1};
}

void trace_fused(const ir::Module& module, std::span<const Argument> arguments) {
  ir::Module& fused = trace::builder().module();
  fused.fast_math = module.fast_math;
  fused.sites[0] = module.sites[0];
  std::vector<ir::Id> inputs;
  for (const ir::Parameter& parameter : module.parameters) {
    if (const AnyView* view = arguments[inputs.size()].view) {
      require_item(module, inputs.size(), *view);
      const Reader reader(*view, ParameterKind::item);
      inputs.push_back(trace::use(trace::variable(reader.read(ItemIndex().item_id()).value)));
    } else if (parameter.kind == ParameterKind::spec) {
      inputs.push_back(trace::use(trace::spec_parameter(parameter.type)));
    } else {
      inputs.push_back(trace::use(trace::parameter(parameter.kind, parameter.type, parameter.writable)));
    }
  }
  trace::splice(module, [&](const ir::Node& node) { return inputs[node.value]; });
}

}  // namespace

void launch_with_views(const runtime::KernelSource& kernel, const Grid& grid, std::span<const Argument> arguments) {
  const ir::Module& module = kernel.module;
  if (arguments.size() != module.parameters.size()) {
    throw InvalidArgument(fmt::format("kernel {}: it takes {} arguments, not {}", module.name, module.parameters.size(),
                                      arguments.size()));
  }
  Grid fused_grid = grid;
  std::vector<Argument> flat;
  ir::Hasher key;
  key.add(kernel.hash);
  for (const Argument& argument : arguments) {
    key.add(argument.view != nullptr ? argument.view->node().key : 0);
    if (argument.view == nullptr) {
      flat.push_back(argument);
      continue;
    }
    const Source source(*argument.view);
    source.append_to(flat);
    if (!fused_grid.device) fused_grid.device = source.device();
    // A view with slices is measured by them, as the items that they have become.
    if (source.streams().empty())
      give_items(module, source.capacity(), counted_capacity(module, arguments), fused_grid);
  }
  cached_kernel(KernelKind::item, module.name, {key.finish().low}, [&] {
    trace_fused(module, arguments);
  }).launch(fused_grid, flat);
}

void store(const AnyView& from, const AnySlice& to) {
  const Type type = from.type();
  Source(from).require_positions("store");
  cached_kernel(KernelKind::item, "store", {type.hash()}, [&] {
    const Value element = trace::parameter(ParameterKind::item, type).load();
    trace::parameter(ParameterKind::item, type, true).store(element);
  }).launch({}, {Argument(&from), to});
}

}  // namespace weft
