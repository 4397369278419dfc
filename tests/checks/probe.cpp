// `subgroup N` checks the device that Weft opens. `hazard` and `module` each make a mistake, then exit as if all were
// well, which run_checked.sh must notice.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "weft/weft.hpp"

namespace {

void require(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error("expected " + what);
}

void check(VkResult result) { require(result == VK_SUCCESS, "a Vulkan call to succeed"); }

std::filesystem::path dumped_module() {
  for (const auto& file : std::filesystem::directory_iterator(std::getenv("WEFT_DUMP"))) {
    if (file.path().extension() == ".spv") return file.path();
  }
  throw std::runtime_error("no module was dumped");
}

std::uint32_t count_subgroup_threads(const weft::Device& device) {
  const weft::Kernel count = [](weft::Thread t, weft::Global<std::uint32_t> threads) {
    weft::if_(t.subgroup_id() == 0, [&] { weft::atomic_add(threads[0], 1U); });
  };
  const auto threads = weft::Buffer<std::uint32_t>::zeros(device, 1);
  count.with_threads(64).with_groups(1)(threads);
  return threads.to_vector()[0];
}

void check_device(const std::string& subgroup_size) {
  const weft::Device device = weft::Device::best();
  const std::string found = std::to_string(count_subgroup_threads(device));
  require(device.info().name.starts_with("llvmpipe"), "lavapipe, not " + device.info().name);
  require(found == subgroup_size, "subgroups of " + subgroup_size + ", not " + found);
  require(dlopen("libVkLayer_khronos_validation.so", RTLD_NOW | RTLD_NOLOAD) != nullptr, "the layer to be loaded");
}

void damage_a_module() {
  count_subgroup_threads(weft::Device::best());
  std::ofstream(dumped_module(), std::ios::app) << "junk";
}

template <class Info>
Info info(VkStructureType type) {
  Info blank{};
  blank.sType = type;
  return blank;
}

/// Records two writes to one buffer with no barrier between, which only synchronisation validation reports.
void record_a_hazard() {
  const auto instance_info = info<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  VkInstance instance{};
  check(vkCreateInstance(&instance_info, nullptr, &instance));
  std::uint32_t count = 1;
  VkPhysicalDevice physical{};
  check(vkEnumeratePhysicalDevices(instance, &count, &physical));

  const float priority = 1;
  auto queue_info = info<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue_info.queueCount = 1;
  queue_info.pQueuePriorities = &priority;
  auto device_info = info<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  device_info.queueCreateInfoCount = 1;
  device_info.pQueueCreateInfos = &queue_info;
  VkDevice device{};
  check(vkCreateDevice(physical, &device_info, nullptr, &device));

  auto buffer_info = info<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  buffer_info.size = 4096;
  buffer_info.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  auto memory_info = info<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  memory_info.allocationSize = buffer_info.size;
  VkBuffer buffer{};
  VkDeviceMemory memory{};
  check(vkCreateBuffer(device, &buffer_info, nullptr, &buffer));
  check(vkAllocateMemory(device, &memory_info, nullptr, &memory));
  check(vkBindBufferMemory(device, buffer, memory, 0));

  const auto pool_info = info<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  auto commands_info = info<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  const auto begin_info = info<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  commands_info.commandBufferCount = 1;
  VkCommandBuffer commands{};
  check(vkCreateCommandPool(device, &pool_info, nullptr, &commands_info.commandPool));
  check(vkAllocateCommandBuffers(device, &commands_info, &commands));
  check(vkBeginCommandBuffer(commands, &begin_info));
  for (const std::uint32_t word : {1U, 2U}) vkCmdFillBuffer(commands, buffer, 0, buffer_info.size, word);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(0) == "subgroup") check_device(arguments.at(1));
  if (arguments.at(0) == "hazard") record_a_hazard();
  if (arguments.at(0) == "module") damage_a_module();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
