#include "renderer.hpp"

#include <cstddef>

namespace examples {
namespace {

constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;

constexpr std::uint32_t vertex_code[]{
#include "sprite.vert.inc"
};
constexpr std::uint32_t fragment_code[]{
#include "sprite.frag.inc"
};

VkPipelineShaderStageCreateInfo make_stage(Gpu& gpu, VkShaderStageFlagBits stage, std::span<const std::uint32_t> code) {
  const VkShaderModuleCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size_bytes(), .pCode = code.data()};
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = gpu.make(vkCreateShaderModule, vkDestroyShaderModule, info),
          .pName = "main"};
}

/// A pass waits for the last one's drawing, and a copy of the picture waits for the pass.
VkRenderPass make_pass(Gpu& gpu) {
  const VkAttachmentDescription attachment{.format = format,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                           .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                           .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                           .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
  const VkAttachmentReference target{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &target};
  constexpr VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
  constexpr VkPipelineStageFlags copying = VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkAccessFlags blends = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
  const VkSubpassDependency order[]{{VK_SUBPASS_EXTERNAL, 0, drawing | copying, drawing, blends, blends},
                                    {0, VK_SUBPASS_EXTERNAL, drawing, copying, blends, VK_ACCESS_TRANSFER_READ_BIT}};
  return gpu.make(vkCreateRenderPass, vkDestroyRenderPass,
                  VkRenderPassCreateInfo{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1,
                                         &subpass, 2, order});
}

}  // namespace

Renderer::Renderer(Gpu& gpu, std::uint32_t side) : area_{{}, {side, side}}, pass_(make_pass(gpu)) {
  make_target(gpu);
  make_pipeline(gpu);
}

void Renderer::make_target(Gpu& gpu) {
  const auto [width, height] = area_.extent;
  image_ = gpu.make(vkCreateImage, vkDestroyImage,
                    VkImageCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                      .imageType = VK_IMAGE_TYPE_2D,
                                      .format = format,
                                      .extent = {width, height, 1},
                                      .mipLevels = 1,
                                      .arrayLayers = 1,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(gpu.handles.device, image_, &needs);
  expect(vkBindImageMemory(gpu.handles.device, image_, gpu.allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  VkImageView view = gpu.make(vkCreateImageView, vkDestroyImageView,
                              VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                                    .image = image_,
                                                    .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                                    .format = format,
                                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
  framebuffer_ = gpu.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                          VkFramebufferCreateInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass_, 1,
                                                  &view, width, height, 1});
}

void Renderer::make_pipeline(Gpu& gpu) {
  const VkPipelineShaderStageCreateInfo stages[]{make_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, vertex_code),
                                                 make_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code)};
  const VkVertexInputBindingDescription binding{0, sizeof(Sprite), VK_VERTEX_INPUT_RATE_INSTANCE};
  const VkVertexInputAttributeDescription fields[]{{0, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(Sprite, centre)},
                                                   {1, 0, VK_FORMAT_R16G16_SFLOAT, offsetof(Sprite, radius)},
                                                   {2, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(Sprite, colour)}};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 3, fields};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
  const auto side = static_cast<float>(area_.extent.width);
  const VkViewport whole{0, 0, side, side, 0, 1};
  const VkPipelineViewportStateCreateInfo viewport{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &whole, 1, &area_};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState over{.blendEnable = VK_TRUE,
                                                 .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                 .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                 .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                 .colorWriteMask = 0xf};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &over};
  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pViewportState = &viewport,
      .pRasterizationState = &raster,
      .pMultisampleState = &samples,
      .pColorBlendState = &blend,
      .layout = gpu.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                         VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO}),
      .renderPass = pass_};
  const auto create = [](VkDevice device, auto... rest) {
    return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, rest...);
  };
  pipeline_ = gpu.make(create, vkDestroyPipeline, info);
}

void Renderer::draw(VkCommandBuffer commands, VkBuffer sprites, VkBuffer arguments) const {
  const VkClearValue black{{{0, 0, 0, 1}}};
  const VkRenderPassBeginInfo begin{
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass_, framebuffer_, area_, 1, &black};
  const VkDeviceSize start = 0;
  vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
  vkCmdBindVertexBuffers(commands, 0, 1, &sprites, &start);
  vkCmdDrawIndirect(commands, arguments, 0, 1, sizeof(VkDrawIndirectCommand));
  vkCmdEndRenderPass(commands);
}

void Renderer::copy_picture(VkCommandBuffer commands, const weft::vulkan::Range& to) const {
  const VkBufferImageCopy region{.bufferOffset = to.offset,
                                 .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                 .imageExtent = {area_.extent.width, area_.extent.height, 1}};
  vkCmdCopyImageToBuffer(commands, image_, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, to.buffer, 1, &region);
}

}  // namespace examples
