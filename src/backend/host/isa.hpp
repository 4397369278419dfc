// The instruction sets that kernels are compiled for.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::host {

struct Isa {
  std::string_view name;
  std::string_view cpu;        ///< LLVM's name for the first CPUs that had it.
  std::uint32_t lanes = 4;     ///< 32-bit values in a vector register.
  bool masks = false;          ///< Loads, stores, gathers and scatters take a mask at little cost.
  bool modern_floats = false;  ///< Fused multiply-add, rounding to an integer and conversion to f16 are instructions.
};

/// The best that this CPU has.
Isa best_isa();
/// The same, but no better than the one named. Throws InvalidArgument if there is none of that name.
Isa best_isa_up_to(std::string_view name);

}  // namespace weft::host
