// Draws soft round sprites over one another, off screen, in plain Vulkan.
#pragma once

#include <weft/half.hpp>

#include "gpu.hpp"

namespace examples {

using Colour = weft::Vec<std::uint8_t, 4>;

/// An instance for the vertex shader. The picture spans -1 to 1.
struct Sprite {
  weft::Vec<float, 2> centre;
  weft::f16 radius, opacity;
  Colour colour;
};

class Renderer {
 public:
  Renderer(Gpu& gpu, std::uint32_t side);

  /// `arguments` holds a VkDrawIndirectCommand for four vertices a sprite.
  void draw(VkCommandBuffer commands, VkBuffer sprites, VkBuffer arguments) const;
  /// The last picture, as Colours.
  void copy_picture(VkCommandBuffer commands, const weft::vulkan::Range& to) const;

 private:
  void make_target(Gpu& gpu);
  void make_pipeline(Gpu& gpu);

  VkRect2D area_;
  VkImage image_ = VK_NULL_HANDLE;
  VkRenderPass pass_ = VK_NULL_HANDLE;
  VkFramebuffer framebuffer_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
};

}  // namespace examples
