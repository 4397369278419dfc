// The library's own kernels, each traced once for each set of types and tunings.
#pragma once

#include <initializer_list>
#include <string_view>

#include "weft/any_kernel.hpp"

namespace weft {

/// The name and the key together must stand for all that `body` depends on. The kernel lasts as long as the process.
const AnyKernel& cached_kernel(KernelKind kind, std::string_view name, std::initializer_list<std::uint64_t> key,
                               FunctionRef<void()> body, Where where = Where::current());

}  // namespace weft
