// The vocabulary that front ends share with the IR: operations on scalars, atomics, and the launch's own values.
#pragma once

#include <cstdint>

// X(name, operands, what the first operand may be, result).
//
// Operands share one type, except the condition of `select`. Every operation is defined for every input:
//   - Integers wrap. x / 0 is x, x % 0 is 0, and the lowest signed value over -1 is itself.
//   - Shift counts are taken modulo the width. `shift_right` of a signed value keeps the sign.
//   - `min` and `max` ignore a NaN when the other operand is a number. Comparisons with a NaN are false.
//   - `convert` truncates and saturates from float to integer, where NaN gives 0; it rounds to nearest into a float.
//   - `round` takes ties to even. Float `rem` has the sign of its first operand.
// clang-format off
#define WEFT_OPS(X)                                                                                              \
  X(add, 2, number, same)            X(sub, 2, number, same)            X(mul, 2, number, same)                  \
  X(div, 2, number, same)            X(rem, 2, number, same)            X(negate, 1, number, same)               \
  X(abs, 1, number, same)            X(min, 2, number, same)            X(max, 2, number, same)                  \
  X(bit_and, 2, bits, same)          X(bit_or, 2, bits, same)           X(bit_xor, 2, bits, same)                \
  X(bit_not, 1, bits, same)          X(shift_left, 2, integer, same)    X(shift_right, 2, integer, same)         \
  X(mul_high, 2, integer, same)      X(popcount, 1, integer, same)      X(reverse_bits, 1, integer, same)        \
  X(leading_zeros, 1, integer, same) X(trailing_zeros, 1, integer, same)                                         \
  X(equal, 2, any, truth)            X(less, 2, number, truth)          X(less_equal, 2, number, truth)          \
  X(is_nan, 1, real, truth)          X(select, 3, any, same)                                                     \
  X(convert, 1, any, given)          X(bitcast, 1, number, given)                                                \
  X(fma, 3, real, same)              X(floor, 1, real, same)            X(ceil, 1, real, same)                   \
  X(trunc, 1, real, same)            X(round, 1, real, same)            X(sqrt, 1, real, same)                   \
  X(rsqrt, 1, real, same)            X(exp2, 1, real, same)             X(log2, 1, real, same)                   \
  X(exp, 1, real, same)              X(log, 1, real, same)              X(pow, 2, real, same)                    \
  X(sin, 1, real, same)              X(cos, 1, real, same)              X(tan, 1, real, same)                    \
  X(asin, 1, real, same)             X(acos, 1, real, same)             X(atan, 1, real, same)                   \
  X(atan2, 2, real, same)            X(sinh, 1, real, same)             X(cosh, 1, real, same)                   \
  X(tanh, 1, real, same)             X(asinh, 1, real, same)            X(acosh, 1, real, same)                  \
  X(atanh, 1, real, same)            X(expm1, 1, real, same)            X(log1p, 1, real, same)                  \
  X(cbrt, 1, real, same)             X(hypot, 2, real, same)            X(erf, 1, real, same)                    \
  /* Between a float and the bits of an f16 in the low half of a u32. Only lowering makes these. */              \
  X(pack_f16, 1, real, given)        X(unpack_f16, 1, integer, given)
// clang-format on

namespace weft {

enum class Op : std::uint8_t {
#define WEFT_OP_NAME(name, operands, domain, result) name,
  WEFT_OPS(WEFT_OP_NAME)
#undef WEFT_OP_NAME
};

/// All but `store` give the value that was there before.
enum class AtomicOp : std::uint8_t { load, store, exchange, compare_exchange, add, min, max, bit_and, bit_or, bit_xor };

/// As in C++, across the whole device.
enum class MemoryOrder : std::uint8_t { relaxed, acquire, release, acquire_release };

/// The threads that a barrier joins.
enum class Scope : std::uint8_t { subgroup, group };

/// Whose operands a thread's result covers: those of all active threads, or of those up to or before its own.
enum class Collective : std::uint8_t { reduce, inclusive_scan, exclusive_scan };

/// What an index out of range does.
enum class Bounds : std::uint8_t {
  fault,     ///< Reads zero, writes nothing, and raises a KernelFault.
  ignore,    ///< Reads zero and writes nothing.
  unchecked  ///< Is promised not to happen.
};

/// Where a thread is in its launch. All are u32. The first four take an axis.
enum class Builtin : std::uint8_t {
  group_id,
  groups,
  thread_id,
  threads,
  thread_index,  ///< The thread's place in its group, over all axes, x first.
  subgroup_id,
  subgroup_thread_id,
  subgroup_threads,
  item_id,
  items
};

/// One of the things that a launch passes to a kernel.
enum class ParameterKind : std::uint8_t { value, spec, item, global };

}  // namespace weft
