// All that is decided about a kernel before code is generated for it.
#pragma once

#include "backend/host/isa.hpp"
#include "backend/host/scratch.hpp"

namespace weft::host {

/// What a kernel is built for.
struct Build {
  Isa isa;
  std::uint32_t subgroup_size = 1;
  bool observed = false;  ///< The code calls the hooks in Call.
};

struct Plan : Build {
  std::uint32_t lanes = 0;      ///< The subgroup size, unless the kernel cannot tell.
  std::uint32_t subgroups = 0;  ///< Vectors in a group.
  Lifetimes lifetimes;
  Lanes analysis;
  ScratchLayout scratch;
};

Plan plan_kernel(const ir::Module& module, const Build& build);

}  // namespace weft::host
