#include "backend/vulkan/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backend/vulkan/features.hpp"

namespace weft::vulkan {
namespace {

std::string vendor_name(std::uint32_t id) {
  switch (id) {
    case 0x1002: return "AMD";
    case 0x1010: return "Imagination";
    case 0x106b: return "Apple";
    case 0x10de: return "NVIDIA";
    case 0x13b5: return "Arm";
    case 0x14e4: return "Broadcom";
    case 0x5143: return "Qualcomm";
    case 0x8086: return "Intel";
    case VK_VENDOR_ID_MESA: return "Mesa";
    default: return fmt::format("{:#x}", id);
  }
}

DeviceKind kind_of(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return DeviceKind::software;
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? DeviceKind::discrete : DeviceKind::integrated;
}

/// All that the driver reports. Structs of extensions that it lacks stay zero.
struct Report {
  Report(const InstanceFunctions& vk, VkPhysicalDevice physical) {
    for (const auto& extension : enumerate<VkExtensionProperties>(
             [&](auto... out) { vk.EnumerateDeviceExtensionProperties(physical, nullptr, out...); })) {
      extensions.insert(extension.extensionName);
    }
    const bool has_size_control = extensions.contains(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    chain(core, v11);
    chain(core, v12);
    if (has_size_control) chain(core, size_control);
    if (extensions.contains(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) chain(core, multiprocessors);
    vk.GetPhysicalDeviceProperties2(physical, &core);
    std::vector<const char*> names;
    for (const std::string& name : extensions) names.push_back(name.c_str());
    features = supported_features(vk, physical, std::move(names));
  }

  std::set<std::string> extensions;
  DeviceFeatures features;
  VkPhysicalDeviceProperties2 core = tagged<decltype(core)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  VkPhysicalDeviceVulkan11Properties v11 =
      tagged<decltype(v11)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  VkPhysicalDeviceVulkan12Properties v12 =
      tagged<decltype(v12)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  VkPhysicalDeviceSubgroupSizeControlProperties size_control =
      tagged<decltype(size_control)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV multiprocessors =
      tagged<decltype(multiprocessors)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
};

void read_limits(const Report& report, Snapshot& snapshot) {
  const VkPhysicalDeviceLimits& limits = report.core.properties.limits;
  DeviceInfo& info = snapshot.info;
  for (const VkMemoryHeap& heap : std::span(snapshot.memory.memoryHeaps, snapshot.memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) info.memory = std::max(info.memory, heap.size);
  }
  info.compute_units = report.multiprocessors.shaderSMCount;
  info.limits = {.threads = std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
                 .shared_bytes = limits.maxComputeSharedMemorySize,
                 .groups = std::to_array(limits.maxComputeWorkGroupCount),
                 .argument_bytes = limits.maxPushConstantsSize,
                 .allocation_bytes = std::min(report.v11.maxMemoryAllocationSize, info.memory) / 256 * 256};
}

void read_subgroups(const Report& report, Snapshot& snapshot) {
  DeviceInfo& info = snapshot.info;
  const auto& control = report.size_control;
  info.min_subgroup_size = control.minSubgroupSize != 0 ? control.minSubgroupSize : report.v11.subgroupSize;
  info.max_subgroup_size = control.maxSubgroupSize != 0 ? control.maxSubgroupSize : report.v11.subgroupSize;
  snapshot.can_fix_subgroup_size = report.features.size_control.subgroupSizeControl != 0 &&
                                   (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  snapshot.can_require_full_subgroups = report.features.size_control.computeFullSubgroups != 0;

  constexpr VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
                                            VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                            VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  // The size is compiled in, so a device that may choose another for each kernel is treated as having none.
  info.features.subgroups = (report.v11.subgroupSupportedOperations & needed) == needed &&
                            report.features.v12.shaderSubgroupExtendedTypes != 0 &&
                            (snapshot.can_fix_subgroup_size || info.min_subgroup_size == info.max_subgroup_size);
  snapshot.can_shuffle_up = (report.v11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT) != 0;
  info.subgroup_size = info.features.subgroups ? report.v11.subgroupSize : 1;
  if (info.features.subgroups && snapshot.can_fix_subgroup_size) {
    const std::uint64_t most = std::uint64_t{control.maxComputeWorkgroupSubgroups} * info.subgroup_size;
    info.limits.threads = static_cast<std::uint32_t>(std::min<std::uint64_t>(info.limits.threads, most));
  }
}

void read_features(const Report& report, Snapshot& snapshot) {
  const auto all = [](auto... flags) { return ((flags != 0) && ...); };
  const DeviceFeatures& has = report.features;
  Features& features = snapshot.info.features;
  features.float64 = all(has.core.features.shaderFloat64);
  features.int64_atomics = all(has.v12.shaderBufferInt64Atomics, has.v12.shaderSharedInt64Atomics);
  features.narrow_memory = all(has.v12.storageBuffer8BitAccess, has.v11.storageBuffer16BitAccess, has.v12.shaderInt8,
                               has.core.features.shaderInt16);
  features.float_atomic_add = all(has.atomic_float.shaderBufferFloat32AtomicAdd);
  features.f16_conversions =
      all(has.v12.shaderFloat16, report.v12.shaderRoundingModeRTEFloat16, report.v12.shaderDenormPreserveFloat16,
          report.v12.shaderSignedZeroInfNanPreserveFloat16) &&
      report.v12.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL &&
      report.v12.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  snapshot.spirv = {.memory_model = all(has.v12.vulkanMemoryModel, has.v12.vulkanMemoryModelDeviceScope),
                    .preserve_special_f32 = all(report.v12.shaderSignedZeroInfNanPreserveFloat32),
                    .preserve_special_f64 = all(report.v12.shaderSignedZeroInfNanPreserveFloat64),
                    .subgroups_reconverge = all(has.uniform_flow.shaderSubgroupUniformControlFlow),
                    .lockstep_subgroups = snapshot.is_new_lavapipe,
                    .reduces_under_branches = report.v12.driverID != VK_DRIVER_ID_NVIDIA_PROPRIETARY};
  snapshot.is_portability_subset = report.extensions.contains(portability_subset_extension);
  if (!all(has.v12.bufferDeviceAddress)) snapshot.info.problem = "it lacks bufferDeviceAddress";
  if (!all(has.core.features.shaderInt64)) snapshot.info.problem = "it lacks shaderInt64";
  if (!all(has.v12.timelineSemaphore)) snapshot.info.problem = "it lacks timelineSemaphore";
}

void choose_queue(const InstanceFunctions& vk, const VkPhysicalDeviceLimits& limits, const std::optional<Given>& given,
                  Snapshot& snapshot) {
  const auto families = enumerate<VkQueueFamilyProperties>(
      [&](auto... out) { vk.GetPhysicalDeviceQueueFamilyProperties(snapshot.physical, out...); });
  const auto first_without = [&](VkQueueFlags unwanted) {
    return std::ranges::find_if(families, [&](const VkQueueFamilyProperties& each) {
      return (each.queueFlags & (VK_QUEUE_COMPUTE_BIT | unwanted)) == VK_QUEUE_COMPUTE_BIT &&
             (!given || &each - families.data() == given->queue_family);
    });
  };
  // On a queue that can also draw, NVIDIA gives the groups of a compute unit half as much memory to share.
  auto family = first_without(snapshot.info.vendor == "NVIDIA" ? VK_QUEUE_GRAPHICS_BIT : 0);
  if (family == families.end()) family = first_without(0);
  if (family == families.end()) {
    snapshot.info.problem =
        given ? fmt::format("its queue family {} cannot compute", given->queue_family) : "it has no compute queue";
    return;
  }
  snapshot.queue_family = static_cast<std::uint32_t>(family - families.begin());
  snapshot.nanoseconds_per_tick = family->timestampValidBits != 0 ? limits.timestampPeriod : 0;
}

}  // namespace

Snapshot take_snapshot(const Instance& instance, VkPhysicalDevice physical, std::string id,
                       const std::optional<Given>& given) {
  VkPhysicalDeviceProperties basic{};
  instance.vk.GetPhysicalDeviceProperties(physical, &basic);
  Snapshot snapshot;
  snapshot.physical = physical;
  DeviceInfo& info = snapshot.info;
  info.id = std::move(id);
  info.name = basic.deviceName;
  info.vendor = vendor_name(basic.vendorID);
  info.kind = kind_of(basic.deviceType);
  if (basic.apiVersion < VK_API_VERSION_1_2) {
    info.problem =
        fmt::format("its driver has Vulkan 1.{}, and Weft needs 1.2", VK_API_VERSION_MINOR(basic.apiVersion));
    return snapshot;
  }

  Report report(instance.vk, physical);
  if (given) report.features = given->features;
  instance.vk.GetPhysicalDeviceMemoryProperties(physical, &snapshot.memory);
  info.driver = fmt::format("{} {}", report.v12.driverName, report.v12.driverInfo);
  snapshot.compiler =
      ir::Hasher()
          .add(basic.vendorID, basic.deviceID, basic.driverVersion, std::to_array(basic.pipelineCacheUUID))
          .add_text(info.driver)
          .finish();
  // Old lavapipes give their version as 1.
  if (report.v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
    snapshot.is_old_lavapipe = VK_API_VERSION_MAJOR(basic.driverVersion) < 25;
    snapshot.is_new_lavapipe = !snapshot.is_old_lavapipe;
  }
  read_limits(report, snapshot);
  read_subgroups(report, snapshot);
  read_features(report, snapshot);
  choose_queue(instance.vk, basic.limits, given, snapshot);
  return snapshot;
}

Snapshot narrowed_to_minimum(Snapshot snapshot) {
  DeviceInfo& info = snapshot.info;
  info.id += ",minimal";
  info.features = {};
  info.subgroup_size = 1;
  info.limits = {.threads = 128,
                 .shared_bytes = 16 << 10,
                 .groups = {65535, 65535, 65535},
                 .argument_bytes = 128,
                 .allocation_bytes = std::min<std::uint64_t>(info.limits.allocation_bytes, 1 << 30)};
  snapshot.spirv = {};
  snapshot.can_fix_subgroup_size = snapshot.can_require_full_subgroups = false;
  return snapshot;
}

ir::Target choose_target(const Snapshot& snapshot) {
  const DeviceInfo& info = snapshot.info;
  return {.subgroup_size = info.subgroup_size,
          .max_shared_bytes = info.limits.shared_bytes,
          .max_argument_bytes = info.limits.argument_bytes,
          .max_access_bytes = ir::wide_access_bytes,
          .widening = {.bytes_in_flight = 64, .stage = true},
          .float64 = info.features.float64,
          .int64_atomics = info.features.int64_atomics,
          .narrow_memory = info.features.narrow_memory,
          .float_atomic_add = info.features.float_atomic_add,
          .f16_conversions = info.features.f16_conversions,
          .min_max_ignore_nan = info.vendor == "NVIDIA" && snapshot.spirv.preserve_special_f32,
          // NVIDIA calls a subroutine, even for a constant divisor, and can confuse the results of two calls.
          .long_division = false,
          .math_unit = true,
          .constant_offsets = true,
          // The old lavapipe's compiler can crash on one.
          .shuffle_up = snapshot.can_shuffle_up && !snapshot.is_old_lavapipe,
          .slow_collectives = info.vendor == "NVIDIA" || info.kind == DeviceKind::software,
          .cuts_loops = snapshot.is_old_lavapipe,
          .faults = {.broadcast = snapshot.is_old_lavapipe,
                     .sign_extension = snapshot.is_old_lavapipe,
                     .zero_factors = snapshot.is_old_lavapipe,
                     .rounding = snapshot.is_old_lavapipe,
                     .atomic_doubles = snapshot.is_old_lavapipe,
                     .fences = snapshot.is_old_lavapipe,
                     .negation = info.vendor == "NVIDIA",
                     // Vulkan lets any driver keep more precision than was asked for.
                     .round_trips = true,
                     .nan_comparisons = info.vendor == "NVIDIA",
                     .widths = info.vendor == "NVIDIA",
                     .mixed_comparisons = info.vendor == "NVIDIA",
                     .single_cells = info.vendor == "NVIDIA",
                     .paired_conditions = info.vendor == "NVIDIA",
                     .uniform_reads = snapshot.is_new_lavapipe}};
}

}  // namespace weft::vulkan
