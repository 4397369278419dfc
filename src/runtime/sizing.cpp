#include "runtime/sizing.hpp"

#include "ir/formula.hpp"
#include "runtime/launch.hpp"

namespace weft::runtime {
namespace {

using ir::Expr;

enum Setting : std::uint8_t {
  capacity,
  other_capacity,
  room,
  head,
  tile_items,
  min_tiles,
  group_items,
  min_groups,
  max_groups,
  side,
  settings
};
using Settings = std::array<std::uint32_t, settings>;

Expr divide_up(Expr a, Expr b) { return (a / b) + convert(not_equal(a % b, 0), Type::u32); }

void fault_if(Expr condition, std::string format, Expr first, Expr second) {
  ir::Builder& b = *condition.builder;
  b.if_(condition, [&] {
    b.add({.code = ir::Code::fault,
           .operands = {b.u32(b.add_message(std::move(format), {Type::u32, Type::u32})), first, second}});
  });
}

/// Takes two counts that must agree, the words to write, and the settings.
ir::Module sizing_module() {
  ir::Interface interface;
  interface.name = "sizing";
  interface.sites[0] = {"a launch on counted slices", 0};
  interface.parameters = {{ParameterKind::value, Type::u32},
                          {ParameterKind::value, Type::u32},
                          {ParameterKind::global, Type::u32, true},
                          {ParameterKind::value, type_of<Settings>()}};
  ir::Builder b(interface);
  const auto parameter = [&](std::uint32_t i, Type type) {
    return b.add({.code = ir::Code::parameter, .type = type, .value = i});
  };
  const auto setting = [&](Setting which) { return b.load(b.member(parameter(3, type_of<Settings>()), which)); };
  const auto put = [&](ir::SizeWord word, Expr value) {
    b.store(b.element(parameter(2, Type::array_of(Type::u32, 0)), b.u32(word), Bounds::unchecked), value);
  };

  const Expr length = min(b.load(parameter(0, Type::u32)), setting(capacity));
  const Expr other_length = min(b.load(parameter(1, Type::u32)), setting(other_capacity));
  fault_if(not_equal(length, other_length), "one argument has {} items, but another has {}", length, other_length);
  fault_if(length > setting(room), "one argument has {} items, but another has room for {}", length, setting(room));
  const Expr items = min(min(length, other_length), setting(room));

  const Expr whole_tiles = (items - min(items, setting(head))) / setting(tile_items);
  const Expr tiles = select(equal(setting(tile_items), 0) | (whole_tiles < setting(min_tiles)), 0, whole_tiles);
  const Expr wanted = tiles + divide_up(items - (tiles * setting(tile_items)), setting(group_items));
  const Expr groups = min(max(wanted, setting(min_groups)), setting(max_groups));
  const Expr x = min(groups, setting(side));
  const Expr y = min(divide_up(groups, x), setting(side));
  put(ir::size_grid_x, x);
  put(ir::size_grid_y, y);
  put(ir::size_grid_z, divide_up(groups, x * y));
  put(ir::size_groups, groups);
  put(ir::size_items, items);
  put(ir::size_tiles, tiles);
  return b.finish();
}

}  // namespace

AnySlice queue_sizing(const LaunchPlan& plan, const ir::Layout& layout) {
  static const auto& kernel = *new KernelSource(sizing_module());
  const AnySlice& first = *plan.counted.front();
  Settings values{};
  values[capacity] = static_cast<std::uint32_t>(first.capacity());
  values[room] = plan.room;
  values[head] = plan.head;
  values[tile_items] = plan.may_widen ? layout.tile_items : 0;
  values[min_tiles] = plan.context->info().compute_units;
  values[group_items] = plan.group_items;
  values[min_groups] = plan.min_groups;
  values[max_groups] = plan.max_groups;
  values[side] = plan.variant.folded ? folded_side : ~0U;

  // Each further count is checked against the length that the round before agreed on.
  AnySlice count = first.count();
  AnySlice sizes;
  for (std::size_t i = plan.counted.size() > 1 ? 1 : 0; i < plan.counted.size(); ++i) {
    values[other_capacity] = static_cast<std::uint32_t>(plan.counted[i]->capacity());
    sizes = {std::make_shared<Allocation>(first.allocation().context, 4 * ir::size_words), 0, Type::u32,
             ir::size_words};
    launch(kernel, {.threads = {{1, 1, 1}, 1}, .groups = {{1, 1, 1}, 1}},
           std::array<Argument, 4>{count, plan.counted[i]->count(), sizes, values});
    count = {sizes.allocation().shared_from_this(), std::size_t{4} * ir::size_items, Type::u32, 1};
  }
  return sizes;
}

}  // namespace weft::runtime
