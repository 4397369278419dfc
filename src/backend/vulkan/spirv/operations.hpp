// The instructions for operations on values. Each takes its operands already translated.
#pragma once

#include "backend/vulkan/spirv/writer.hpp"
#include "ir/ir.hpp"

namespace weft::vulkan::spirv {

Word compute(Writer& w, const ir::Module& module, const ir::Node& node, const Words& operands);
Word subgroup_operation(Writer& w, const ir::Node& node, const Words& operands);
/// A reduction, as the last active thread's inclusive scan.
Word reduce_by_scan(Writer& w, ir::Node node, const Words& operands);

}  // namespace weft::vulkan::spirv
