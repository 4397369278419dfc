#include "backend/host/plan.hpp"

#include <algorithm>
#include <bit>

namespace weft::host {
namespace {

/// Past this, a kernel's values would spill if each took more than one register.
constexpr std::size_t max_nodes_for_more_lanes = 200;

/// The lanes of a kernel that cannot tell how many it has. A short one gets more than fill a register: enough for its
/// accesses to fill one if they are all narrow, and two registers' worth if it loops, to hide the wait for each result.
std::uint32_t best_lanes(const ir::Module& module, const Isa& isa) {
  if (module.nodes.size() > max_nodes_for_more_lanes) return isa.lanes;
  std::uint32_t widest = 1;
  bool loops = false;
  ir::walk(module, ir::root_block, [&](ir::Id, const ir::Node& node) {
    if (ir::is_access(node.code)) widest = std::max(widest, std::min(node.access.size, 4U));
    loops = loops || node.code == ir::Code::loop;
  });
  return loops ? 2 * isa.lanes : isa.lanes * 4 / widest;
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
