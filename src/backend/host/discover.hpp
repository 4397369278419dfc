#pragma once

#include "runtime/backend.hpp"

namespace weft::host {

/// The one host device. Neither finding it nor opening it loads LLVM; its first kernel does.
runtime::Discovery discover();

}  // namespace weft::host
