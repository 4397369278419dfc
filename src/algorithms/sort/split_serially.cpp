// The split for a CPU, whose caches gather the writes that a GPU must gather in group memory.
#include "algorithms/sort/pass.hpp"

namespace weft::sorting {
namespace {

void trace_split(const Pass& pass, BitsOf bits_of) {
  const std::array<Column, 2> columns = pass.move.declare();
  const Spans spans(pass.tuning, columns[0].from);
  const auto next = Shared<std::uint32_t>::uninitialized(pass.tuning.radix());
  // A store that misses the cache would hold up the counters' own.
  const std::uint32_t at_once = std::max(columns[0].type().size(), columns[1].type().size()) <= 8 ? 8 : 1;

  for_(Thread().group_id(), spans.tiles(), Thread().groups(), [&](const Count& tile) {
    const auto move_each = [&](Destination destination_of) {
      move_serially(columns, spans.first_key(tile), spans.keys_in(tile), destination_of, at_once);
    };
    if_(spans.does(Action::copy), [&] { move_each([](const Count& i, Value /*key*/) { return i; }); });
    if_(spans.does(Action::split), [&] {
      Var<std::uint32_t> smaller;
      for_(0, pass.tuning.radix(), [&](const Count& digit) {
        const Spans::Sums sums = spans.sums(digit, tile);
        next.unchecked(digit) = smaller + sums.before;
        if_(tile + 1 < spans.tiles(),
            [&] { claim_cache_lines(columns, smaller + sums.before, smaller + spans.sums(digit, tile + 1).before); });
        smaller += sums.total;
      });
      move_each([&](const Count& /*i*/, Value key) { return next.unchecked(spans.digit(bits_of(key)))++; });
    });
  });
}

}  // namespace

void split_serially(const Pass& pass) {
  pass.order.launch("sort: split serially", {pass.tuning.key(), pass.move.key()}, pass.split_grid(),
                    pass.split_arguments(), [&](BitsOf bits_of) { trace_split(pass, bits_of); });
}

}  // namespace weft::sorting
