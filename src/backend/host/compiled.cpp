#include "backend/host/compiled.hpp"

#include <algorithm>

namespace weft::host {

std::unique_ptr<CompiledKernel> compile_kernel(const ir::Module& module, const Build& build,
                                               const runtime::DiskCache& cache) {
  const Plan plan = plan_kernel(module, build);
  const ir::Hash key = object_key(module, plan);
  std::optional<std::vector<std::byte>> object = cache.load(key);
  const bool cached = object.has_value();
  if (!cached) {
    object = compile_object(module, plan);
    cache.store(key, *object);
  }

  auto kernel = std::make_unique<CompiledKernel>(*object);
  kernel->from_disk_cache = cached;
  kernel->scratch_bytes = plan.scratch.bytes;
  kernel->lanes = plan.lanes;
  kernel->subgroups = plan.subgroups;
  if (!ir::contains(module, ir::root_block, [](const ir::Node& node) { return node.code == ir::Code::loop; })) {
    kernel->group_cost = std::uint64_t{plan.lifetimes.block_end[ir::root_block]} * plan.subgroups;
  }
  if (plan.observed) kernel->module = module;
  return kernel;
}

std::span<std::byte> Scratch::for_kernel(const CompiledKernel& kernel) {
  const std::size_t lines = kernel.scratch_bytes / sizeof(Line);
  if (lines_.size() < lines) lines_.resize(lines);
  return std::as_writable_bytes(std::span(lines_).first(lines));
}

void run_groups(const CompiledKernel& kernel, Call call, std::uint64_t begin, std::uint64_t end, std::byte* scratch) {
  for (; begin < end; begin += call.count) {
    const std::uint64_t row = begin / call.groups[0];
    call.first = {static_cast<std::uint32_t>(begin % call.groups[0]), static_cast<std::uint32_t>(row % call.groups[1]),
                  static_cast<std::uint32_t>(row / call.groups[1])};
    call.count = static_cast<std::uint32_t>(std::min<std::uint64_t>(call.groups[0] - call.first[0], end - begin));
    kernel.code.entry()(&call, scratch);
  }
}

}  // namespace weft::host
