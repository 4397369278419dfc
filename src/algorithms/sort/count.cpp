// What comes before the split of a pass.
#include <numeric>

#include "algorithms/sort/pass.hpp"
#include "algorithms/tile.hpp"

namespace weft::sorting {
namespace {

constexpr std::uint32_t summing_threads = 128;
constexpr std::uint32_t summing_rows = 8;
constexpr std::uint32_t band_spans = 16;

/// So that a tile's cells fit in 16 bits.
std::uint32_t longest_span(const PassTuning& tuning) { return std::max((1U << 16) / tuning.tile.size(), 1U); }

void trace_count(const Pass& pass, std::uint32_t width, BitsOf bits_of) {
  const PassTuning& tuning = pass.tuning;
  const Place keys = trace::parameter(ParameterKind::global, pass.order.element());
  const Spans spans(tuning, keys);
  const Thread t;
  const Count span = t.group_id();
  return_if((!spans.does(Action::split)) | (span >= spans.used()));

  const std::uint32_t copies = tuning.counter_copies;
  const Shared<std::uint32_t> counters(tuning.radix() * copies);
  const auto for_each_count = [&](const auto& visit) {
    for_(t.thread_id(), tuning.radix(), t.threads(), [&](const Count& digit) {
      Var<std::uint32_t> total;
      for (std::uint32_t i = 0; i < copies; ++i) total += counters.unchecked((digit * copies) + ((digit + i) % copies));
      visit(digit, total);
    });
  };
  const auto digit_at = [&](const Count& i) { return spans.digit(bits_of(load(keys, i))); };

  for_(spans.first_tile(span), spans.first_tile(span + 1), [&](const Count& number) {
    const auto write_row = [&] {
      for_each_count(
          [&](const Count& digit, const Count& n) { spans.tile_cell(digit, number) = cast<std::uint16_t>(n); });
    };
    if (tuning.ranking == Ranking::serial) {
      write_row();
      const Count first = spans.first_key(number);
      for_(first, first + spans.keys_in(number), [&](const Count& i) { counters.unchecked(digit_at(i)) += 1; });
      return;
    }
    const algorithms::Tile tile({tuning.tile.threads, tuning.tile.rows / width, width}, number, Count(keys.length()));
    const std::vector<Value> digits = tile.load([&](const Count& i) { return untyped(digit_at(i)); }, untyped(0U));
    write_row();
    barrier();
    const auto counter = [&](Value digit) {
      return counters.unchecked((Count(digit) * copies) + (t.thread_id() % copies));
    };
    // Atomics on one counter take turns.
    Var<std::uint32_t> differing;
    for (const Value digit : digits) differing |= Count(digit) ^ Count(digits[0]);
    if_(subgroup_all(differing == 0) & tile.is_full(), [&] {
      atomic_add(counter(digits[0]), tuning.tile.rows);
    }).else_([&] {
      tile.for_each([&](std::size_t row, const Count& /*index*/) { atomic_add(counter(digits[row]), 1); });
    });
    barrier();
  });
  for_each_count([&](const Count& digit, const Count& total) {
    spans.span_cell(digit, span) = total;
    if (tuning.in_bands) atomic_add(spans.total(digit, span / band_spans), total);
  });
}

/// Each group scans the counts of one digit.
void trace_sums(const Pass& pass) {
  const Spans spans(pass.tuning, trace::parameter(ParameterKind::global, pass.order.element()));
  const Thread t;
  return_if(!spans.does(Action::split));

  const Count digit = t.group_id();
  Var<std::uint32_t> carry;
  for_(0, spans.used(), summing_threads * summing_rows, [&](const Count& start) {
    const Count first = start + (t.thread_id() * summing_rows);
    std::vector<Count> counts;
    Var<std::uint32_t> own;
    for (std::uint32_t i = 0; i < summing_rows; ++i) {
      Var<std::uint32_t> count;
      if_(first + i < spans.used(), [&] { count = spans.span_cell(digit, first + i); });
      counts.emplace_back(count);
    }
    for (const Count& count : counts) own += count;
    Var<std::uint32_t> before = group_exclusive_scan(own, carry);
    for (std::uint32_t i = 0; i < summing_rows; ++i) {
      if_(first + i < spans.used(), [&] { spans.span_cell(digit, first + i) = before; });
      before += counts[i];
    }
    carry = group_broadcast(before, summing_threads - 1);
  });
  if_(t.thread_id() == 0, [&] { spans.total(digit, 0) = carry; });
}

}  // namespace

std::size_t most_tiles(const PassTuning& tuning, std::size_t capacity) {
  return (capacity + tuning.tile.size() - 1) / tuning.tile.size();
}

std::size_t most_spans(const PassTuning& tuning, std::size_t capacity) {
  const std::size_t tiles = most_tiles(tuning, capacity);
  return std::max(std::min<std::size_t>(tiles, tuning.spans),
                  (tiles + longest_span(tuning) - 1) / longest_span(tuning));
}

std::size_t rows_of_totals(const PassTuning& tuning, std::size_t capacity) {
  return tuning.in_bands ? (most_spans(tuning, capacity) + band_spans - 1) / band_spans : 1;
}

Grid Pass::split_grid() const {
  return grid(std::min<std::size_t>(most_tiles(tuning, move.from.keys.capacity()), tuning.max_groups));
}

Spans::Spans(const PassTuning& tuning, Place keys)
    : radix_(tuning.radix()),
      tile_(tuning.tile.size()),
      in_bands_(tuning.in_bands),
      loads_at_once_(tuning.ranking == Ranking::serial ? 1 : band_spans),
      step_(parameter<Val<Step>>()),
      is_on_(parameter<Count>()),
      totals_(parameter<Global<std::uint32_t>>()),
      span_cells_(parameter<Global<std::uint32_t>>()),
      tile_cells_(parameter<Global<std::uint16_t>>()),
      size_(keys.length()),
      tiles_(parts_in(size_, tile_)),
      tiles_each_(clamp(parts_in(tiles_, tuning.spans), 1, longest_span(tuning))) {}

Spans::Sums Spans::sums(const Count& digit, const Count& tile) const {
  const Count span = tile / tiles_each_;
  const Count within = cast<std::uint32_t>(tile_cell(digit, tile));
  if (!in_bands_) return {total(digit, 0), span_cell(digit, span) + within};

  const auto for_each_row = [&](const Count& begin, const Count& end, const auto& cell, const auto& visit) {
    for_(begin, end, loads_at_once_, [&](const Count& first) {
      for (std::uint32_t i = 0; i < loads_at_once_; ++i) {
        visit(first + i, weft::select(first + i < end, Count(cell(min(first + i, end - 1))), 0));
      }
    });
  };
  const Count own_band = span / band_spans;
  Var<std::uint32_t> all;
  Var<std::uint32_t> before = within;
  for_each_row(
      0, parts_in(used(), band_spans), [&](const Count& band) { return total(digit, band); },
      [&](const Count& band, const Count& count) {
        all += count;
        before += weft::select(band < own_band, count, 0);
      });
  for_each_row(
      own_band * band_spans, span, [&](const Count& earlier) { return span_cell(digit, earlier); },
      [&](const Count& /*earlier*/, const Count& count) { before += count; });
  return {all, before};
}

void count_digits(const Pass& pass) {
  const PassTuning& tuning = pass.tuning;
  const AnySlice& keys = pass.move.from.keys;
  const std::vector<Argument> arguments{
      keys, pass.step, pass.is_on, pass.tables.totals, pass.tables.spans, pass.tables.tiles};
  const std::uint32_t width = std::gcd(algorithms::row_width({keys}), tuning.tile.rows);
  const Grid grid = pass.grid(most_spans(tuning, keys.capacity()));
  pass.order.launch("sort: count", {tuning.key(), tuning.counter_copies, width}, grid, arguments,
                    [&](BitsOf bits_of) { trace_count(pass, width, bits_of); });
  if (tuning.in_bands) return;
  pass.order.launch("sort: sum counts", {tuning.key()}, grid_of(tuning.radix(), summing_threads), arguments,
                    [&](BitsOf /*bits_of*/) { trace_sums(pass); });
}

}  // namespace weft::sorting
