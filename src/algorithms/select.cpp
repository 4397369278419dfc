// The algorithms that are a packing and no more.
#include "weft/algorithms/select.hpp"

#include "algorithms/marks.hpp"
#include "algorithms/restarting.hpp"
#include "weft/algorithms/runs.hpp"

namespace weft::detail {
namespace {

using algorithms::Packing;

Packing selection(std::string_view name, const AnyView& input, std::vector<AnySlice> outputs, const Choice& choice) {
  if (!choice.mask) return {name, Packing::by_predicate, input, std::move(outputs), choice.predicate};
  return {name, Packing::by_mask, algorithms::side_by_side(name, input, "elements", *choice.mask, "flags"),
          std::move(outputs)};
}

AnySlice counts_of(const Packing& packing) { return algorithms::pack(packing, algorithms::tune_pack(packing)); }

AnySlice reduce_runs(std::string_view name, const AnyView& keys, const AnyView& values, const AnySlice& run_keys,
                     const AnySlice& totals, const AnyOperator& op) {
  return counts_of({.name = name,
                    .rule = Packing::by_runs,
                    .input = algorithms::side_by_side(name, keys, "keys", values, "values"),
                    .outputs = {run_keys},
                    .op = algorithms::hiding_identity(op, totals.type()),
                    .totals = totals})
      .slice(0, 1);
}

}  // namespace

AnySlice compact(const AnyView& input, std::vector<AnySlice> outputs, const Choice& choice) {
  return counts_of(selection("compact", input, std::move(outputs), choice)).slice(0, 1);
}

Partition<AnySlice> partition(const AnyView& input, std::vector<AnySlice> selected, std::vector<AnySlice> rejected,
                              const Choice& choice) {
  Packing packing = selection("partition", input, std::move(selected), choice);
  packing.input.require_positions(packing.name);
  packing.rejected = std::move(rejected);
  const AnySlice counts = counts_of(packing);
  return {counts.slice(0, 1), counts.slice(1, 1)};
}

AnySlice unique(const AnyView& input, std::vector<AnySlice> outputs, const AnyFunction& equal) {
  const Packing packing{"unique", Packing::by_runs, input, std::move(outputs), equal};
  packing.input.require_positions(packing.name);
  return counts_of(packing).slice(0, 1);
}

AnySlice run_length_encode(const AnyView& input, const AnySlice& values, const AnySlice& lengths) {
  const AnyView ones = views::repeat(input.device(), input.capacity(), std::uint32_t{1});
  return reduce_runs("run_length_encode", input, ones, values, lengths, Op::add);
}

AnySlice reduce_by_key(const AnyView& keys, const AnyView& values, const AnySlice& run_keys, const AnySlice& totals,
                       const AnyOperator& op) {
  return reduce_runs("reduce_by_key", keys, values, run_keys, totals, op);
}

}  // namespace weft::detail
