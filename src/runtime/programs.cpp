#include "runtime/programs.hpp"

#include <fmt/format.h>

#include "ir/passes/passes.hpp"
#include "ir/print.hpp"
#include "ir/validate.hpp"

namespace weft::runtime {

constexpr std::size_t max_parameters = 255;

KernelSource::KernelSource(ir::Module traced) : module(std::move(traced)), writes(module.parameters.size()) {
  if (module.parameters.size() > max_parameters) {
    ir::throw_compile_error(module, 0,
                            fmt::format("it has more than {} parameters; gather them in a struct", max_parameters));
  }
  ir::validate(module, ir::Form::source);
  hash = ir::hash(module);
  ir::walk(module, ir::root_block, [&](ir::Id, const ir::Node& node) {
    if (node.code != ir::Code::store && (node.code != ir::Code::atomic || node.atomic == AtomicOp::load)) return;
    const ir::Node& root = module[ir::root_of(module, node.operands[0])];
    if (root.code == ir::Code::parameter) writes[root.value] = true;
  });
}

const Program& Programs::get(const KernelSource& source, const ir::Variant& variant) {
  ir::Hasher key;
  key.add(source.hash, variant.threads, variant.grid_dimensions, variant.folded, variant.indirect,
          variant.huge_globals);
  for (const ir::Binding& binding : variant.bindings) {
    key.add(binding.spec, binding.alignment, binding.residue, binding.alias, binding.on_device, binding.counted);
  }
  return programs_.get(key.finish(), [&] {
    const ir::Module lowered = ir::lower(source.module, variant, backend_.target());
    // Kernels with the same code share an executable, unless the device may cite their lines itself.
    const ir::Hash code = backend_.target().check_everything ? ir::hash(lowered) : ir::hash_code(lowered);
    const Executable& executable = executables_.get(code, [&] { return compile(source.module, lowered); });
    return std::make_unique<Program>(Program{lowered, &executable});
  });
}

std::unique_ptr<Executable> Programs::compile(const ir::Module& source, const ir::Module& lowered) {
  if (dumping()) {
    const std::string text = ir::to_text(ir::remove_dead_code(source)) + "\n// Lowered:\n" + ir::to_text(lowered);
    dump(lowered, "ir", std::as_bytes(std::span(text)));
  }
  std::unique_ptr<Executable> executable = backend_.compile(lowered, disk_);
  ++(executable->from_disk_cache ? disk_hits_ : compilations_);
  return executable;
}

void Programs::add_to(Counters& counters) const {
  counters.compilations += compilations_;
  counters.disk_cache_hits += disk_hits_;
}

}  // namespace weft::runtime
