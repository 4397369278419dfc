#include "backend/host/plan.hpp"

#include <algorithm>
#include <bit>

namespace weft::host {
namespace {

/// Past this, the kernel's 32-bit values would spill.
constexpr std::size_t max_nodes_for_narrow_lanes = 200;

/// The lanes of a kernel that cannot tell how many it has. A short one that touches only narrow data gets enough of
/// them for each access to fill a register.
std::uint32_t best_lanes(const ir::Module& module, const Isa& isa) {
  std::uint32_t widest = module.nodes.size() > max_nodes_for_narrow_lanes ? 4 : 1;
  ir::walk(module, ir::root_block, [&](ir::Id, const ir::Node& node) {
    if (ir::is_access(node.code)) widest = std::max(widest, std::min(node.access.size, 4U));
    if (node.code == ir::Code::loop) widest = 4;
  });
  return isa.lanes * 4 / widest;
}

}  // namespace

Plan plan_kernel(const ir::Module& module, const Build& build) {
  Plan plan;
  static_cast<Build&>(plan) = build;
  plan.lanes = build.subgroup_size;
  if (module.layout.subgroup_size == 0) {
    plan.lanes = build.observed ? std::min(plan.lanes, build.isa.lanes) : best_lanes(module, build.isa);
  }
  plan.lanes = std::min(plan.lanes, std::bit_ceil(module.layout.threads));
  plan.subgroups = (module.layout.threads + plan.lanes - 1) / plan.lanes;
  plan.lifetimes = find_lifetimes(module);
  plan.analysis = analyze_lanes(module, plan.lifetimes, plan.lanes);
  plan.scratch = lay_out_scratch(module, plan.lifetimes, plan.analysis, plan.lanes);
  return plan;
}

}  // namespace weft::host
