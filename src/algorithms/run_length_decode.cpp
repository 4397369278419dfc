// A scan finds where each run ends, and then each subgroup fills its share of the output.
#include "algorithms/marks.hpp"
#include "algorithms/shares.hpp"
#include "api/kernel_cache.hpp"
#include "weft/algorithms/runs.hpp"
#include "weft/algorithms/scan.hpp"

namespace weft {
namespace algorithms {
namespace {

/// `runs` pairs values with lengths.
void trace_fill(const Source& runs, Type type) {
  const Place output = trace::parameter(ParameterKind::global, type, true);
  const Place ends = trace::parameter(ParameterKind::global, Type::u64);
  const Val<std::uint64_t> needed(trace::parameter(ParameterKind::value, Type::u64).load());
  const Reader reader(runs);
  const Thread t;
  const auto room = cast<std::uint64_t>(Count(output.length()));
  check((needed <= room) | (t.global_id() != 0), "the result has {} elements, but its output has room for {}", needed,
        room);

  const auto within_room = [&](const Val<std::uint64_t>& index) { return cast<std::uint32_t>(min(index, room)); };
  const Segments segments{reader.length(), within_room(needed), [&](const Count& run) {
                            return within_room(Val<std::uint64_t>(ends.element(untyped(run)).load()));
                          }};
  Share(segments).for_each_item([&](const Count& run, const Count& index) {
    output.element(untyped(index)).store(reader.read(run).value.part(0));
  });
}

}  // namespace
}  // namespace algorithms

AnySlice detail::run_length_decode(const AnyView& values, const AnyView& lengths, const AnySlice& output) {
  constexpr std::string_view name = "run_length_decode";
  const Source runs = algorithms::side_by_side(name, values, "values", lengths, "lengths");
  const auto length_of = [](std::span<const Value> run) { return run[0].part(1); };
  // In 64 bits, so that lengths which add up to too many cannot wrap round to few enough.
  const AnySlice ends = AnyBuffer::uninitialized(runs.device(), Type::u64, runs.capacity());
  const AnySlice needed = inclusive_scan(runs.view().transform({{runs.type()}, length_of, false}), ends);
  AnySlice count = needed.bitcast(Type::u32).slice(0, 1);

  const AnySlice whole = output.uncounted();
  std::vector<Argument> arguments{whole, ends, needed};
  runs.append_to(arguments);
  const Source result = whole.first(count);
  cached_kernel(KernelKind::group, name, {runs.key()}, [&] {
    algorithms::trace_fill(runs, output.type());
  }).launch(algorithms::tune_shares(result).grid(result, runs), arguments);
  return count;
}

}  // namespace weft
