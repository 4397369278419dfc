#include "backend/vulkan/instance.hpp"

#include <algorithm>
#include <mutex>

#include "runtime/system.hpp"
#include "weft/error.hpp"

namespace weft::vulkan {

std::shared_ptr<const Instance> Instance::create(PFN_vkGetInstanceProcAddr loader) {
  if (loader == nullptr) throw Unsupported("the Vulkan loader (libvulkan) is not installed");
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(loader(nullptr, "vkCreateInstance"));
  const auto list_extensions = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
      loader(nullptr, "vkEnumerateInstanceExtensionProperties"));

  auto application = tagged<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pEngineName = "Weft";
  application.apiVersion = VK_API_VERSION_1_2;
  auto info = tagged<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;

  // MoltenVK is listed only to those who ask.
  const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  const auto extensions = enumerate<VkExtensionProperties>([&](auto... out) { list_extensions(nullptr, out...); });
  if (std::ranges::any_of(extensions,
                          [&](const auto& found) { return std::string_view(found.extensionName) == portability; })) {
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &portability;
  }
  VkInstance instance = nullptr;
  check(create(&info, nullptr, &instance), "start");
  const auto destroy = reinterpret_cast<PFN_vkDestroyInstance>(loader(instance, "vkDestroyInstance"));
  return std::make_shared<Instance>(loader, std::shared_ptr<VkInstance_T>(instance, [destroy](VkInstance done) {
                                      if (!is_exiting()) destroy(done, nullptr);
                                    }));
}

std::shared_ptr<const Instance> Instance::shared() {
  static std::mutex mutex;
  static std::weak_ptr<const Instance> known;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Instance> instance = known.lock();
  if (!instance)
    known = instance = create(reinterpret_cast<PFN_vkGetInstanceProcAddr>(runtime::find_vulkan_entry_point()));
  return instance;
}

}  // namespace weft::vulkan
