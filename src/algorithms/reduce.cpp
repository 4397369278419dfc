#include "algorithms/reduce.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/kernel_cache.hpp"
#include "weft/algorithms.hpp"
#include "weft/error.hpp"
#include "weft/kernel.hpp"

namespace weft {
namespace algorithms {
namespace {

void trace_partial_sums(Type element, Type accumulator, const TileShape& shape) {
  const Place input = trace::parameter(ParameterKind::global, element);
  const Place totals = trace::parameter(ParameterKind::global, accumulator, true);
  const auto tiles = parameter<Count>();
  const Thread t;
  const Operator add = Op::add;
  const auto item = [&](const Count& index) {
    return trace::convert(input.element(untyped(index)).load(), accumulator);
  };

  const Place own = trace::variable(add.identity(accumulator));
  for_(t.group_id(), tiles, t.groups(), [&](const Count& number) {
    const Tile tile(shape, number, Count(input.length()));
    own.store(add(own.load(), tile.own_total(item, add, accumulator)));
  });
  const Value total =
      scan_across_subgroups(trace::subgroup_collective(Collective::reduce, Op::add, own.load()), add).total;
  if_(t.thread_id() == 0, [&] { totals.element(untyped(t.group_id())).store(total); });
}

}  // namespace

AnySlice partial_sums(const AnySlice& input, Type accumulator, const TileShape& shape, std::uint32_t groups) {
  const AnyKernel& kernel =
      cached_kernel(KernelKind::group, "sum", {input.type().hash(), accumulator.hash(), shape.key()},
                    [&] { trace_partial_sums(input.type(), accumulator, shape); });
  AnySlice totals = AnyBuffer::uninitialized(input.device(), accumulator, groups);
  kernel.launch({.threads = {{shape.threads, 1, 1}, 1}, .groups = {{groups, 1, 1}, 1}},
                {input, totals, shape.tiles_in(input.size())});
  return totals;
}

AnySlice sum(const AnySlice& input, Type accumulator, const ReduceTuning& tuning) {
  // A second launch costs as much as one group's walk over a few tiles.
  constexpr std::uint32_t tiles_for_one_group = 4;
  const std::uint32_t tiles = tuning.tile.tiles_in(input.size());
  if (tiles <= tiles_for_one_group) return partial_sums(input, accumulator, tuning.tile, 1);
  const AnySlice totals = partial_sums(input, accumulator, tuning.tile, std::min(tiles, tuning.max_groups));
  return partial_sums(totals, accumulator, tune_reduce(totals).tile, 1);
}

}  // namespace algorithms

AnySlice detail::sum(const AnySlice& input, Type accumulator) {
  if (!input.type().is_scalar()) throw InvalidArgument(fmt::format("sum: {} is not a number", input.type().name()));
  algorithms::require_countable("sum", input);
  return algorithms::sum(input, accumulator, algorithms::tune_reduce(input));
}

}  // namespace weft
