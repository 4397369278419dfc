#include "algorithms/reduce.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/kernel_cache.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/error.hpp"

namespace weft {
namespace algorithms {
namespace {

/// The groups take tiles in turn.
Value total_in_any_order(const Fold& fold, const TileShape& shape) {
  const Thread t;
  const Monoid& monoid = fold.monoid;
  const Place own = trace::variable(monoid.identity());
  for_(t.group_id(), shape.tiles_in(fold.length), t.groups(), [&](const Count& number) {
    own.store(monoid(own.load(), Tile(shape, number, fold.length).own_total(fold.read, monoid)));
  });
  return scan_across_subgroups(monoid.subgroup_reduce(own.load()), monoid).total;
}

/// Each group takes one stretch of tiles, and each of its subgroups one stretch of that, so they meet only at the end.
Value total_in_order(const Fold& fold, const TileShape& shape) {
  const Thread t;
  const Count tiles = shape.tiles_in(fold.length);
  const Count each = (tiles + t.groups() - 1) / t.groups();
  const Count first = min(t.group_id() * each, tiles);
  const Count taken = min(each, tiles - first);
  const Place own = trace::variable(fold.monoid.identity());
  for_(t.subgroup_id() * taken, (t.subgroup_id() + 1) * taken, [&](const Count& part) {
    const Tile tile(shape, first + (part / t.subgroups()), fold.length);
    own.store(fold.monoid(own.load(), fold.subgroup_total(tile.at_part(part % t.subgroups()))));
  });
  return scan_across_subgroups(own.load(), fold.monoid).total;
}

Value group_total(const Fold& fold, const TileShape& shape) {
  return fold.monoid.is_commutative() ? total_in_any_order(fold, shape) : total_in_order(fold, shape);
}

void trace_last_pass(const Fold& fold, const TileShape& shape) {
  const Value total = group_total(fold, shape);
  if_(Thread().thread_id() == 0, [&] { fold.finish(fold.initial.empty() ? total : fold.monoid(fold.initial, total)); });
}

Grid grid_of(const FoldPlan& plan, const TileShape& shape, std::uint32_t groups) {
  return {.threads = {{shape.threads, 1, 1}, 1}, .groups = {{groups, 1, 1}, 1}, .device = plan.extent.device()};
}

AnySlice group_totals(const FoldPlan& plan, const TileShape& shape, const Grid& grid, std::uint32_t most_groups) {
  const AnyKernel& kernel = cached_kernel(KernelKind::group, plan.name, {plan.key, shape.key()}, [&] {
    const Fold fold = plan.declare();
    const Place totals = trace::parameter(ParameterKind::global, plan.type, true);
    const Thread t;
    return_if(t.group_id() >= shape.tiles_in(fold.length));
    const Value total = group_total(fold, shape);
    if_(t.thread_id() == 0, [&] { totals.element(untyped(t.group_id())).store(total); });
  });
  AnySlice totals = AnyBuffer::uninitialized(plan.extent.device(), plan.type, most_groups);
  kernel.launch(grid, arguments_with(plan, totals));
  return totals;
}

}  // namespace

std::vector<Argument> arguments_with(const FoldPlan& plan, const AnySlice& last) {
  std::vector<Argument> arguments;
  arguments.reserve(plan.arguments.size() + 2);
  arguments.assign(plan.arguments.begin(), plan.arguments.end());
  arguments.emplace_back(last);
  return arguments;
}

AnySlice tile_totals(const FoldPlan& plan, const TileShape& shape) {
  return group_totals(plan, shape, plan.extent.grid(shape.threads, shape.items()),
                      shape.tiles_in(plan.extent.capacity()));
}

Fold over_totals(const Fold& fold, const TileShape& shape) {
  const Place totals = trace::parameter(ParameterKind::global, fold.monoid.type());
  const auto read = [totals](std::span<const Value> indices) {
    std::vector<Value> values;
    for (const Value index : indices) values.push_back(totals.element(index).load());
    return values;
  };
  return {fold.monoid, min(Count(totals.length()), shape.tiles_in(fold.length)), read, fold.initial, fold.finish};
}

void reduce(const FoldPlan& plan, const ReduceTuning& tuning) {
  // A second launch costs as much as one group's walk over a few tiles.
  constexpr std::uint32_t tiles_for_one_group = 4;
  const std::uint32_t tiles = tuning.tile.tiles_in(plan.extent.capacity());
  if (tiles <= tiles_for_one_group) {
    cached_kernel(KernelKind::group, plan.name, {plan.key, tuning.tile.key(), 0}, [&] {
      trace_last_pass(plan.declare(), tuning.tile);
    }).launch(grid_of(plan, tuning.tile, 1), plan.arguments);
    return;
  }
  // Under a count on the device, groups that find nothing to do cost less than an indirect launch would.
  const std::uint32_t groups = std::min(tiles, tuning.max_groups);
  const AnySlice totals = group_totals(plan, tuning.tile, grid_of(plan, tuning.tile, groups), groups);
  const TileShape shape = tune_totals(totals);
  cached_kernel(KernelKind::group, plan.name, {plan.key, tuning.tile.key(), shape.key()}, [&] {
    trace_last_pass(over_totals(plan.declare(), tuning.tile), shape);
  }).launch(grid_of(plan, shape, 1), arguments_with(plan, totals));
}

AnySlice reduce(std::string_view name, const Source& input, Type type, const AnyScalar& initial, const AnyOperator& op,
                const ReduceTuning& tuning) {
  AnySlice result = AnyBuffer::uninitialized(input.device(), type, 1);
  std::vector<Argument> arguments{result};
  input.append_to(arguments);
  op.append_to(arguments);
  if (initial.type() != Type::none) arguments.push_back(initial.argument());
  const auto declare = [&] {
    const Place output = trace::parameter(ParameterKind::global, type, true);
    const Reader reader(input);
    const Monoid monoid(op, type);
    return Fold{.monoid = monoid,
                .length = reader.length(),
                .read = lifting_into(monoid, type, reader),
                .initial = declare_initial(monoid, initial),
                .finish = [=](Value total) { output.element(untyped(0U)).store(monoid.lower(total)); },
                .is_dense = !input.is_filtered()};
  };
  const std::uint64_t key = key_of({input.key(), type.hash(), op.key(), initial.type().hash()});
  reduce({name, key, input, Monoid::type_for(op, type), arguments, declare}, tuning);
  return result;
}

}  // namespace algorithms

AnySlice detail::sum(const AnyView& input, Type accumulator) {
  if (!input.type().is_scalar()) throw InvalidArgument(fmt::format("sum: {} is not a number", input.type().name()));
  return algorithms::reduce("sum", input, accumulator, {}, Op::add, algorithms::tune_reduce(input));
}

AnySlice detail::reduce(const AnyView& input, const AnyScalar& initial, const AnyOperator& op) {
  return algorithms::reduce("reduce", input, input.type(), initial, op,
                            algorithms::tune_reduce(input, op.is_built_in()));
}

}  // namespace weft
