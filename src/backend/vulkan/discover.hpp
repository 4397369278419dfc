#pragma once

#include "runtime/backend.hpp"

namespace weft::vulkan {

/// Every Vulkan device on this machine, usable or not.
runtime::Discovery discover();

}  // namespace weft::vulkan
