// A view is a tree of these.
#pragma once

#include "weft/views.hpp"

namespace weft {

struct ViewNode {
  enum Kind : std::uint8_t { slice, iota, repeat, transform, filter, zip, gather };

  Kind kind;
  Device device;
  Type type;
  std::uint32_t capacity = 0;
  std::vector<AnyView> inputs = {};  ///< Of a gather: the indices, then the values.
  AnySlice elements = {};
  AnyScalar value = {};
  AnyFunction function = {};
  // These follow from the rest.
  bool filtered = false;
  std::uint64_t key = 0;
};

}  // namespace weft
