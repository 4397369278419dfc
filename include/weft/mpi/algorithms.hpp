// Reductions, scans, histograms and selection across ranks. Each gives what its namesake would on one device that held
// the whole sequence. A small result is a host value, with the same bits on every rank.
//
// All arguments but the slices and views must be the same on every rank. That includes what a lambda captures.
#pragma once

#include "weft/algorithms/histogram.hpp"
#include "weft/algorithms/runs.hpp"
#include "weft/mpi/communicator.hpp"

namespace weft::mpi {

template <class T>
struct Indexed {
  std::uint64_t index;
  T value;
};

/// This rank's part of a result, and where that lies in the whole.
template <class Elements>
struct Part : Stretch {
  Elements elements;
};

template <class Key, class T>
struct KeyedPart : Stretch {
  Slice<Key> keys;
  Slice<T> values;
};

namespace detail {

using namespace weft::detail;

// These run inside `together`, and write one object of the right type at `result`.
void sum(const Ranks& ranks, const AnyView& input, Type accumulator, void* result);
void reduce(const Ranks& ranks, const AnyView& input, const AnyScalar& initial, const AnyOperator& op, void* result);
void scan(const Ranks& ranks, Collective kind, const AnyView& input, const AnySlice& output, const AnyScalar& initial,
          const AnyOperator& op, void* result);
/// Gives nothing if there are no elements, and else an index, which is right if it is wanted.
std::optional<std::uint64_t> find_extreme(const Ranks& ranks, const AnyView& input, Wanted wanted, void* result);

std::vector<std::uint64_t> histogram(const Ranks& ranks, const AnyView& samples, std::size_t bins,
                                     const AnyScalar& lower, const AnyScalar& upper);
/// Gives the count of what it wrote.
Part<AnySlice> compact(const Ranks& ranks, const AnyView& input, std::vector<AnySlice> outputs, const Choice& choice);
Part<std::array<AnySlice, 2>> reduce_by_key(const Ranks& ranks, const AnyView& keys, const AnyView& values,
                                            const AnySlice& run_keys, const AnySlice& totals, const AnyOperator& op);

template <class T, class Write>
T written_together(const Communicator& world, const Write& write) {
  T result{};
  world.together([&] { write(&result); });
  return result;
}

template <class T>
std::optional<Indexed<T>> extreme(const Communicator& world, const Readable auto& input, Wanted wanted) {
  T value{};
  const auto index = world.together([&] { return find_extreme(world.ranks(), input, wanted, &value); });
  return index ? std::optional(Indexed<T>{*index, value}) : std::nullopt;
}

template <class T>
std::optional<T> value_in(const std::optional<Indexed<T>>& found) {
  return found ? std::optional(found->value) : std::nullopt;
}

/// `initial` is one value, or none.
template <class T, class F, class... Initial>
T scan_together(const Communicator& world, Collective kind, const Readable auto& input, const Slice<T>& output,
                const F& combine, const Initial&... initial) {
  return written_together<T>(world, [&](T* total) {
    scan(world.ranks(), kind, input, output, AnyScalar(scalar_of<T>(initial)...), operator_over<T>(combine), total);
  });
}

template <class T, class Output>
auto compact_into(const Ranks& ranks, const AnyView& input, const Output& output, const Choice& choice) {
  const Part<AnySlice> kept = compact(ranks, input, Outputs<T>::untyped(output), choice);
  return Part<decltype(Outputs<T>::first(output, kept.elements))>{kept, Outputs<T>::first(output, kept.elements)};
}

}  // namespace detail

template <detail::Readable X>
auto sum(const Communicator& world, const X& input) {
  using Sum = detail::SumType<detail::ElementOf<X>>;
  return detail::written_together<Sum>(world,
                                       [&](Sum* total) { detail::sum(world.ranks(), input, type_of<Sum>(), total); });
}

/// `initial` comes once, before the first element of all.
template <detail::Readable X, class Initial, class F = Combine<Op::add>>
auto reduce(const Communicator& world, const X& input, const Initial& initial, const F& combine = {}) {
  using T = detail::ElementOf<X>;
  return detail::written_together<T>(world, [&](T* total) {
    detail::reduce(world.ranks(), input, detail::scalar_of<T>(initial), detail::operator_over<T>(combine), total);
  });
}

// These are empty if no rank has an element. An index counts through all ranks.

template <detail::Readable X, class T = detail::ElementOf<X>>
std::optional<T> minimum(const Communicator& world, const X& input) {
  return detail::value_in(detail::extreme<T>(world, input, detail::Wanted::minimum));
}
template <detail::Readable X, class T = detail::ElementOf<X>>
std::optional<T> maximum(const Communicator& world, const X& input) {
  return detail::value_in(detail::extreme<T>(world, input, detail::Wanted::maximum));
}
template <detail::Readable X, class T = detail::ElementOf<X>>
std::optional<Indexed<T>> argmin(const Communicator& world, const X& input) {
  return detail::extreme<T>(world, input, detail::Wanted::argmin);
}
template <detail::Readable X, class T = detail::ElementOf<X>>
std::optional<Indexed<T>> argmax(const Communicator& world, const X& input) {
  return detail::extreme<T>(world, input, detail::Wanted::argmax);
}

// Each scan gives the total of the whole sequence.

template <detail::Readable X, class T, detail::ScalarFor<T> Initial, class F = Combine<Op::add>>
T inclusive_scan(const Communicator& world, const X& input, const Slice<T>& output, const Initial& initial,
                 const F& combine = {}) {
  return detail::scan_together(world, Collective::inclusive_scan, input, output, combine, initial);
}
template <detail::Readable X, class T, class F = Combine<Op::add>>
  requires(!detail::ScalarFor<F, T> && !detail::Number<F>)
T inclusive_scan(const Communicator& world, const X& input, const Slice<T>& output, const F& combine = {}) {
  return detail::scan_together(world, Collective::inclusive_scan, input, output, combine);
}
template <detail::Readable X, class T, class Initial, class F = Combine<Op::add>>
T exclusive_scan(const Communicator& world, const X& input, const Slice<T>& output, const Initial& initial,
                 const F& combine = {}) {
  return detail::scan_together(world, Collective::exclusive_scan, input, output, combine, initial);
}
template <detail::Readable X, class T>
T exclusive_scan(const Communicator& world, const X& input, const Slice<T>& output) {
  return detail::scan_together(world, Collective::exclusive_scan, input, output, ops::add);
}

/// The counts of all ranks' samples in so many even bins on [lower, upper).
template <detail::Readable X, class Lower, class Upper>
std::vector<std::uint64_t> histogram(const Communicator& world, const X& samples, std::size_t bins, const Lower& lower,
                                     const Upper& upper) {
  using T = detail::ElementOf<X>;
  return world.together([&] {
    return detail::histogram(world.ranks(), samples, bins, detail::bound_for<T>(lower), detail::bound_for<T>(upper));
  });
}

/// Each rank keeps those of its own elements that pass `test`, which is a predicate or a mask.
template <detail::Readable X, class Output, class Test>
auto compact(const Communicator& world, const X& input, const Output& output, const Test& test) {
  return world.together([&] {
    return detail::compact_into<detail::ElementOf<X>>(world.ranks(), input, output, detail::choice_over<X>(test));
  });
}
/// The elements of a filtered view.
template <detail::Readable X, class Output>
auto compact(const Communicator& world, const X& input, const Output& output) {
  return world.together([&] { return detail::compact_into<detail::ElementOf<X>>(world.ranks(), input, output, {}); });
}

/// A run may cross any number of ranks, and belongs to the one where it starts. The outputs need room for each run that
/// this rank has a part of. The results lie in them, from the first element or the second.
template <detail::Readable Keys, detail::Readable Values, class F = Combine<Op::add>>
auto reduce_by_key(const Communicator& world, const Keys& keys, const Values& values,
                   const Slice<detail::ElementOf<Keys>>& run_keys, const Slice<detail::ElementOf<Values>>& totals,
                   const F& combine = {}) {
  using Key = detail::ElementOf<Keys>;
  using T = detail::ElementOf<Values>;
  const auto runs = world.together([&] {
    return detail::reduce_by_key(world.ranks(), keys, values, run_keys, totals, detail::operator_over<T>(combine));
  });
  return KeyedPart<Key, T>{runs, Slice<Key>(runs.elements[0]), Slice<T>(runs.elements[1])};
}

}  // namespace weft::mpi
