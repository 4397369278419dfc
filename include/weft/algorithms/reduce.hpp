// From a sequence to one value, which stays on the device until `get()` reads it.
#pragma once

#include <optional>

#include "weft/views.hpp"

namespace weft {
namespace detail {

template <class T>
using SumType = std::conditional_t<Integer<T> || std::is_same_v<T, bool>,
                                   std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                                   std::conditional_t<std::is_same_v<T, double>, double, float>>;

AnySlice sum(const AnyView& input, Type accumulator);
AnySlice reduce(const AnyView& input, const AnyScalar& initial, const AnyOperator& op);

enum class Wanted : std::uint8_t { minimum, maximum, minmax, argmin, argmax };
constexpr std::uint32_t no_index = 0xffffffff;
/// The first value that is wanted, the last, and an index, which is `no_index` if there are no elements.
template <class T>
using ExtremesRecord = Zipped<T, T, std::uint32_t>;
AnySlice find_extremes(const AnyView& input, Wanted wanted);
AnySlice field_of(const AnySlice& record, std::uint32_t field);

template <class T>
Scalar<T> scalar_in(const AnySlice& slice) {
  return Scalar<T>(Slice<T>(slice));
}

}  // namespace detail

/// Integers accumulate in 64 bits, and 16-bit floats in `float`. The sum of nothing is 0.
template <detail::Readable X>
auto sum(const X& input) {
  using Sum = detail::SumType<detail::ElementOf<X>>;
  return detail::scalar_in<Sum>(detail::sum(input, type_of<Sum>()));
}

/// `initial`, a value or a Scalar, combined with every element in order, in the elements' type.
/// The operator must be associative. It is one of `weft::ops`, or a lambda.
template <detail::Readable X, class Initial, class F = Combine<Op::add>>
auto reduce(const X& input, const Initial& initial, const F& combine = {}) {
  using T = detail::ElementOf<X>;
  return detail::scalar_in<T>(detail::reduce(input, detail::scalar_of<T>(initial), detail::operator_over<T>(combine)));
}

/// The count can be the length of a slice: `x.first(count_if(...))`.
template <detail::Readable X, class F>
Scalar<std::uint32_t> count_if(const X& input, const F& predicate) {
  const AnyView flags = AnyView(input).transform(detail::predicate_over<X>(predicate));
  return detail::scalar_in<std::uint32_t>(detail::sum(flags, Type::u32));
}

/// False for no elements.
template <detail::Readable X, class F>
Scalar<bool> any_of(const X& input, const F& predicate) {
  return reduce(views::transform(input, predicate), false, ops::bit_or);
}

/// True for no elements.
template <detail::Readable X, class F>
Scalar<bool> all_of(const X& input, const F& predicate) {
  return reduce(views::transform(input, predicate), true, ops::bit_and);
}

template <class T>
struct Indexed {
  std::uint32_t index;
  T value;
};

template <class T>
struct Interval {
  T minimum;
  T maximum;
};

/// An extreme, which is a T, an Indexed<T> or an Interval<T>. Its Scalars are unspecified if there were no elements.
template <class T, class Result = T>
class Extreme {
 public:
  Extreme() = default;
  explicit Extreme(AnySlice record) : record_(std::move(record)) {}

  /// Waits for the work queued so far. Empty if there were no elements.
  std::optional<Result> get() const {
    const auto [first, last, index] = detail::scalar_in<detail::ExtremesRecord<T>>(record_).get();
    if (index == detail::no_index) return std::nullopt;
    if constexpr (is_interval) {
      return Result{first, last};
    } else if constexpr (is_indexed) {
      return Result{index, first};
    } else {
      return first;
    }
  }

  static constexpr bool is_interval = std::is_same_v<Result, Interval<T>>;
  static constexpr bool is_indexed = std::is_same_v<Result, Indexed<T>>;
  // clang-format off
  Scalar<T> value() const requires(!is_interval) { return field<T>(0); }
  Scalar<std::uint32_t> index() const requires is_indexed { return field<std::uint32_t>(2); }
  Scalar<T> minimum() const requires is_interval { return field<T>(0); }
  Scalar<T> maximum() const requires is_interval { return field<T>(1); }
  // clang-format on

 private:
  template <class U>
  Scalar<U> field(std::uint32_t number) const {
    return detail::scalar_in<U>(detail::field_of(record_, number));
  }

  AnySlice record_;
};

// Each of these finds the first NaN if there is one, and else the first of the extreme elements; -0 equals +0.
// Under a filter, an index is a position in the unfiltered sequence.

template <detail::Readable X, class T = detail::ElementOf<X>>
Extreme<T> minimum(const X& input) {
  return Extreme<T>(detail::find_extremes(input, detail::Wanted::minimum));
}
template <detail::Readable X, class T = detail::ElementOf<X>>
Extreme<T> maximum(const X& input) {
  return Extreme<T>(detail::find_extremes(input, detail::Wanted::maximum));
}
template <detail::Readable X, class T = detail::ElementOf<X>>
Extreme<T, Interval<T>> minmax(const X& input) {
  return Extreme<T, Interval<T>>(detail::find_extremes(input, detail::Wanted::minmax));
}
template <detail::Readable X, class T = detail::ElementOf<X>>
Extreme<T, Indexed<T>> argmin(const X& input) {
  return Extreme<T, Indexed<T>>(detail::find_extremes(input, detail::Wanted::argmin));
}
template <detail::Readable X, class T = detail::ElementOf<X>>
Extreme<T, Indexed<T>> argmax(const X& input) {
  return Extreme<T, Indexed<T>>(detail::find_extremes(input, detail::Wanted::argmax));
}

}  // namespace weft
