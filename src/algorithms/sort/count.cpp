// The first two launches of a pass.
#include <numeric>

#include "algorithms/sort/pass.hpp"
#include "algorithms/tile.hpp"

namespace weft::sorting {
namespace {

constexpr std::uint32_t summing_threads = 128;
constexpr std::uint32_t summing_rows = 8;

void trace_count(const Pass& pass, std::uint32_t width, BitsOf bits_of) {
  const Tuning& tuning = pass.tuning;
  const Place keys = trace::parameter(ParameterKind::global, pass.order.element());
  const Spans spans(tuning, keys);
  const Thread t;
  return_if((spans.step().action != Action::split) | (t.group_id() >= spans.used()));

  const std::uint32_t copies = tuning.counter_copies;
  const Shared<std::uint32_t> counters(tuning.radix() * copies);
  const auto digit_at = [&](const Count& i) { return spans.digit(bits_of(load(keys, i))); };
  if (tuning.ranking == Ranking::serial) {
    for_(spans.first_key(), spans.end_key(), [&](const Count& i) { counters.unchecked(digit_at(i)) += 1; });
  } else {
    for_(spans.first_tile(), spans.end_tile(), [&](const Count& number) {
      const algorithms::Tile tile({tuning.threads, tuning.rows / width, width}, number, Count(keys.length()));
      const std::vector<Value> digits = tile.load([&](const Count& i) { return untyped(digit_at(i)); }, untyped(0U));
      tile.for_each([&](std::size_t row, const Count& /*index*/) {
        atomic_add(counters.unchecked((Count(digits[row]) * copies) + (t.thread_id() % copies)), 1);
      });
    });
    barrier();
  }

  for_(t.thread_id(), tuning.radix(), t.threads(), [&](const Count& digit) {
    Var<std::uint32_t> total;
    for (std::uint32_t i = 0; i < copies; ++i) total += counters.unchecked((digit * copies) + ((digit + i) % copies));
    spans.cell(digit, t.group_id()) = total;
  });
}

/// Each group scans one row of the table.
void trace_sums(const Pass& pass) {
  const Spans spans(pass.tuning, trace::parameter(ParameterKind::global, pass.order.element()));
  const Thread t;
  return_if(spans.step().action != Action::split);

  const Count digit = t.group_id();
  Var<std::uint32_t> carry;
  for_(0, spans.used(), summing_threads * summing_rows, [&](const Count& start) {
    const Count first = start + (t.thread_id() * summing_rows);
    std::vector<Count> counts;
    Var<std::uint32_t> own;
    for (std::uint32_t i = 0; i < summing_rows; ++i) {
      Var<std::uint32_t> count;
      if_(first + i < spans.used(), [&] { count = spans.cell(digit, first + i); });
      own += counts.emplace_back(count);
    }
    Var<std::uint32_t> before = group_exclusive_scan(own, carry);
    for (std::uint32_t i = 0; i < summing_rows; ++i) {
      if_(first + i < spans.used(), [&] { spans.cell(digit, first + i) = before; });
      before += counts[i];
    }
    carry = group_broadcast(before, summing_threads - 1);
  });
  if_(t.thread_id() == 0, [&] { spans.total(digit) = carry; });
}

}  // namespace

Spans::Spans(const Tuning& tuning, Place keys)
    : radix_(tuning.radix()),
      tile_(tuning.tile()),
      step_(parameter<Val<Step>>()),
      table_(parameter<Global<std::uint32_t>>()),
      size_(keys.length()),
      tiles_(parts_in(size_, tile_)),
      most_((table_.size() / radix_) - 1),
      tiles_each_(max(parts_in(tiles_, most_), 1)) {}

void count_digits(const Pass& pass) {
  const AnySlice& keys = pass.move.from.keys;
  const std::uint32_t width = std::gcd(algorithms::row_width({keys}), pass.tuning.rows);
  pass.order.launch("sort: count", {pass.tuning.key(), width}, pass.grid(), {keys, pass.step, pass.table},
                    [&](BitsOf bits_of) { trace_count(pass, width, bits_of); });
  pass.order.launch("sort: sum counts", {pass.tuning.key()}, grid_of(pass.tuning.radix(), summing_threads),
                    {keys, pass.step, pass.table}, [&](BitsOf /*bits_of*/) { trace_sums(pass); });
}

}  // namespace weft::sorting
