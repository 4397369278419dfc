// Runs of equal keys. They are formed by `==`, field by field in a struct, and report their first key.
//
// Operators must be associative, and keep their operands' order. Results whose length is on the device are as in
// select.hpp.
#pragma once

#include "weft/algorithms/select.hpp"

namespace weft {

template <class T>
struct Runs {
  Slice<T> values;
  Slice<std::uint32_t> lengths;
};

template <class Key, class T>
struct KeyedTotals {
  Slice<Key> keys;
  Slice<T> values;
};

namespace detail {

// These give the counts of what they wrote.
AnySlice run_length_encode(const AnyView& input, const AnySlice& values, const AnySlice& lengths);
AnySlice run_length_decode(const AnyView& values, const AnyView& lengths, const AnySlice& output);
AnySlice reduce_by_key(const AnyView& keys, const AnyView& values, const AnySlice& run_keys, const AnySlice& totals,
                       const AnyOperator& op);

/// It is exclusive if there is an initial value.
void scan_by_key(const AnyView& keys, const AnyView& values, const AnySlice& output, const AnyScalar& initial,
                 const AnyOperator& op);

}  // namespace detail

template <detail::Readable X, class T = detail::ElementOf<X>>
Runs<T> run_length_encode(const X& input, const Slice<detail::ElementOf<X>>& values,
                          const Slice<std::uint32_t>& lengths) {
  const AnySlice count = detail::run_length_encode(input, values, lengths);
  return {detail::Outputs<T>::first(values, count), detail::Outputs<std::uint32_t>::first(lengths, count)};
}

/// Each value, as many times as its length says, which may be 0.
template <detail::Readable X, detail::Readable Lengths, class T = detail::ElementOf<X>>
Slice<T> run_length_decode(const X& values, const Lengths& lengths, const Slice<detail::ElementOf<X>>& output) {
  static_assert(std::is_same_v<detail::ElementOf<Lengths>, std::uint32_t>, "weft: lengths are std::uint32_t");
  return detail::Outputs<T>::first(output, detail::run_length_decode(values, lengths, output));
}

/// The key of each run, and what its values combine to.
template <detail::Readable Keys, detail::Readable Values, class F = Combine<Op::add>>
auto reduce_by_key(const Keys& keys, const Values& values, const Slice<detail::ElementOf<Keys>>& run_keys,
                   const Slice<detail::ElementOf<Values>>& totals, const F& combine = {}) {
  using Key = detail::ElementOf<Keys>;
  using T = detail::ElementOf<Values>;
  const AnySlice count = detail::reduce_by_key(keys, values, run_keys, totals, detail::operator_over<T>(combine));
  return KeyedTotals<Key, T>{detail::Outputs<Key>::first(run_keys, count), detail::Outputs<T>::first(totals, count)};
}

/// A scan that starts again with each run. The output may be the values.
template <detail::Readable Keys, detail::Readable Values, class F = Combine<Op::add>>
void inclusive_scan_by_key(const Keys& keys, const Values& values, const Slice<detail::ElementOf<Values>>& output,
                           const F& combine = {}) {
  detail::scan_by_key(keys, values, output, {}, detail::operator_over<detail::ElementOf<Values>>(combine));
}

/// Each run starts from `initial`, which may be a Scalar.
template <detail::Readable Keys, detail::Readable Values, class Initial = detail::ElementOf<Values>,
          class F = Combine<Op::add>>
void exclusive_scan_by_key(const Keys& keys, const Values& values, const Slice<detail::ElementOf<Values>>& output,
                           const Initial& initial = {}, const F& combine = {}) {
  using T = detail::ElementOf<Values>;
  detail::scan_by_key(keys, values, output, detail::scalar_of<T>(initial), detail::operator_over<T>(combine));
}

}  // namespace weft
