// The interface between the library and generated code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::host {

class Observer;

/// What `observe` gets as the index of a lane that does not take part.
constexpr std::uint32_t no_index = ~std::uint32_t{0};

/// Asks a kernel to run `count` groups, along x from the one whose id is `first`.
struct Call {
  const std::byte* arguments = nullptr;
  std::array<std::uint32_t, 3> groups = {};
  std::array<std::uint32_t, 3> first = {};
  std::uint32_t count = 0;

  // Only code that was built to be observed uses the rest.

  Observer* observer = nullptr;
  /// Gives the subgroup to run. The turns start again from 0 in each group and after each of its barriers.
  std::uint32_t (*take_turn)(Observer*, std::uint32_t turn) = nullptr;
  /// Follows each access to group memory, with each lane's index; each update of a buffer; and each barrier that
  /// joins a single subgroup.
  void (*observe)(Observer*, std::uint32_t node, const std::uint32_t* indices) = nullptr;
};

/// See ScratchLayout for the scratch.
using Entry = void (*)(const Call* call, std::byte* scratch);
constexpr const char* entry_name = "kernel";

}  // namespace weft::host
