#include "backend/vulkan/discover.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "backend/vulkan/device.hpp"
#include "weft/error.hpp"

namespace weft::vulkan {

runtime::Discovery discover() {
  runtime::Discovery found;
  try {
    const std::shared_ptr<const Instance> instance = Instance::shared();
    for (VkPhysicalDevice physical : enumerate<VkPhysicalDevice>(
             [&](auto... out) { instance->vk.EnumeratePhysicalDevices(instance->handle(), out...); })) {
      const Snapshot snapshot = take_snapshot(*instance, physical, fmt::format("vulkan:{}", found.candidates.size()));
      found.candidates.push_back(
          {snapshot.info, [=](const std::vector<std::string>& options) {
             for (const std::string& option : options) {
               if (option == "minimal") continue;
               throw InvalidArgument(fmt::format("a Vulkan device has no option \"{}\", only \"minimal\"", option));
             }
             return open_device(instance, options.empty() ? snapshot : narrowed_to_minimum(snapshot));
           }});
    }
    if (found.candidates.empty()) found.advice = "no Vulkan driver finds a device";
  } catch (const Unsupported& error) {
    found.advice = error.what();
  }
  std::error_code absent;
  if (found.candidates.empty() && std::filesystem::exists("/dev/nvidiactl", absent)) {
    found.advice += "; a container gets NVIDIA's Vulkan driver only with \"graphics\" in NVIDIA_DRIVER_CAPABILITIES";
  }
  return found;
}

}  // namespace weft::vulkan
