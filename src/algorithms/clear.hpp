// Zeroing what a kernel is about to add to.
#pragma once

#include "api/kernel_cache.hpp"
#include "weft/language.hpp"

namespace weft::algorithms {

/// By a kernel. NVIDIA's own fill takes 3 microseconds longer, and cannot run beside the kernel before it.
inline void clear(const AnySlice& slice) {
  cached_kernel(KernelKind::item, "clear", {slice.type().hash()}, [&] {
    trace::parameter(ParameterKind::item, slice.type(), true).store(trace::zero(slice.type()));
  }).launch({}, {slice});
}

}  // namespace weft::algorithms
