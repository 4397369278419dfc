// The options in the id of a host device, as docs/devices.md lists them.
#pragma once

#include <span>
#include <string>

#include "backend/host/plan.hpp"

namespace weft::host {

struct Settings {
  Build build;          ///< It is observed in test mode.
  bool as_gpu = false;  ///< It passes for a GPU, so that the library runs its GPU strategies.
  std::uint32_t threads = 1;
  std::uint64_t seed = 0;
};

/// Throws InvalidArgument for an option that makes no sense.
Settings parse_settings(std::span<const std::string> options);

}  // namespace weft::host
