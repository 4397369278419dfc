#include "ir/lower.hpp"

#include <fmt/format.h>

#include "ir/passes/passes.hpp"
#include "ir/validate.hpp"
#include "weft/error.hpp"

namespace weft::ir {
namespace {

constexpr std::uint64_t max_local_bytes = std::uint64_t{64} << 10;

Module tidy(const Module& module) { return remove_dead_code(simplify(remove_dead_code(module))); }

void require_resources(const Module& module, const Target& target) {
  const auto refuse = [&](std::uint32_t site, const std::string& what) {
    throw Unsupported(fmt::format("{}: kernel {} needs {}", module.sites[site].text(), module.name, what));
  };
  std::uint64_t shared_bytes = 0;
  std::uint64_t local_bytes = 0;
  for (const Node& node : module.nodes) {
    if (node.type == Type::f64 && !target.float64) refuse(node.site, "float64, which this device lacks");
    if (node.code == Code::update && node.access.size == 8 && !target.int64_atomics) {
      refuse(node.site, "int64_atomics, which this device lacks");
    }
    if (node.code == Code::shared_array) shared_bytes += node.value * node.access.size;
    if (node.code == Code::local_array) local_bytes += node.value * node.access.size;
  }
  if (shared_bytes > target.max_shared_bytes) {
    refuse(0, fmt::format("{} bytes of group memory; this device has {}", shared_bytes, target.max_shared_bytes));
  }
  if (local_bytes > max_local_bytes) {
    refuse(0, fmt::format("{} bytes of local arrays a thread; the limit is {}", local_bytes, max_local_bytes));
  }
}

}  // namespace

Module lower(const Module& source, const Variant& variant, const Target& target) {
  // Dead loads go first, so that they derive no bounds checks.
  Module module = remove_dead_code(specialize(source, variant, target));
  module = tidy(scalarize(zero_shared(module), variant, target));
  require_resources(module, target);
  if (module.per_item) module = tidy(map_items(module, variant, target));
  module = check_bounds(module);
  module = promote_narrow(module, target);
  if (target.slow_collectives) module = expand_collectives(module);
  module = tidy(expand_math(module, target));
  if (target.max_access_bytes != 0) module = coalesce(hoist_values(module), target);
  module = emulate_memory(module, target);
  if (target.constant_offsets) module = fold_offsets(module);
  module = remove_dead_code(define_arithmetic(module, target));
  if (target.faults.any()) module = avoid_driver_faults(module, target.faults);
  if (target.faults.paired_conditions) module = separate_conditions(module);
  if (target.faults.mixed_comparisons) module = separate_comparisons(module);
  if (target.faults.widths) module = hide_widths(module);
  if (target.fused_multiply_add) module = contract_floats(module);
  if (target.cuts_loops) module = detect_cut_loops(module);
  module = remove_dead_code(map_grid(write_reports(module), variant));
  if (variant.indirect) module = read_sizes(module);
  module = lay_out_arguments(module, target);
  validate(module, Form::machine);
  return module;
}

}  // namespace weft::ir
