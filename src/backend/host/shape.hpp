// How a value runs across the lanes of a vector, and how each operation changes that.
#pragma once

#include <span>

#include "ir/ir.hpp"

namespace weft::host {

struct Shape {
  enum Kind : std::uint8_t {
    linear,  ///< Each active lane holds `first + lane * stride`, wrapping. Generated code keeps only `first`.
    likely,  ///< It mostly has the stride, as a clamped index does, so a test at run time pays.
    varying
  };

  Kind kind = varying;
  std::int64_t stride = 0;
  int zeros = 0;  ///< Of a linear integer: how many low bits of `first` are known to be zero.

  static Shape uniform(int zeros = 0) { return {linear, 0, zeros}; }
  bool is_uniform() const { return kind == linear && stride == 0; }
  friend bool operator==(const Shape&, const Shape&) = default;
};

/// Covers a value that may have either shape.
Shape join(Shape a, Shape b);

/// Whether the lanes are sure to count up with no wrap between the first and the last.
bool cannot_wrap(Shape shape, std::uint32_t lanes);

/// Of a compute node, given the shapes of all nodes. It is linear only if all the operands are.
Shape computed_shape(const ir::Module& module, const ir::Node& node, std::span<const Shape> shapes,
                     std::uint32_t lanes);

}  // namespace weft::host
