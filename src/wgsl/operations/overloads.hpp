// Picks the signature of an operation that fits its arguments.
#pragma once

#include "wgsl/operations/operation.hpp"

namespace weft::wgsl {

struct Overload {
  std::array<const Type*, 4> parameters = {};
  const Type* result = nullptr;
};

/// The operands have been checked. Gives nothing if no signature fits.
std::optional<Overload> resolve_overload(Types& types, const Operation& operation,
                                         std::span<Expression* const> operands);

/// Its signatures, for a message: "(T, T), where S is f32 or f16 and T is S or vecN<S>".
std::string describe_signatures(const Operation& operation);

}  // namespace weft::wgsl
