#include "algorithms/offsets.hpp"
#include "algorithms/sort/merging.hpp"
#include "algorithms/sort/sort.hpp"
#include "api/kernel_cache.hpp"
#include "weft/kernel.hpp"

namespace weft::sorting {
namespace {

/// The keys, or none of them if the offsets are wrong. Merging by such offsets could lose some.
AnySlice keys_if_offsets_suit(const AnySlice& keys, const AnySlice& offsets, const AnySlice& count) {
  constexpr std::uint32_t checking_threads = 128;
  const Source source(offsets);
  const AnyKernel& kernel = cached_kernel(KernelKind::group, "segmented_sort: check", {keys.type().hash()}, [&] {
    const Count size(trace::parameter(ParameterKind::global, keys.type()).length());
    const auto sorted = parameter<Global<std::uint32_t>>();
    const algorithms::Offsets given(source, size);
    const Count segment = Thread().global_id();
    if_(segment == 0, [&] { atomic_min(sorted.unchecked(0), weft::select(given.segments().count == 0, 0, size)); });
    return_if(segment >= given.segments().count);
    if_(!given.is_right(segment), [&] { atomic_min(sorted.unchecked(0), 0); });
    given.check_segment(segment);
  });
  fill(count.as<std::uint32_t>(), ~0U);
  std::vector<Argument> arguments{keys, count};
  source.append_to(arguments);
  kernel.launch(source.grid(checking_threads, checking_threads), arguments);
  return keys.uncounted().first(count);
}

}  // namespace

void merge_sort(const Order& order, Move move, const MergeTuning& tuning, const AnySlice& offsets) {
  const std::size_t capacity = move.from.keys.capacity();
  const Device device = move.from.keys.device();
  const bool by_searching = capacity <= tuning.searching_up_to && !is_given(offsets);
  const std::uint32_t ways = by_searching ? tuning.searching_ways : 2;
  const GroupShape& block = by_searching ? tuning.searching_block : tuning.block;
  std::uint32_t merges = 0;
  for (std::size_t run = block.size(); run < capacity; run *= ways) ++merges;

  // All memory comes first, so that a lack of it changes nothing.
  Columns spare;
  AnySlice cuts;
  if (merges != 0) {
    spare.keys = AnyBuffer::uninitialized(device, order.element(), capacity);
    if (is_given(move.to.values)) spare.values = AnyBuffer::uninitialized(device, move.to.values.type(), capacity);
    if (!is_given(move.to.keys)) move.to.keys = AnyBuffer::uninitialized(device, order.element(), capacity);
    if (!by_searching) cuts = allocate_merge_cuts(device, block, capacity);
  }
  if (is_given(offsets)) {
    move.from.keys = keys_if_offsets_suit(move.from.keys, offsets, AnyBuffer::uninitialized(device, Type::u32, 1));
  }
  if (capacity == 0) return;
  for (AnySlice* keys : {&spare.keys, &move.to.keys}) {
    if (is_given(*keys)) *keys = keys->uncounted().with_length_of(move.from.keys);
  }

  MergeStep step{order, block, {move.from, merges % 2 == 0 ? move.to : spare}, tuning.is_serial, offsets};
  sort_blocks(step);
  for (std::uint32_t blocks_in_run = 1; merges != 0; --merges, blocks_in_run *= ways) {
    step.move = {step.move.to, merges % 2 == 1 ? move.to : spare};
    by_searching ? merge_by_searching(step, blocks_in_run, ways) : merge_neighbours(step, blocks_in_run, cuts);
  }
}

AnySlice merge(const Order& order, const Move& move, const Columns& second) {
  const AnySlice& merged = move.to.keys;
  const MergeTuning tuning = tune(order, move).merge;
  // No group has to sort one of these blocks, so they can be long enough to hide the search for their cuts.
  const GroupShape block = tuning.is_serial ? GroupShape{1, 1 << 13} : tuning.block;
  const auto count = Buffer<std::uint32_t>::uninitialized(merged.device(), 1);
  merge_with({order, block, move, tuning.is_serial}, second,
             allocate_merge_cuts(merged.device(), block, merged.capacity()), count);
  if (move.from.keys.is_counted() || second.keys.is_counted()) return merged.first(count.untyped());
  return merged;
}

}  // namespace weft::sorting
