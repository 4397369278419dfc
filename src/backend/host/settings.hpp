// The options in the id of a host device, as docs/devices.md lists them.
#pragma once

#include <span>
#include <string>

#include "backend/host/plan.hpp"

namespace weft::host {

struct Settings {
  Build build;  ///< It is observed in test mode.
  std::uint32_t threads = 1;
  std::uint64_t seed = 0;
};

/// Throws InvalidArgument for an option that makes no sense.
Settings parse_settings(std::span<const std::string> options);

}  // namespace weft::host
