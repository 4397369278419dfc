// The best k keys lie in the k blocks whose own best keys are best. So one read finds each block's best, and only
// those k blocks are sorted. Nothing depends on how the keys are spread.
#include <algorithm>
#include <bit>
#include <cmath>

#include "algorithms/sort/sort.hpp"
#include "weft/kernel.hpp"

namespace weft::sorting {
namespace {

constexpr std::uint32_t threads = 128;
constexpr std::uint32_t loads_at_once = 8;

/// Stands for a key past the end. The sorts are stable, so it comes after every real key.
Value worst(const Order& order) { return trace::compute(Op::bit_not, trace::zero(order.bits())); }

/// A subgroup takes a block.
void trace_best_of_blocks(const Order& order, BitsOf bits_of) {
  const Place keys = trace::parameter(ParameterKind::global, order.element());
  const Place bests = trace::parameter(ParameterKind::global, order.bits(), true);
  const auto block_size = parameter<Count>();
  const Thread t;
  const Count size(keys.length());
  const Count block = (t.group_id() * t.subgroups()) + t.subgroup_id();

  const Place best = trace::variable(worst(order));
  if_(block < parts_in(size, block_size), [&] {
    const Count start = block * block_size;
    for_(0, block_size, t.subgroup_threads() * loads_at_once, [&](const Count& first) {
      for (std::uint32_t i = 0; i < loads_at_once; ++i) {
        const Count offset = min(first + (t.subgroup_threads() * i) + t.subgroup_thread_id(), size - 1 - start);
        best.store(trace::compute(Op::min, best.load(), bits_of(load(keys, start + offset))));
      }
    });
  });
  const Value of_all = trace::subgroup_collective(Collective::reduce, Op::min, best.load());
  if_((t.subgroup_thread_id() == 0) & (block < Count(bests.length())), [&] { store(bests, block, of_all); });
}

void trace_candidates(const Order& order, BitsOf bits_of) {
  const Place keys = trace::parameter(ParameterKind::global, order.element());
  const auto blocks = parameter<Global<const std::uint32_t>>();
  const auto block_size = parameter<Count>();
  const Place bits = trace::parameter(ParameterKind::global, order.bits(), true);
  const auto indices = parameter<Global<std::uint32_t>>();
  const Count i = Thread().global_id();
  return_if(i >= indices.size());

  const Count index = (blocks.unchecked(i / block_size) * block_size) + (i % block_size);
  indices.unchecked(i) = index;
  if_(index < Count(keys.length()), [&] { store(bits, i, bits_of(load(keys, index))); }).else_([&] {
    store(bits, i, worst(order));
  });
}

void trace_winners(const Move& move) {
  const std::array<Column, 2> columns = move.declare();
  const auto winners = parameter<Global<const std::uint32_t>>();
  const Count i = Thread().global_id();
  return_if(i >= min(winners.size(), Count(columns[0].from.length())));
  for (const Column& column : columns) {
    if (column.is_wanted()) store(column.to, i, column.read(winners.unchecked(i)));
  }
}

/// The indices of all the keys, from the best on.
AnySlice rank_all(const Order& order, const AnySlice& keys) {
  const Move move{{keys}, {.values = AnyBuffer::uninitialized(keys.device(), Type::u32, keys.capacity())}};
  sort(order, move, tune(order, move));
  return move.to.values;
}

/// The same for only the keys of the best `k` blocks.
AnySlice rank_best_blocks(const Order& order, const AnySlice& keys, std::uint32_t block_size, std::size_t k) {
  const Device device = keys.device();
  const auto allocate = [&](Type type, std::size_t size) { return AnyBuffer::uninitialized(device, type, size); };
  const AnySlice bests = allocate(order.bits(), (keys.capacity() + block_size - 1) / block_size);
  order.launch("top_k: best of blocks", {}, grid_over(bests, threads, threads / device.info().subgroup_size),
               {keys, bests, block_size}, [&](BitsOf bits_of) { trace_best_of_blocks(order, bits_of); });

  // The chosen blocks go back into their first order, so that ties go to the lowest index.
  const AnySlice ranked = allocate(Type::u32, bests.capacity());
  weft::argsort(bests, ranked);
  const AnySlice chosen = ranked.first(k);
  weft::sort(chosen);

  const AnySlice bits = allocate(order.bits(), k * block_size);
  AnySlice indices = allocate(Type::u32, bits.capacity());
  order.launch("top_k: candidates", {}, grid_over(bits, threads, threads), {keys, chosen, block_size, bits, indices},
               [&](BitsOf bits_of) { trace_candidates(order, bits_of); });
  weft::sort_by_key(bits, indices);
  return indices;
}

}  // namespace

void sort_first(const Order& order, const Move& move, std::size_t k) {
  if (k == 0) return;
  const AnySlice& keys = move.from.keys;
  // This size makes the two sorts about equal. As a power of two, it lets no index pass 2^32.
  const auto balanced =
      static_cast<std::uint32_t>(std::sqrt(static_cast<double>(keys.capacity()) / static_cast<double>(k)));
  const std::uint32_t block_size =
      std::max(std::bit_ceil(balanced), keys.device().info().subgroup_size * loads_at_once);
  const bool needs_all = k * block_size >= keys.capacity();
  const AnySlice winners = (needs_all ? rank_all(order, keys) : rank_best_blocks(order, keys, block_size, k)).first(k);
  order.launch("top_k: winners", {move.key()}, grid_over(winners, threads, threads), move.arguments({winners}),
               [&](BitsOf /*bits_of*/) { trace_winners(move); });
}

}  // namespace weft::sorting
