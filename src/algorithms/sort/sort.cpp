// Chooses between the merge sort and the radix sorts.
#include "algorithms/sort/sort.hpp"

#include "algorithms/sort/merging.hpp"
#include "algorithms/sort/pieces.hpp"
#include "runtime/backend.hpp"

namespace weft::sorting {

Tuning tune(const Order& order, const Move& move) {
  const AnySlice& keys = move.from.keys;
  return tune(keys.device().info(), {keys.capacity(), order.element(), move.to.values.type(), order.compared(),
                                     order.has_whole_keys(), keys.is_counted(), order.has_bare_floats()});
}

void sort(const Order& order, const Move& move, const Tuning& tuning) {
  if (!order.has_bits() || move.from.keys.capacity() < tuning.radix_from) return merge_sort(order, move, tuning.merge);
  if (move.from.keys.capacity() <= tuning.pieces.whole_up_to) return sort_as_one_piece(order, move, tuning.pieces);
  radix_sort(order, move, tuning);
}

std::size_t most_scratch_bytes(const DeviceInfo& device, const Shape& shape) {
  const std::size_t copies =
      shape.element.size() * (shape.keeps_keys ? 1 : 2) + (shape.value == Type::none ? 0 : shape.value.size());
  std::size_t most = 0;
  // What is compared decides the shapes: the bits of a key that is the whole element or not, or the element itself.
  for (const Type compared : std::array<Type, 3>{Type::u32, Type::u64, shape.element}) {
    for (const auto& [whole_keys, is_counted] : {std::pair{false, false}, {false, true}, {true, false}, {true, true}}) {
      const Tuning tuning =
          tune(device, {shape.capacity, shape.element, shape.value, compared, whole_keys, is_counted});
      if (shape.capacity <= tuning.merge.searching_block.size()) continue;
      const std::size_t merging = (copies * shape.capacity) + merge_cuts_bytes(tuning.merge.block, shape.capacity) +
                                  (5 * runtime::block_alignment);
      most = std::max({most, merging, shape.capacity < tuning.radix_from ? 0 : radix_scratch_bytes(shape, tuning)});
    }
  }
  return most;
}

}  // namespace weft::sorting
