#include "backend/host/plan.hpp"

#include <algorithm>
#include <bit>

namespace weft::host {

Plan plan_kernel(const ir::Module& module, const Build& build) {
  Plan plan;
  static_cast<Build&>(plan) = build;
  plan.lanes = std::min(build.subgroup_size, std::bit_ceil(module.layout.threads));
  if (module.layout.subgroup_size == 0) plan.lanes = std::min(plan.lanes, build.isa.lanes);
  plan.subgroups = (module.layout.threads + plan.lanes - 1) / plan.lanes;
  plan.lifetimes = find_lifetimes(module);
  plan.analysis = analyze_lanes(module, plan.lifetimes, plan.lanes);
  plan.scratch = lay_out_scratch(module, plan.lifetimes, plan.analysis, plan.lanes);
  return plan;
}

}  // namespace weft::host
