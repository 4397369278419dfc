#pragma once

#include "weft/device.hpp"

namespace weft {

/// Which form of the algorithms a device runs.
enum class AlgorithmPath : std::uint8_t {
  portable,   ///< No subgroup operations. Opening a Vulkan device with the option "minimal" forces it.
  subgroups,  ///< Subgroup operations, and tile shapes that suit any GPU.
  tuned,      ///< The same, with the shapes that were measured for this vendor.
  cpu         ///< A group is one SIMD vector, which walks a stretch that fits in a core's cache.
};

AlgorithmPath algorithm_path(const DeviceInfo& device);
std::string_view to_string(AlgorithmPath path);

}  // namespace weft
