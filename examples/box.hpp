// Axis-aligned boxes, which reduce to the bounds of many.
#pragma once

#include <limits>
#include <weft/weft.hpp>

namespace examples {

struct Box {
  weft::Vec<float, 3> low, high;

  static constexpr Box empty() {
    constexpr float far = std::numeric_limits<float>::infinity();
    return {{far, far, far}, {-far, -far, -far}};
  }
};
WEFT_STRUCT(Box, low, high);

constexpr auto merge = [](const weft::Val<Box>& a, const weft::Val<Box>& b) {
  return weft::make<Box>({.low = weft::min(a.low, b.low), .high = weft::max(a.high, b.high)});
};

}  // namespace examples
