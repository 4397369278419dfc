// From a lowered module to a compute pipeline.
#pragma once

#include "backend/vulkan/logical_device.hpp"
#include "runtime/backend.hpp"

namespace weft::vulkan {

/// Push constants, and nothing else: kernels reach memory by address.
Owned<VkPipelineLayout> create_pipeline_layout(const LogicalDevice& device);

class Pipeline : public runtime::Executable {
 public:
  Pipeline(const LogicalDevice& device, VkPipelineLayout layout, const ir::Module& module,
           const runtime::DiskCache& cache);

  VkPipeline handle() const { return pipeline_.handle; }

 private:
  Owned<VkPipeline> pipeline_;
};

}  // namespace weft::vulkan
