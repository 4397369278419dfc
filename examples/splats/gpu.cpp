#include "gpu.hpp"

#include <algorithm>
#include <ranges>

namespace examples {

Gpu::Gpu(const std::function<void(weft::vulkan::DeviceFeatures&, VkDeviceCreateInfo&)>& adjust) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application};
  expect(vkCreateInstance(&instance, nullptr, &handles.instance));
  choose_device();

  features = weft::vulkan::wanted_features(vkGetInstanceProcAddr, handles.instance, handles.physical);
  features.apply_to(created_with);
  if (adjust) adjust(features, created_with);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = handles.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = created_with;
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  expect(vkCreateDevice(handles.physical, &info, nullptr, &handles.device));
  vkGetDeviceQueue(handles.device, handles.queue_family, 0, &handles.queue);
}

Gpu::~Gpu() {
  vkDeviceWaitIdle(handles.device);
  for (auto undo = cleanup_.rbegin(); undo != cleanup_.rend(); ++undo) (*undo)();
  vkDestroyDevice(handles.device, nullptr);
  vkDestroyInstance(handles.instance, nullptr);
}

/// The first that can draw and compute on one queue, unless a later one is discrete.
void Gpu::choose_device() {
  std::array<VkPhysicalDevice, 16> devices{};
  std::uint32_t count = devices.size();
  expect(vkEnumeratePhysicalDevices(handles.instance, &count, devices.data()));
  for (VkPhysicalDevice device : std::span(devices).first(count)) {
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(device, &properties);
    std::array<VkQueueFamilyProperties, 16> families{};
    std::uint32_t family_count = families.size();
    vkGetPhysicalDeviceQueueFamilyProperties(device, &family_count, families.data());
    constexpr VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    const auto* family = std::ranges::find_if(families, [](const auto& f) { return (f.queueFlags & both) == both; });
    if (family == families.end()) continue;
    if (handles.physical != nullptr && properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) continue;
    handles.physical = device;
    handles.queue_family = static_cast<std::uint32_t>(family - families.begin());
  }
  if (handles.physical == nullptr) throw std::runtime_error("no Vulkan device can draw");
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(handles.physical, &memory);
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & properties) != properties)
      continue;
    return make(vkAllocateMemory, vkFreeMemory,
                VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
  }
  throw std::runtime_error("the device has no such memory");
}

Gpu::Buffer Gpu::make_buffer(VkDeviceSize size, VkBufferUsageFlags usage, bool mapped) {
  usage |=
      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  Buffer buffer{make(vkCreateBuffer, vkDestroyBuffer,
                     VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage})};
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(handles.device, buffer.handle, &needs);
  VkDeviceMemory memory =
      allocate(needs, mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                             : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  expect(vkBindBufferMemory(handles.device, buffer.handle, memory, 0));
  if (mapped) expect(vkMapMemory(handles.device, memory, 0, size, 0, &buffer.mapped));
  return buffer;
}

Gpu::Frame Gpu::make_frame() {
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = handles.queue_family};
  const VkCommandBufferAllocateInfo commands{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = make(vkCreateCommandPool, vkDestroyCommandPool, pool),
                                             .commandBufferCount = 1};
  const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT};
  Frame frame{.done = make(vkCreateFence, vkDestroyFence, fence)};
  expect(vkAllocateCommandBuffers(handles.device, &commands, &frame.commands));
  return frame;
}

void Gpu::wait(const Frame& frame) const {
  expect(vkWaitForFences(handles.device, 1, &frame.done, VK_TRUE, UINT64_MAX));
}

void Gpu::begin(const Frame& frame) const {
  wait(frame);
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  expect(vkBeginCommandBuffer(frame.commands, &info));
}

void Gpu::submit(const Frame& frame) const {
  expect(vkEndCommandBuffer(frame.commands));
  expect(vkResetFences(handles.device, 1, &frame.done));
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &frame.commands};
  expect(vkQueueSubmit(handles.queue, 1, &info, frame.done));
}

}  // namespace examples
