#include "backend/vulkan/functions.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <tuple>

#include "weft/error.hpp"

namespace weft::vulkan {

namespace {

PFN_vkVoidFunction required(PFN_vkVoidFunction found, std::string_view name) {
  if (found == nullptr) throw Unsupported(fmt::format("there is no {}: Weft needs an instance of Vulkan 1.2", name));
  return found;
}

std::atomic<bool> exit_has_begun = false;

}  // namespace

// Handlers run in the reverse of the order in which they were added, so this one comes before the driver's.
void watch_for_exit() {
  std::ignore = std::atexit([] { exit_has_begun = true; });
}

bool is_exiting() { return exit_has_begun; }

#define WEFT_VULKAN_LOAD(name) name = {reinterpret_cast<PFN_vk##name>(required(find(handle, "vk" #name), "vk" #name))};

InstanceFunctions::InstanceFunctions(PFN_vkGetInstanceProcAddr find, VkInstance instance) {
  auto* const handle = instance;
  WEFT_VULKAN_INSTANCE_FUNCTIONS(WEFT_VULKAN_LOAD)
}

DeviceFunctions::DeviceFunctions(PFN_vkGetDeviceProcAddr find, VkDevice device) {
  auto* const handle = device;
  WEFT_VULKAN_DEVICE_FUNCTIONS(WEFT_VULKAN_LOAD)
}

#undef WEFT_VULKAN_LOAD

void check(VkResult result, std::string_view action) {
  if (result >= VK_SUCCESS) return;
  const auto because = [&](std::string_view reason) { return fmt::format("Vulkan could not {}: {}", action, reason); };
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: throw OutOfMemory(because("the host is out of memory"));
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED: throw OutOfMemory(because("the device is out of memory"));
    case VK_ERROR_DEVICE_LOST: throw DeviceLost(because("the device is lost"));
    case VK_ERROR_INCOMPATIBLE_DRIVER: throw Unsupported(because("no Vulkan driver is installed"));
    default: throw Unsupported(because(fmt::format("the driver gave error {}", static_cast<int>(result))));
  }
}

}  // namespace weft::vulkan
