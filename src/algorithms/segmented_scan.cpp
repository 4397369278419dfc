// Scans that start again at each run of keys or each segment. They scan pairs of a restart and a value.
//
// An inclusive scan restarts at the first item of a segment. An exclusive one restarts after the last, so that each
// prefix holds only what came before its item in the same segment.
#include "algorithms/segmented_scan.hpp"

#include <fmt/format.h>

#include "algorithms/marks.hpp"
#include "algorithms/offsets.hpp"
#include "algorithms/restarting.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/sink.hpp"
#include "api/kernel_cache.hpp"
#include "weft/algorithms/runs.hpp"
#include "weft/algorithms/segments.hpp"
#include "weft/error.hpp"

namespace weft {
namespace algorithms {
namespace {

constexpr std::uint32_t word_bits = 32;
constexpr std::uint32_t marking_threads = 128;

bool is_exclusive(const AnyScalar& initial) { return initial.type() != Type::none; }

/// The values of consecutive items, each in a tuple after its restart.
std::vector<Value> read_by_key(const Sink::Ends& ends, std::span<const Value> row, bool exclusive) {
  std::vector<Value> indices(row.begin(), row.end());
  if (exclusive) {
    indices.push_back(untyped(min(Count(row.back()) + 1, ends.length - 1)));
  } else {
    indices.insert(indices.begin(), untyped(max(Count(row.front()), 1) - 1));
  }
  const std::vector<Element> items = ends.input.read(indices);
  std::vector<Value> pairs;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Val<bool> restarts = !all_equal(items[i].value.part(0), items[i + 1].value.part(0));
    pairs.push_back(tuple({untyped(restarts), items[exclusive ? i : i + 1].value.part(1)}));
  }
  return pairs;
}

/// The same, for items whose restarts are bits of one word.
std::vector<Value> read_by_bits(const Sink::Ends& ends, std::span<const Value> row, Place bits) {
  const Count first(row.front());
  const Count word = Count(bits.element(untyped(first / word_bits)).load()) >> (first % word_bits);
  std::vector<Value> pairs;
  for (const Element& item : ends.input.read(row))
    pairs.push_back(tuple({untyped((word & (1U << pairs.size())) != 0), item.value}));
  return pairs;
}

/// A zeroed bit for each value. Those past a count on the device are left alone.
AnySlice zeroed_bits(const Source& values) {
  constexpr std::uint32_t words_a_thread = 4;
  AnySlice bits = AnyBuffer::uninitialized(values.device(), Type::u32, (values.capacity() / word_bits) + 1);
  cached_kernel(KernelKind::group, "segmented_scan: clear", {}, [] {
    const Place words = trace::parameter(ParameterKind::global, Type::u32, true);
    Tile({marking_threads, words_a_thread, 1}, Thread().group_id(), Count(words.length()))
        .for_each([&](std::size_t /*i*/, const Count& index) { words.element(untyped(index)).store(untyped(0U)); });
  }).launch(values.grid(marking_threads, marking_threads * words_a_thread * word_bits), {bits});
  return bits;
}

/// Checks the offsets, and sets the bit of the first or the last item of each segment.
AnySlice restart_bits(std::string_view name, const Source& values, const Source& starts, bool exclusive) {
  AnySlice bits = zeroed_bits(values);
  std::vector<Argument> arguments{bits};
  values.append_to(arguments);
  starts.append_to(arguments);
  cached_kernel(KernelKind::group, name, {values.key(), starts.key(), exclusive}, [&] {
    const Place words = trace::parameter(ParameterKind::global, Type::u32, true);
    const Count items = Reader(values).length();
    const Offsets offsets(starts, items);
    const Count segment = Thread().global_id();
    return_if(segment >= offsets.segments().count);
    offsets.check_segment(segment);
    const Count begin = offsets.at(segment);
    const Count end = offsets.at(segment + 1);
    return_if((begin >= end) | (end > items));
    const Count item = exclusive ? end - 1 : begin;
    words.element(untyped(item / word_bits)).atomic(AtomicOp::bit_or, untyped(Count(1) << (item % word_bits)));
  }).launch(starts.grid(marking_threads, marking_threads), arguments);
  return bits;
}

}  // namespace

ScanTuning tune_scan_with_restarts(const Source& input, const AnySlice& output, const AnyOperator& /*op*/) {
  // Each item's restart takes a register too, which matters less beside a wide item.
  ScanTuning tuning = tune_scan(input, output, false);
  if (output.type().size() <= 8) tuning.tile.rows = std::max(tuning.tile.rows * 2 / 3, 1U);
  return tuning;
}

void scan_with_restarts(std::string_view name, const Source& input, const AnySlice* bits, const AnySlice& output,
                        const AnyScalar& initial, const AnyOperator& combine, const ScanTuning& tuning) {
  const bool exclusive = is_exclusive(initial);
  const Type type = output.type();
  const AnyOperator op = hiding_identity(combine, type);
  const Sink sink(name, input, output);
  std::vector<Argument> arguments;
  sink.append_to(arguments);
  op.append_to(arguments);
  if (exclusive) arguments.push_back(initial.argument());
  if (bits != nullptr) arguments.emplace_back(*bits);

  const auto declare = [&] {
    const Sink::Ends ends = sink.declare();
    const Monoid totals(op, type);
    const Value start = declare_initial(totals, initial);
    const Place restart_bits = bits != nullptr ? trace::parameter(ParameterKind::global, Type::u32) : Place();
    const auto read = [=](std::span<const Value> indices) {
      const std::size_t width = std::min<std::size_t>(tuning.tile.width, indices.size());
      std::vector<Value> items;
      for (std::size_t first = 0; first < indices.size(); first += width) {
        const std::span<const Value> row = indices.subspan(first, width);
        for (const Value pair :
             restart_bits.empty() ? read_by_key(ends, row, exclusive) : read_by_bits(ends, row, restart_bits)) {
          const Value counts = exclusive ? untyped(!Val<bool>(pair.part(0))) : Value();
          items.push_back(tuple({pair.part(0), totals.lift(pair.part(1), counts)}));
        }
      }
      return items;
    };
    const auto write = [=](const Count& index, Value prefix) {
      ends.output.element(untyped(index))
          .store(totals.lower(exclusive ? totals(start, prefix.part(1)) : prefix.part(1)));
    };
    return Fold{restarting(totals, Type::boolean), ends.length, read, {}, {}, write};
  };
  const Type pair = tuple_type({Type::boolean, Monoid::type_for(op, type)});
  const std::uint64_t key = key_of({sink.key(), op.key(), exclusive, tuning.tile.width});
  scan(exclusive ? Collective::exclusive_scan : Collective::inclusive_scan,
       {name, key, input, pair, arguments, declare}, tuning, sink.is_in_place());
}

}  // namespace algorithms

void detail::scan_by_key(const AnyView& keys, const AnyView& values, const AnySlice& output, const AnyScalar& initial,
                         const AnyOperator& op) {
  const std::string_view name = algorithms::is_exclusive(initial) ? "exclusive_scan_by_key" : "inclusive_scan_by_key";
  const Source input = algorithms::side_by_side(name, keys, "keys", values, "values");
  if (Source(keys).streams_from(output) != 0)
    throw InvalidArgument(fmt::format("{}: the output overlaps the keys", name));
  algorithms::scan_with_restarts(name, input, nullptr, output, initial, op,
                                 algorithms::tune_scan_with_restarts(input, output, op));
}

void detail::segmented_scan(const AnyView& values, const AnyView& offsets, const AnySlice& output,
                            const AnyScalar& initial, const AnyOperator& op) {
  const bool exclusive = algorithms::is_exclusive(initial);
  const std::string_view name = exclusive ? "segmented_exclusive_scan" : "segmented_inclusive_scan";
  Source(values).require_positions(name);
  Source(offsets).require_positions(name);
  const AnySlice bits = algorithms::restart_bits(name, values, offsets, exclusive);
  algorithms::scan_with_restarts(name, values, &bits, output, initial, op,
                                 algorithms::tune_scan_with_restarts(values, output, op));
}

}  // namespace weft
