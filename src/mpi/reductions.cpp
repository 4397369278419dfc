// Each rank reduces its own elements, and the same algorithm then runs over the ranks' results.
#include <fmt/format.h>

#include <cstring>

#include "algorithms/reduce.hpp"
#include "algorithms/scan.hpp"
#include "mpi/layout.hpp"
#include "mpi/summaries.hpp"
#include "weft/algorithms/scan.hpp"
#include "weft/error.hpp"
#include "weft/mpi/algorithms.hpp"

namespace weft::mpi {
namespace {

/// Before any filter. It waits if a count is on the device.
std::size_t length_of(const AnyView& view) {
  const ViewNode& node = view.node();
  if (node.kind == ViewNode::slice) return node.elements.size();
  if (node.kind == ViewNode::gather) return length_of(node.inputs[0]);
  std::size_t length = node.capacity;
  for (const AnyView& input : node.inputs) length = std::min(length, length_of(input));
  return length;
}

/// A reduction in one type, on one device.
struct Reduction {
  std::string_view name;
  Type type;
  AnyOperator op;

  AnySlice operator()(const AnyView& input, const AnyScalar& initial = {}) const {
    return algorithms::reduce(name, input, type, initial, op, algorithms::tune_reduce(input, op.is_built_in()));
  }

  /// A user's operator has no identity to stand for no elements.
  bool has_total(const AnyView& input) const {
    if (op.is_built_in() || !input.node().filtered) return length_of(input) != 0;
    const AnyFunction one({input.type()}, [](std::span<const Value> /*element*/) { return untyped(1U); }, false);
    return detail::scalar_in<std::uint32_t>(weft::detail::sum(input.transform(one), Type::u32)).get() != 0;
  }

  /// Each rank's total, if it has one and that is wanted. The first rank's starts from `initial`.
  Summaries totals(const Ranks& ranks, const AnyView& input, const AnyScalar& initial, bool is_wanted = true) const {
    const bool is_first = ranks.rank() == 0 && initial.type() != Type::none;
    if (!is_wanted || !(is_first || has_total(input))) return {ranks, 0, type, {}};
    return {ranks, 1, type, (*this)(input, is_first ? initial : AnyScalar())};
  }

  Terms terms(const AnyView& input, const AnyScalar& initial) const {
    return Terms(name)
        .add_type("the element type", input.type())
        .add_type("the type of the total", type)
        .add_value("the initial value", initial)
        .add_operator(op);
  }
};

std::span<std::byte> bytes_at(void* object, Type type) { return {static_cast<std::byte*>(object), type.size()}; }

void reduce_all(const Ranks& ranks, const Reduction& reduction, const AnyView& input, const AnyScalar& initial,
                void* result) {
  ranks.agree(reduction.terms(input, initial));
  const Summaries totals = reduction.totals(ranks, input, initial);
  const std::vector<std::size_t> present = totals.present_before(ranks.size());
  const std::span<std::byte> total = bytes_at(result, reduction.type);
  if (present.size() <= 1) {
    // With none it is a sum, and the elements are zeros.
    std::ranges::copy(totals.element(present.empty() ? 0 : present[0]), total.begin());
    return;
  }
  // Devices of different kinds might round differently, so only one works it out.
  if (ranks.rank() == 0) reduction(totals.upload(input.device(), present)).read_bytes(total);
  ranks.broadcast(total, 0);
}

}  // namespace

void detail::sum(const Ranks& ranks, const AnyView& input, Type accumulator, void* result) {
  if (!input.type().is_scalar()) throw InvalidArgument(fmt::format("sum: {} is not a number", input.type().name()));
  reduce_all(ranks, {"sum", accumulator, Op::add}, input, {}, result);
}

void detail::reduce(const Ranks& ranks, const AnyView& input, const AnyScalar& initial, const AnyOperator& op,
                    void* result) {
  reduce_all(ranks, {"reduce", input.type(), op}, input, initial, result);
}

void detail::scan(const Ranks& ranks, Collective kind, const AnyView& input, const AnySlice& output,
                  const AnyScalar& initial, const AnyOperator& op, void* result) {
  const Reduction reduction{algorithms::scan_name(kind),
                            algorithms::scan_accumulator(kind, input.type(), output.type(), op), op};
  ranks.agree(reduction.terms(input, initial).add_type("the output's type", output.type()));
  // No rank waits for the last one's total, and its scan gives that of all.
  const std::size_t last = ranks.size() - 1;
  const Summaries totals = reduction.totals(ranks, input, initial, ranks.rank() != last);
  const std::vector<std::size_t> earlier = totals.present_before(ranks.rank());
  const AnyScalar carry = earlier.empty() ? initial : AnyScalar(reduction(totals.upload(input.device(), earlier)));
  const std::span<std::byte> total = bytes_at(result, output.type());
  weft::detail::scan(kind, input, output, carry, op).read_bytes(total);
  ranks.broadcast(total, last);
}

std::optional<std::uint64_t> detail::find_extreme(const Ranks& ranks, const AnyView& input, Wanted wanted,
                                                  void* result) {
  const bool is_least = wanted == Wanted::minimum || wanted == Wanted::argmin;
  const bool wants_index = wanted == Wanted::argmin || wanted == Wanted::argmax;
  const std::string_view name = wants_index ? (is_least ? "argmin" : "argmax") : (is_least ? "minimum" : "maximum");
  const auto index_in = [](const AnySlice& record) { return scalar_in<std::uint32_t>(field_of(record, 2)).get(); };
  ranks.agree(Terms(name).add_type("the element type", input.type()));

  const AnySlice own = find_extremes(input, wanted);
  const std::uint64_t offset = wants_index ? Layout(ranks, length_of(input)).own().begin : 0;
  const std::uint32_t index = index_in(own);
  const Summaries found(ranks, index == no_index ? 0 : offset + index + 1, input.type(), field_of(own, 0));
  const std::vector<std::size_t> present = found.present_before(ranks.size());
  if (present.empty()) return std::nullopt;

  std::size_t winner = present[0];
  if (present.size() > 1) {
    winner = present[index_in(
        find_extremes(found.upload(input.device(), present), is_least ? Wanted::argmin : Wanted::argmax))];
  }
  std::memcpy(result, found.element(winner).data(), input.type().size());
  return found.number(winner) - 1;
}

std::vector<std::uint64_t> detail::histogram(const Ranks& ranks, const AnyView& samples, std::size_t bins,
                                             const AnyScalar& lower, const AnyScalar& upper) {
  ranks.agree(Terms("histogram")
                  .add_type("the element type", samples.type())
                  .add("the number of bins", bins)
                  .add_value("the lower bound", lower)
                  .add_value("the upper bound", upper));
  const auto own = Buffer<std::uint32_t>::uninitialized(samples.device(), bins);
  weft::detail::histogram(samples, own, lower, upper, false);
  const std::vector<std::uint32_t> counted = own.to_vector();
  Numbers counts(counted.begin(), counted.end());
  ranks.add_up(counts);
  return counts;
}

}  // namespace weft::mpi
