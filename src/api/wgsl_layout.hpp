// Whether C++ data has the layout that a shader expects.
#pragma once

#include <string>

#include "weft/wgsl_interface.hpp"

namespace weft {

/// Each says how the two differ, naming the field and both offsets, or is empty if they do not. Bytes fit anything.
std::string difference_from_value(const WgslBinding& binding, Type value);
std::string difference_from_elements(const WgslBinding& binding, Type element);

bool is_bytes(Type type);

}  // namespace weft
