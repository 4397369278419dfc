// Two ways to sort, of which the device picks one. The plain one is a radix sort from the least significant digit up.
// The hybrid sorts by the top digits alone, and then sorts what agrees in them piece by piece.
#include "algorithms/sort/pass.hpp"
#include "algorithms/sort/pieces.hpp"
#include "algorithms/sort/sort.hpp"
#include "runtime/backend.hpp"

namespace weft::sorting {
namespace {

/// Enough for 64 bits in the shortest digits.
constexpr std::size_t most_steps = 64;

/// No sort has more passes, those of the hybrid included.
std::size_t most_passes(const PassTuning& tuning) { return std::size_t{2} * ((64 / tuning.digit_bits) + 1); }

struct Scratch {
  /// Takes each part from `allocate(type, size)`.
  template <class Allocate>
  Scratch(const Shape& shape, const Tuning& tuning, const Allocate& allocate) {
    const PassTuning& pass = tuning.pass;
    spare.keys = allocate(shape.element, shape.capacity);
    if (shape.value != Type::none) spare.values = allocate(shape.value, shape.capacity);
    if (!shape.keeps_keys) sorted_keys = allocate(shape.element, shape.capacity);
    totals = allocate(Type::u32, pass.radix() * rows_of_totals(pass, shape.capacity) * most_passes(pass));
    span_table = allocate(Type::u32, pass.radix() * most_spans(pass, shape.capacity));
    tile_table = allocate(Type::u16, pass.radix() * most_tiles(pass, shape.capacity));
    findings = allocate(Type::u64, survey_groups);
    steps = allocate(type_of<Step>(), 2 * most_steps);
    switches = allocate(Type::u32, Plan::ways);
    if (shape.capacity >= tuning.pieces.from) cuts = allocate(type_of<Cut>(), most_cuts(tuning.pieces, shape.capacity));
  }

  Columns spare;
  AnySlice sorted_keys, totals, span_table, tile_table, findings, steps, switches, cuts;
};

/// How many passes the hybrid may take. Both are 0 if it cannot save any.
struct TopDigits {
  std::uint32_t fewest = 0;
  std::uint32_t most = 0;
};

TopDigits top_digits_for(const Tuning& tuning, std::size_t capacity, std::uint32_t all_digits) {
  if (capacity < tuning.pieces.from) return {};
  // They must cut evenly spread keys into buckets with room to spare in a piece.
  std::uint32_t fewest = 1;
  while ((capacity >> (fewest * tuning.pass.digit_bits)) > tuning.pieces.shape.size() * 11 / 12) ++fewest;
  if (fewest + 2 > all_digits) return {};
  // Two more serve keys such as floats, whose top bits take few values.
  return {fewest, 2 * (fewest + 2) > all_digits ? fewest : fewest + 2};
}

class RadixSort {
 public:
  /// All memory comes first, so that a lack of it changes nothing.
  RadixSort(const Order& order, const Move& move, const Tuning& tuning)
      : order_(order),
        tuning_(tuning),
        move_(move),
        scratch_({keys().capacity(), keys().type(), move.to.values.type(), is_given(move.to.keys)}, tuning,
                 [&](Type type, std::size_t size) -> AnySlice {
                   return AnyBuffer::uninitialized(keys().device(), type, size);
                 }) {
    move_.to.keys = (is_given(move.to.keys) ? move.to.keys : scratch_.sorted_keys).with_length_of(keys());
    scratch_.spare.keys = scratch_.spare.keys.with_length_of(keys());
  }

  Plan run() {
    // A hybrid that fails must leave the plain sort an input whose columns still match.
    const bool in_place = is_same(keys(), move_.to.keys) || is_same(move_.from.values, move_.to.values);
    if (in_place) {
      bring(move_.from.values, move_.to.values);
      bring(move_.from.keys, move_.to.keys);
    }

    const std::uint32_t digit_bits = tuning_.pass.digit_bits;
    const std::uint32_t digits = std::max((order_.width() + digit_bits - 1) / digit_bits, 1U);
    const TopDigits top = top_digits_for(tuning_, keys().capacity(), digits);
    // A pass never writes where it reads, so in place it takes an even number of them to come back.
    const std::uint32_t passes = digits + (in_place ? digits % 2 : 0);
    const Slice<Step> steps = scratch_.steps.as<Step>();
    const Plan plan{steps.first(passes), steps.slice(most_steps, top.most), scratch_.switches.as<std::uint32_t>(),
                    scratch_.findings.as<std::uint64_t>(), totals(0, top.most + passes)};
    make_plan(order_, keys(), {digit_bits, in_place, top.fewest, tuning_.pieces.shape.size()}, plan);

    if (top.most != 0) {
      const Columns bucketed = run_passes(plan.top_steps, plan.switch_of(Plan::hybrid), top.most, false);
      sort_pieces(
          {order_, tuning_.pieces, tuning_.pass.max_groups, {bucketed, move_.to}, plan, scratch_.cuts.as<Cut>()});
    }
    run_passes(plan.all_steps, plan.switch_of(Plan::plain), digits, passes % 2 == 1);
    return plan;
  }

 private:
  const AnySlice& keys() const { return move_.from.keys; }

  void bring(AnySlice& from, const AnySlice& to) const {
    if (!is_given(from) || is_same(from, to)) return;
    copy(from.with_length_of(keys()), to.with_length_of(keys()));
    from = to;
  }

  Slice<std::uint32_t> totals(std::size_t first_pass, std::size_t passes) const {
    const std::size_t each = scratch_.totals.capacity() / most_passes(tuning_.pass);
    return scratch_.totals.as<std::uint32_t>().slice(first_pass * each, passes * each);
  }

  /// Passes write the spare columns and the output by turns. Gives those that the last one wrote.
  Columns run_passes(const Slice<Step>& steps, const Slice<std::uint32_t>& is_on, std::uint32_t digits,
                     bool output_first) {
    Columns from = move_.from;
    for (std::uint32_t i = 0; i < steps.size(); ++i) {
      const Columns& to = (i % 2 == 0) == output_first ? move_.to : scratch_.spare;
      const Tables tables{totals(passes_queued_++, 1), scratch_.span_table.as<std::uint32_t>(),
                          scratch_.tile_table.as<std::uint16_t>()};
      Pass pass{order_, tuning_.pass, {from, to}, steps.slice(i, 1), is_on, tables};
      if (i < digits) count_digits(pass);
      // There is no earlier order to keep, if equal keys cannot be told apart.
      const bool any_order = i == 0 && order_.has_whole_keys() && !is_given(to.values);
      if (any_order && pass.tuning.ranking == Ranking::atomics) pass.tuning.ranking = Ranking::unordered;
      (pass.tuning.ranking == Ranking::serial ? split_serially : split_in_tiles)(pass);
      from = to;
    }
    return from;
  }

  const Order& order_;
  const Tuning& tuning_;
  Move move_;
  Scratch scratch_;
  std::size_t passes_queued_ = 0;
};

}  // namespace

Plan radix_sort(const Order& order, const Move& move, const Tuning& tuning) {
  return RadixSort(order, move, tuning).run();
}

std::size_t radix_scratch_bytes(const Shape& shape, const Tuning& tuning) {
  // Two launches of a long pass get their sizes in device memory.
  std::size_t bytes = tuning.pass.in_bands ? 0 : 2 * most_passes(tuning.pass) * runtime::block_alignment;
  const Scratch parts(shape, tuning, [&](Type type, std::size_t size) {
    bytes += (type.size() * size) + runtime::block_alignment;
    return AnySlice();
  });
  return bytes;
}

}  // namespace weft::sorting
