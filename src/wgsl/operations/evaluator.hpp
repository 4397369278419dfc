// Runs an operation's formula on constants.
#pragma once

#include <memory>

#include "wgsl/operations/operation.hpp"

namespace weft::wgsl {

class Evaluator {
 public:
  /// Every operand of the expression has a value. Fills in the bits of each scalar of the result.
  void evaluate(const Expression& expression, std::span<std::uint64_t> result);

 private:
  std::uint64_t bits_of(ir::Id id) const;

  std::unique_ptr<ir::Builder> builder_;
};

}  // namespace weft::wgsl
