#include "algorithms/sort/plan.hpp"

#include "algorithms/sort/forecast.hpp"
#include "algorithms/tile.hpp"

namespace weft::sorting {
namespace {

using Bits = Val<std::uint64_t>;

constexpr std::uint32_t threads = 128;
constexpr std::uint32_t rows = 16;

Count lowest_bit(const Bits& bits) { return cast<std::uint32_t>(countr_zero(bits)); }

/// Clears the lowest digit that holds a set bit.
Bits without_low_digit(const Bits& bits, const Count& digit_bits) {
  return bits & ((~std::uint64_t{0} << digit_bits) << lowest_bit(bits));
}

Bits without_high_digit(const Bits& bits, const Count& digit_bits) {
  return bits & ((~std::uint64_t{0} >> digit_bits) >> countl_zero(bits));
}

Count digits_to_cover(const Bits& bits, const Count& digit_bits) {
  Var<std::uint64_t> rest = bits;
  Var<std::uint32_t> digits;
  while_([&] { return rest != 0; },
         [&] {
           rest = without_low_digit(rest, digit_bits);
           ++digits;
         });
  return digits;
}

Bits group_or(const Bits& bits) {
  // By halves, because subgroup operations on 64 bits are slow or missing.
  return bitcast<std::uint64_t>(group_reduce(bitcast<Vec<std::uint32_t, 2>>(bits), ops::bit_or));
}

/// Each group finds the bits in which its keys differ from the first key, or more of them.
void trace_survey(const Order& order, BitsOf bits_of) {
  const Place keys = trace::parameter(ParameterKind::global, order.element());
  const auto findings = parameter<Global<std::uint64_t>>();
  const auto totals = parameter<Global<std::uint32_t>>();
  const auto possible = parameter<Bits>();
  const auto digit_bits = parameter<Count>();
  const Thread t;
  const Count size(keys.length());
  for_(t.global_id(), totals.size(), t.global_threads(), [&](const Count& i) { totals.unchecked(i) = 0; });

  Var<std::uint64_t> differing;
  if_(size != 0, [&] {
    const Value first = bits_of(load(keys, 0));
    const auto difference = [&](const Count& i) { return trace::compute(Op::bit_xor, bits_of(load(keys, i)), first); };
    const auto widened = [](Value bits) { return Bits(trace::convert(bits, Type::u64)); };

    // Often a sample shows that no pass can be saved, and then the rest need not be read.
    const Bits sample = group_or(widened(difference(sample_index(t.thread_id(), size))));
    const Val<bool> needs_all = digits_to_cover(sample, digit_bits) == digits_to_cover(possible, digit_bits);
    if_(needs_all & (countl_zero(sample) == countl_zero(possible)), [&] { differing = possible; }).else_([&] {
      for_(t.group_id(), parts_in(size, threads * rows), t.groups(), [&](const Count& number) {
        const algorithms::Tile tile({threads, rows, 1}, number, size);
        differing |= widened(algorithms::reduce_pairwise(tile.load(difference, trace::zero(order.bits())), Op::bit_or));
      });
      differing = group_or(differing);
    });
  });
  if_(t.thread_id() == 0, [&] { findings.unchecked(t.group_id()) = differing; });
}

/// Those of `differing` that lie below its top digits.
Bits below_top_digits(const Bits& differing, const Count& digits, const Count& digit_bits) {
  Var<std::uint64_t> rest = differing;
  for_(0, digits, [&](const Count& /*digit*/) { rest = without_high_digit(rest, digit_bits); });
  return rest;
}

Count width_of(const Bits& bits) { return 64 - cast<std::uint32_t>(countl_zero(bits)); }

/// Writes the passes that sort by the bits of `differing` above `unsorted`.
void write_steps(const Global<Step>& steps, const Bits& differing, const Bits& unsorted, const Count& digit_bits,
                 const Count& fewest_passes) {
  Var<std::uint64_t> rest = differing ^ unsorted;
  const Count needed = max(digits_to_cover(rest, digit_bits), fewest_passes);
  const Count used = needed + ((steps.size() - needed) % 2);
  const Val<Action> skip = Action::skip;
  for_(0, steps.size(), [&](const Count& pass) {
    const Val<Action> action = weft::select(rest != 0, Action::split, weft::select(pass < used, Action::copy, skip));
    steps.unchecked(pass) =
        make<Step>({.action = action, .shift = lowest_bit(rest), .first_shift = width_of(unsorted)});
    rest = without_low_digit(rest, digit_bits);
  });
}

void trace_plan(const Order& order, bool is_hybrid, BitsOf bits_of) {
  const Place keys = trace::parameter(ParameterKind::global, order.element());
  const auto findings = parameter<Global<const std::uint64_t>>();
  const auto all_steps = parameter<Global<Step>>();
  const auto top_steps = parameter<Global<Step>>();
  const auto switches = parameter<Global<std::uint32_t>>();
  const auto digit_bits = parameter<Count>();
  const auto fewest_passes = parameter<Count>();
  const auto fewest_top_digits = parameter<Count>();
  const auto longest_piece = parameter<Count>();
  const Thread t;

  Var<std::uint64_t> found;
  for_(t.thread_id(), min(parts_in(Count(keys.length()), threads * rows), findings.size()), t.threads(),
       [&](const Count& group) { found |= findings.unchecked(group); });
  const Bits differing = group_or(found);

  Var<std::uint64_t> unsorted;
  if (is_hybrid) {
    // Sorting the pieces costs about as much as one pass. Passes are left out in pairs, to end in the same place.
    const Count most_digits = min(top_steps.size(), max(digits_to_cover(differing, digit_bits), 2) - 2);
    for_(fewest_top_digits, most_digits + 1, 2, [&](const Count& digits) {
      const Bits lower = below_top_digits(differing, digits, digit_bits);
      if_(buckets_seem_to_fit(keys, bits_of, width_of(lower), longest_piece), [&] {
        unsorted = lower;
        break_();
      });
    });
  }

  return_if(t.thread_id() != 0);
  write_steps(all_steps, differing, 0, digit_bits, fewest_passes);
  if (is_hybrid) write_steps(top_steps, differing, unsorted, digit_bits, 0);
  switches.unchecked(+Plan::hybrid) = weft::select(unsorted != 0, Plan::on, 0U);
  switches.unchecked(+Plan::plain) = weft::select(unsorted == 0, Plan::on, 0U);
}

}  // namespace

void make_plan(const Order& order, const AnySlice& keys, const PlanRequest& request, const Plan& plan) {
  order.launch("sort: survey", {}, grid_over(keys, threads, threads * rows, survey_groups),
               {keys, plan.findings, plan.totals, order.mask(), request.digit_bits},
               [&](BitsOf bits_of) { trace_survey(order, bits_of); });
  const bool is_hybrid = !plan.top_steps.empty();
  order.launch("sort: plan", {is_hybrid ? 1U : 0U}, grid_of(1, std::min(keys.device().info().limits.threads, 256U)),
               {keys, plan.findings, plan.all_steps, plan.top_steps, plan.switches, request.digit_bits,
                request.in_place ? 0U : 1U, request.fewest_top_digits, request.longest_piece},
               [&](BitsOf bits_of) { trace_plan(order, is_hybrid, bits_of); });
}

}  // namespace weft::sorting
