#include "algorithms/sort/plan.hpp"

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
  const auto wanted = parameter<Count>();
  const auto possible = parameter<Bits>();
  const auto digit_bits = parameter<Count>();
  const Thread t;
  const Count size(keys.length());

  Var<std::uint64_t> differing;
  if_((wanted != 0) & (size != 0), [&] {
    const Value first = bits_of(load(keys, 0));
    const auto difference = [&](const Count& i) { return trace::compute(Op::bit_xor, bits_of(load(keys, i)), first); };
    const auto widened = [](Value bits) { return Bits(trace::convert(bits, Type::u64)); };

    // Often a sample shows that no pass can be saved, and then the rest need not be read.
    const Bits sample = group_or(widened(difference(mul_high((t.thread_id() + 1) * 0x9e37'79b9U, size))));
    if_(digits_to_cover(sample, digit_bits) == digits_to_cover(possible, digit_bits), [&] {
      differing = possible;
    }).else_([&] {
      for_(t.group_id(), parts_in(size, threads * rows), t.groups(), [&](const Count& number) {
        const algorithms::Tile tile({threads, rows, 1}, number, size);
        differing |= widened(algorithms::reduce_pairwise(tile.load(difference, trace::zero(order.bits())), Op::bit_or));
      });
      differing = group_or(differing);
    });
  });
  if_(t.thread_id() == 0, [&] { findings.unchecked(t.group_id()) = differing; });
}

void trace_plan(const Order& order) {
  const Count size(trace::parameter(ParameterKind::global, order.element()).length());
  const auto findings = parameter<Global<const std::uint64_t>>();
  const auto steps = parameter<Global<Step>>();
  const auto digit_bits = parameter<Count>();
  const auto most_digits = parameter<Count>();
  const auto fewest_passes = parameter<Count>();
  const Thread t;

  Var<std::uint64_t> found;
  for_(t.thread_id(), min(parts_in(size, threads * rows), findings.size()), threads,
       [&](const Count& group) { found |= findings.unchecked(group); });
  const Bits differing = group_or(found);
  return_if(t.thread_id() != 0);

  Var<std::uint64_t> unsorted = differing;
  for_(0, most_digits, [&](const Count& /*digit*/) { unsorted = without_high_digit(unsorted, digit_bits); });
  Var<std::uint64_t> rest = differing ^ unsorted;
  const Count first_shift = lowest_bit(rest);
  const Count passes = steps.size() - 1;
  const Count needed = max(digits_to_cover(rest, digit_bits), fewest_passes);
  const Count used = needed + ((passes - needed) % 2);
  const auto write_step = [&](const Count& pass, const Val<Action>& action) {
    steps.unchecked(pass) = make<Step>({.action = action, .shift = lowest_bit(rest), .first_shift = first_shift});
  };
  const Val<Action> skip = Action::skip;
  for_(0, passes, [&](const Count& pass) {
    write_step(pass, weft::select(rest != 0, Action::split, weft::select(pass < used, Action::copy, skip)));
    rest = without_low_digit(rest, digit_bits);
  });
  write_step(passes, weft::select(unsorted != 0, Action::split, skip));
}

}  // namespace

void make_plan(const Order& order, const AnySlice& keys, const PlanRequest& request, const Argument& wanted,
               const Slice<std::uint64_t>& findings, const Slice<Step>& steps) {
  order.launch("sort: survey", {}, grid_over(keys, threads, threads * rows, survey_groups),
               {keys, findings, wanted, order.mask(), request.digit_bits},
               [&](BitsOf bits_of) { trace_survey(order, bits_of); });
  order.launch("sort: plan", {}, grid_of(1, threads),
               {keys, findings, steps, request.digit_bits, request.digits, request.in_place ? 0U : 1U},
               [&](BitsOf /*bits_of*/) { trace_plan(order); });
}

}  // namespace weft::sorting
