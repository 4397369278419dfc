#pragma once

#include <cstdint>
#include <vector>

#include "backend/vulkan/snapshot.hpp"
#include "ir/ir.hpp"

namespace weft::vulkan::spirv {

/// Translates the machine form to SPIR-V 1.5, with an entry point named "main".
std::vector<std::uint32_t> generate(const ir::Module& module, const SpirvFeatures& features);

}  // namespace weft::vulkan::spirv
