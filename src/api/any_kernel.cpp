#include "weft/any_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/fuse_views.hpp"
#include "ir/passes/passes.hpp"
#include "ir/print.hpp"
#include "runtime/launch.hpp"
#include "runtime/launch_plan.hpp"
#include "trace/tracer.hpp"
#include "weft/error.hpp"
#include "weft/kernel.hpp"

namespace weft {

AnyKernel::AnyKernel(KernelKind kind, FunctionRef<void()> body, const KernelOptions& options, Where where)
    : AnyKernel(trace::trace_kernel(kind, body, options, where)) {}

AnyKernel::AnyKernel(ir::Module module) : source_(std::make_shared<runtime::KernelSource>(std::move(module))) {}

const runtime::KernelSource& AnyKernel::source() const {
  if (!source_) throw InvalidArgument("this kernel has no body: it was default-constructed or moved from");
  return *source_;
}

void AnyKernel::launch(const Grid& grid, std::span<const Argument> arguments) const {
  if (std::ranges::any_of(arguments, [](const Argument& argument) { return argument.view != nullptr; })) {
    launch_with_views(source(), grid, arguments);
  } else {
    runtime::launch(source(), grid, arguments);
  }
}

void AnyKernel::prepare(const Device& device, const Grid& grid, std::span<const Argument> specs) const {
  device.context()->programs.get(source(), runtime::usual_variant(source(), device.info(), grid, specs));
}

const std::string& AnyKernel::name() const { return source().module.name; }

std::string AnyKernel::dump() const { return ir::to_text(ir::remove_dead_code(source().module)); }

std::string AnyKernel::dump(const Device& device, const Grid& grid, std::span<const Argument> specs) const {
  const ir::Variant variant = runtime::usual_variant(source(), device.info(), grid, specs);
  return ir::to_text(ir::lower(source().module, variant, device.context()->backend->target()));
}

void detail::throw_does_not_fit(const AnyKernel& kernel, std::size_t argument, const std::string& number, Type type) {
  throw InvalidArgument(fmt::format("kernel {}: argument {} is {}, which does not fit in {}", kernel.name(),
                                    argument + 1, number, type.name()));
}

}  // namespace weft
