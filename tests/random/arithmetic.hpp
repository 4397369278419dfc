// The language's operations on scalars, written in host arithmetic from their definitions in weft/op.hpp.
#pragma once

#include <span>

#include "random/program.hpp"

namespace weft::test::random {

/// Holds every value of every scalar type exactly, on the machines that we test on.
using Exact = long double;

Bits all_ones(Type type);
Exact decode(Type type, Bits bits);
/// Rounds to nearest into a float. Truncates and saturates into an integer.
Bits encode(Type type, Exact number);

/// `type` is that of the last operand.
Bits compute(Op op, Type type, Type result, std::span<const Bits> operands);
Bits combine(Op op, Type type, Bits a, Bits b);
Bits identity_of(Op op, Type type);

/// All NaNs count as one, and so do the two zeros.
bool same_scalar(Type type, Bits a, Bits b);
std::string scalar_text(Type type, Bits bits);

}  // namespace weft::test::random
