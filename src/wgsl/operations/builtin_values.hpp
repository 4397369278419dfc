// The values that @builtin gives a compute shader.
#pragma once

#include "ir/builder.hpp"
#include "ir/uniformity.hpp"
#include "wgsl/tree.hpp"

namespace weft::wgsl {

struct BuiltinValue {
  std::string_view name;
  std::uint32_t components;  ///< Each is a u32.
  ir::Spread spread;
  ir::Expr (*formula)(ir::Builder& b, std::uint32_t axis);
};

/// Null if there is none of this name.
const BuiltinValue* find_builtin_value(std::string_view name);
/// Of a checked input of an entry point.
inline const BuiltinValue& builtin_value_of(const Symbol& input) {
  return *find_builtin_value(find(input.attributes, "builtin")->arguments[0]->word);
}

}  // namespace weft::wgsl
