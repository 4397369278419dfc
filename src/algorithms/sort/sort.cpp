// A radix sort from the least significant digit up. Where keys have many more bits than it takes to tell them apart,
// it first tries their top digits alone, and the full sort runs only if the device finds that they were not enough.
#include "algorithms/sort/sort.hpp"

#include "algorithms/sort/pass.hpp"
#include "algorithms/sort/ties.hpp"
#include "runtime/backend.hpp"

namespace weft::sorting {
namespace {

/// Enough for 64 bits in the shortest digits, an even number of passes, and the last step.
constexpr std::size_t most_steps = 66;

struct Scratch {
  /// Takes each part from `allocate(type, size)`.
  template <class Allocate>
  Scratch(const Shape& shape, const Tuning& tuning, bool is_hybrid, const Allocate& allocate) {
    spare.keys = allocate(shape.element, shape.capacity);
    if (shape.value != Type::none) spare.values = allocate(shape.value, shape.capacity);
    if (!shape.keeps_keys) sorted_keys = allocate(shape.element, shape.capacity);
    table = allocate(Type::u32, table_size(tuning, shape.capacity));
    findings = allocate(Type::u64, survey_groups);
    steps = allocate(type_of<Step>(), most_steps);
    if (!is_hybrid) return;
    heads = allocate(Type::u32, bitmap_size(shape.capacity));
    falls = allocate(Type::u32, bitmap_size(shape.capacity));
    failed = allocate(Type::u32, 1);
  }

  Columns spare;
  AnySlice sorted_keys, table, findings, steps, heads, falls, failed;
};

/// Sorts by at most `digits` digits, and gives the plan's last step.
Slice<Step> sort_by_digits(const Order& order, const Move& move, const Tuning& tuning, const Scratch& scratch,
                           std::uint32_t digits, const Argument& wanted) {
  const bool keys_stay = is_same(move.from.keys, move.to.keys);
  const bool values_stay = is_same(move.from.values, move.to.values);
  // A pass never writes where it reads, so in place it takes an even number of them to come back.
  const std::uint32_t passes = digits + (keys_stay || values_stay ? digits % 2 : 0);
  const Slice<Step> steps = scratch.steps.as<Step>().first(passes + 1);
  const PlanRequest request{tuning.digit_bits, digits, keys_stay && (values_stay || !is_given(move.to.values))};
  make_plan(order, move.from.keys, request, wanted, scratch.findings.as<std::uint64_t>(), steps);

  Columns from = move.from;
  for (std::uint32_t i = 0; i < passes; ++i) {
    Columns to = (passes - i) % 2 == 1 ? move.to : scratch.spare;
    to.keys = to.keys.with_length_of(from.keys);
    const Pass pass{order, tuning, {from, to}, steps.slice(i, 1), scratch.table.as<std::uint32_t>()};
    if (i < digits) count_digits(pass);
    (tuning.ranking == Ranking::serial ? split_serially : split_in_tiles)(pass);
    from = to;
  }
  return steps.slice(passes, 1);
}

}  // namespace

Tuning tune(const Order& order, const Move& move) {
  return tune(move.from.keys.device().info(), order.element(), move.to.values.type(), order.bits(),
              order.has_whole_keys());
}

void sort(const Order& order, const Move& move, const Tuning& tuning) {
  const AnySlice& keys = move.from.keys;
  if (keys.capacity() == 0) return;
  if (keys.capacity() <= tuning.small_size()) return sort_in_one_launch(order, move, tuning);

  const auto digits_in = [&](std::uint32_t bits) { return (bits + tuning.digit_bits - 1) / tuning.digit_bits; };
  const std::uint32_t all_digits = std::max(digits_in(order.width()), 1U);
  const std::uint32_t top_digits = digits_in(bits_to_tell_apart(keys.capacity()));
  // Settling the ties costs about as much as one pass.
  const bool is_hybrid = keys.capacity() >= tuning.hybrid_from && top_digits + 2 <= all_digits;

  // All memory comes first, so that a lack of it changes nothing.
  const Scratch scratch(
      {keys.capacity(), keys.type(), move.to.values.type(), is_given(move.to.keys)}, tuning, is_hybrid,
      [&](Type type, std::size_t size) -> AnySlice { return AnyBuffer::uninitialized(keys.device(), type, size); });
  const Columns sorted{(is_given(move.to.keys) ? move.to.keys : scratch.sorted_keys).with_length_of(keys),
                       move.to.values};
  const Slice<Step> ties =
      sort_by_digits(order, {move.from, sorted}, tuning, scratch, is_hybrid ? top_digits : all_digits, 1U);
  if (!is_hybrid) return;
  settle_ties(
      order, sorted, ties,
      {scratch.heads.as<std::uint32_t>(), scratch.falls.as<std::uint32_t>(), scratch.failed.as<std::uint32_t>()});
  // Equal keys are still in their first order, so this gives what it would have given at once.
  sort_by_digits(order, {sorted, sorted}, tuning, scratch, all_digits, scratch.failed);
}

std::size_t most_scratch_bytes(const DeviceInfo& device, const Shape& shape) {
  // The widest keys make for the fewest in one launch, and the smallest tiles.
  const Tuning tuning = tune(device, shape.element, shape.value, Type::u64, false);
  if (shape.capacity <= tuning.small_size()) return 0;
  std::size_t bytes = 0;
  const Scratch parts(shape, tuning, shape.capacity >= tuning.hybrid_from, [&](Type type, std::size_t size) {
    bytes += (type.size() * size) + runtime::block_alignment;
    return AnySlice();
  });
  return bytes;
}

}  // namespace weft::sorting
