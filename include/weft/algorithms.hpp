// Algorithms over whole slices. One device and input give the same bits from run to run, floats included.
#pragma once

#include "weft/buffer.hpp"

namespace weft {
namespace detail {

template <class T>
using SumType = std::conditional_t<Integer<T> || std::is_same_v<T, bool>,
                                   std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                                   std::conditional_t<std::is_same_v<T, double>, double, float>>;

AnySlice sum(const AnySlice& input, Type accumulator);

}  // namespace detail

/// Integers accumulate in 64 bits, and 16-bit floats in `float`. The sum of nothing is 0.
template <class T>
auto sum(const Slice<T>& input) {
  using Sum = detail::SumType<std::remove_const_t<T>>;
  return Scalar<Sum>(Slice<Sum>(detail::sum(input, type_of<Sum>())));
}

/// output[i] is the sum of input[0] to input[i], accumulated in the output's type. The two may be the same slice.
void inclusive_scan(const AnySlice& input, const AnySlice& output);
/// output[i] is the sum of the elements before input[i].
void exclusive_scan(const AnySlice& input, const AnySlice& output);

}  // namespace weft
