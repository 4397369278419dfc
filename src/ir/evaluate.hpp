// Operations on constants. A constant is its bits, zero-extended to 64.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "weft/op.hpp"
#include "weft/type.hpp"

namespace weft::ir {

/// Drops the bits that the type does not have.
std::uint64_t wrap(Type type, std::uint64_t bits);
std::int64_t sign_extend(Type type, std::uint64_t bits);
std::uint64_t lowest_integer(Type type);
std::uint64_t highest_integer(Type type);

double to_double(Type type, std::uint64_t bits);
/// Converts as Op::convert does.
std::uint64_t from_double(Type type, double value);

/// `type` is that of the last operand. Gives nothing for the functions whose last bits are the device's to choose.
std::optional<std::uint64_t> evaluate(Op op, Type type, Type result, std::span<const std::uint64_t> operands);

/// The operand that leaves the other unchanged, for add, mul, min, max and the bitwise operations.
std::uint64_t identity(Op op, Type type);

}  // namespace weft::ir
