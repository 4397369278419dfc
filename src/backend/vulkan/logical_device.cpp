#include "backend/vulkan/logical_device.hpp"

#include "backend/vulkan/features.hpp"

namespace weft::vulkan {
namespace {

VkDevice create_device(const Instance& instance, const Snapshot& snapshot) {
  const float priority = 1;
  auto queue = tagged<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = snapshot.queue_family;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto info = tagged<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  DeviceFeatures features = features_to_enable(snapshot);
  features.apply_to(info);
  VkDevice device = nullptr;
  check(instance.vk.CreateDevice(snapshot.physical, &info, nullptr, &device), "open " + snapshot.info.name);
  return device;
}

}  // namespace

LogicalDevice::LogicalDevice(std::shared_ptr<const Instance> owner, Snapshot capabilities, const Handles* adopted)
    : instance(std::move(owner)),
      snapshot(std::move(capabilities)),
      handle(adopted != nullptr ? adopted->device : create_device(*instance, snapshot)),
      vk(instance->vk.GetDeviceProcAddr, handle),
      queue(adopted != nullptr ? adopted->queue : nullptr),
      is_ours_(adopted == nullptr) {
  if (is_ours_) vk.GetDeviceQueue(handle, snapshot.queue_family, 0, &queue);
  watch_for_exit();
}

LogicalDevice::~LogicalDevice() {
  if (is_ours_) vk.DestroyDevice(handle, nullptr);
}

}  // namespace weft::vulkan
