#include "backend/vulkan/pipeline.hpp"

#include "backend/vulkan/spirv/generate.hpp"

namespace weft::vulkan {
namespace {

Owned<VkShaderModule> create_shader(const LogicalDevice& device, std::span<const std::uint32_t> code,
                                    std::string_view action) {
  auto info = tagged<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  info.codeSize = code.size_bytes();
  info.pCode = code.data();
  return {device, device.vk.CreateShaderModule, device.vk.DestroyShaderModule, info, action};
}

Owned<VkPipelineCache> create_driver_cache(const LogicalDevice& device, std::span<const std::byte> contents,
                                           std::string_view action) {
  auto info = tagged<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
  info.initialDataSize = contents.size();
  info.pInitialData = contents.data();
  return {device, device.vk.CreatePipelineCache, device.vk.DestroyPipelineCache, info, action};
}

std::vector<std::byte> contents_of(const LogicalDevice& device, VkPipelineCache cache, std::string_view action) {
  std::size_t size = 0;
  check(device.vk.GetPipelineCacheData(device.handle, cache, &size, nullptr), action);
  std::vector<std::byte> contents(size);
  check(device.vk.GetPipelineCacheData(device.handle, cache, &size, contents.data()), action);
  contents.resize(size);
  return contents;
}

}  // namespace

Owned<VkPipelineLayout> create_pipeline_layout(const LogicalDevice& device) {
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, device.snapshot.info.limits.argument_bytes};
  auto info = tagged<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  info.pushConstantRangeCount = 1;
  info.pPushConstantRanges = &range;
  return {device, device.vk.CreatePipelineLayout, device.vk.DestroyPipelineLayout, info, "create a pipeline layout"};
}

Pipeline::Pipeline(const LogicalDevice& device, VkPipelineLayout layout, const ir::Module& module,
                   const runtime::DiskCache& cache)
    : pipeline_(device, device.vk.DestroyPipeline) {
  const Snapshot& snapshot = device.snapshot;
  const std::string action = "compile kernel " + module.name;
  const std::vector<std::uint32_t> code = spirv::generate(module, snapshot.spirv);
  runtime::dump(module, "spv", std::as_bytes(std::span(code)));
  const Owned<VkShaderModule> shader = create_shader(device, code, action);

  auto info = tagged<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.layout = layout;
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = shader.handle;
  info.stage.pName = "main";
  auto subgroups = tagged<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  subgroups.requiredSubgroupSize = module.layout.subgroup_size;
  if (module.layout.subgroup_size != 0) {
    if (snapshot.can_fix_subgroup_size) chain(info.stage, subgroups);
    if (snapshot.can_require_full_subgroups && module.layout.threads % module.layout.subgroup_size == 0) {
      info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
  }

  const ir::Hash key = ir::Hasher()
                           .add(snapshot.compiler, snapshot.info.limits.argument_bytes, module.layout.subgroup_size,
                                ir::hash_bytes(std::as_bytes(std::span(code))))
                           .finish();
  const auto stored = cache.load(key);
  from_disk_cache = stored.has_value();
  const Owned<VkPipelineCache> driver_cache =
      create_driver_cache(device, stored ? *stored : std::span<const std::byte>(), action);
  check(device.vk.CreateComputePipelines(device.handle, driver_cache.handle, 1, &info, nullptr, &pipeline_.handle),
        action);
  if (stored) return;
  const std::vector<std::byte> compiled = contents_of(device, driver_cache.handle, action);
  runtime::dump(module, "driver", compiled);
  cache.store(key, compiled);
}

}  // namespace weft::vulkan
