// Which device a rank takes when it is given none.
#pragma once

#include <span>

#include "weft/device.hpp"

namespace weft::mpi {

class Ranks;

/// A rank's place among those of its machine.
struct Seat {
  std::size_t number = 0;
  std::uint32_t threads = 1;  ///< Its part of the cores that it may run on.
};

/// Collective.
Seat find_seat(const Ranks& ranks);

/// The id to open. `wanted` is WEFT_DEVICE, and `found` is `devices()`. What the user has said is kept: "vulkan" still
/// leaves the GPU to choose, and "host" the threads.
std::string choose_device(std::string_view wanted, FunctionRef<std::vector<DeviceInfo>()> found, const Seat& seat);

}  // namespace weft::mpi
