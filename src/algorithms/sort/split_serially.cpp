// The split for a CPU, whose caches gather the writes that a GPU must gather in group memory.
#include "algorithms/sort/pass.hpp"

namespace weft::sorting {
namespace {

void trace_split(const Pass& pass, BitsOf bits_of) {
  const std::array<Column, 2> columns = pass.move.declare();
  const Column& keys = columns[0];
  const Spans spans(pass.tuning, keys.from);
  const Count span = Thread().group_id();
  return_if((spans.step().action == Action::skip) | (span >= spans.used()));

  const auto move_each = [&](const auto& destination_of) {
    for_(spans.first_key(), spans.end_key(), [&](const Count& i) {
      const Value key = keys.read(i);
      const Count destination = destination_of(i, key);
      store(keys.to, destination, key);
      if (columns[1].is_wanted()) store(columns[1].to, destination, columns[1].read(i));
    });
  };
  if_(spans.step().action == Action::copy, [&] {
    move_each([](const Count& i, Value /*key*/) { return i; });
  }).else_([&] {
    const auto next = Shared<std::uint32_t>::uninitialized(pass.tuning.radix());
    Var<std::uint32_t> smaller;
    for_(0, pass.tuning.radix(), [&](const Count& digit) {
      next.unchecked(digit) = smaller + spans.cell(digit, span);
      smaller += spans.total(digit);
    });
    move_each([&](const Count& /*i*/, Value key) { return next.unchecked(spans.digit(bits_of(key)))++; });
  });
}

}  // namespace

void split_serially(const Pass& pass) {
  pass.order.launch("sort: split serially", {pass.tuning.key(), pass.move.key()}, pass.grid(),
                    pass.move.arguments({pass.step, pass.table}), [&](BitsOf bits_of) { trace_split(pass, bits_of); });
}

}  // namespace weft::sorting
