// Results that stay on the rank that made them.
#include "algorithms/marks.hpp"
#include "algorithms/restarting.hpp"
#include "mpi/layout.hpp"
#include "mpi/summaries.hpp"
#include "weft/mpi/algorithms.hpp"

namespace weft::mpi {
namespace {

std::uint32_t read_count(const AnySlice& count) { return weft::detail::scalar_in<std::uint32_t>(count).get(); }

/// For slices of one element. The device compares them, as it did all other keys.
bool are_equal(const AnySlice& a, const AnySlice& b) {
  const AnyView pair = AnyView::zip(std::array{AnyView(a), AnyView(b)});
  const auto compare = [](std::span<const Value> x) {
    return untyped(algorithms::all_equal(x[0].part(0), x[0].part(1)));
  };
  const Scalar<bool> equal(a.device());
  store(pair.transform(AnyFunction({pair.type()}, compare, false)), equal.slice());
  return equal.get();
}

/// Whether this rank's first run goes on from an earlier rank.
bool continues_a_run(const Ranks& ranks, const AnySlice& keys) {
  const std::size_t runs = keys.size();
  const Summaries last_keys(ranks, runs, keys.type(), runs == 0 ? keys : keys.slice(runs - 1, 1));
  const std::vector<std::size_t> earlier = last_keys.present_before(ranks.rank());
  if (runs == 0 || earlier.empty()) return false;
  return are_equal(last_keys.upload(keys.device(), std::span(earlier).last(1)), keys.first(1));
}

/// How a rank's elements start, if it has any.
enum Opening : std::uint8_t { no_elements, new_run, rest_of_run, middle_of_run };

/// Adds to this rank's last total what later ranks have of that run.
void finish_last_run(const Ranks& ranks, const AnySlice& totals, bool continues, const AnyOperator& op) {
  const std::size_t runs = totals.size();
  Opening opening = runs == 0 ? no_elements : new_run;
  if (continues) opening = runs == 1 ? middle_of_run : rest_of_run;
  const Summaries first_totals(ranks, opening, totals.type(), totals.first(std::min<std::size_t>(runs, 1)));
  if (opening == no_elements || opening == middle_of_run) return;

  // This rank's own place among them is filled below.
  std::vector<std::size_t> parts{ranks.rank()};
  for (std::size_t rank = ranks.rank() + 1; rank < ranks.size() && first_totals.number(rank) != new_run; ++rank) {
    if (first_totals.number(rank) != no_elements) parts.push_back(rank);
    if (first_totals.number(rank) == rest_of_run) break;
  }
  if (parts.size() == 1) return;
  const AnySlice last = totals.slice(runs - 1, 1);
  const AnySlice all = first_totals.upload(totals.device(), parts);
  copy(last, all.first(1));
  copy(weft::detail::reduce(all, {}, algorithms::hiding_identity(op, totals.type())), last);
  totals.device().wait();
}

}  // namespace

Part<AnySlice> detail::compact(const Ranks& ranks, const AnyView& input, std::vector<AnySlice> outputs,
                               const Choice& choice) {
  ranks.agree(
      Terms("compact").add_type("the element type", input.type()).add_function("the predicate", choice.predicate));
  const AnySlice count = weft::detail::compact(input, std::move(outputs), choice);
  return {Layout(ranks, read_count(count)).stretch(), count};
}

Part<std::array<AnySlice, 2>> detail::reduce_by_key(const Ranks& ranks, const AnyView& keys, const AnyView& values,
                                                    const AnySlice& run_keys, const AnySlice& totals,
                                                    const AnyOperator& op) {
  ranks.agree(Terms("reduce_by_key")
                  .add_type("the key type", keys.type())
                  .add_type("the value type", values.type())
                  .add_operator(op));
  const std::uint32_t runs = read_count(weft::detail::reduce_by_key(keys, values, run_keys, totals, op));
  const auto part = [&](const AnySlice& output, std::size_t first) {
    return output.uncounted().slice(first, runs - first);
  };
  const bool continues = continues_a_run(ranks, part(run_keys, 0));
  finish_last_run(ranks, part(totals, 0), continues, op);
  const std::size_t first = continues ? 1 : 0;
  return {Layout(ranks, runs - first).stretch(), {part(run_keys, first), part(totals, first)}};
}

}  // namespace weft::mpi
