// weft/vulkan.hpp.
#include <fmt/format.h>

#include "backend/vulkan/device.hpp"
#include "backend/vulkan/features.hpp"
#include "backend/vulkan/memory.hpp"
#include "runtime/embedded.hpp"
#include "weft/error.hpp"

namespace weft::vulkan {
namespace {

SharableBackend& backend_of(const runtime::Context& context) {
  auto* backend = dynamic_cast<SharableBackend*>(context.backend.get());
  if (backend == nullptr) throw InvalidArgument(fmt::format("{} is not a Vulkan device", context.info().id));
  return *backend;
}

void require(bool given, std::string_view what) {
  if (!given) throw InvalidArgument(fmt::format("the Vulkan {} is null", what));
}

std::shared_ptr<const Instance> borrow_instance(const Handles& handles, std::shared_ptr<void> owner) {
  require(handles.find != nullptr, "function loader");
  require(handles.instance != nullptr, "instance");
  require(handles.physical != nullptr, "physical device");
  return std::make_shared<Instance>(handles.find, std::shared_ptr<VkInstance_T>(std::move(owner), handles.instance));
}

Snapshot usable(Snapshot snapshot) {
  const DeviceInfo& info = snapshot.info;
  if (!info.problem.empty()) throw Unsupported(fmt::format("cannot use {}: {}", info.name, info.problem));
  return snapshot;
}

}  // namespace

DeviceFeatures wanted_features(PFN_vkGetInstanceProcAddr find, VkInstance instance, VkPhysicalDevice physical) {
  return features_to_enable(usable(take_snapshot(*borrow_instance({find, instance, physical}, {}), physical, {})));
}

Device adopt(const Handles& handles, const VkDeviceCreateInfo& created_with, std::shared_ptr<void> owner) {
  const std::shared_ptr<const Instance> instance = borrow_instance(handles, std::move(owner));
  require(handles.device != nullptr, "device");
  require(handles.queue != nullptr, "queue");
  const Snapshot snapshot = usable(take_snapshot(*instance, handles.physical, "vulkan:adopted",
                                                 Given{enabled_features(created_with), handles.queue_family}));
  const Device device(std::make_shared<runtime::Context>(open_device(instance, snapshot, &handles)));
  share(device);
  return device;
}

Handles share(const Device& device) {
  runtime::Context& context = *device.context();
  SharableBackend& backend = backend_of(context);
  context.queue.submit_eagerly([&] { backend.share_queue(); });
  const LogicalDevice& own = backend.logical();
  return {own.instance->find, own.instance->handle(),    own.snapshot.physical,
          own.handle,         own.snapshot.queue_family, own.queue};
}

AnySlice wrap(const Device& device, Type type, VkBuffer buffer, VkDeviceSize offset, std::size_t size) {
  require(buffer != VK_NULL_HANDLE, "buffer");
  const runtime::Block block = describe_buffer(backend_of(*device.context()).logical(), buffer);
  if (type.size() == 0 || offset > block.size || size > (block.size - offset) / type.size()) {
    throw InvalidArgument(fmt::format("{} elements of {} at byte {} do not fit in a buffer of at most {} bytes", size,
                                      type.name(), offset, block.size));
  }
  if (block.address % ir::wide_access_bytes != 0 || offset % type.alignment() != 0) {
    throw InvalidArgument(fmt::format("a buffer at address {:#x} must be aligned to {} bytes, and its offset {} to {}",
                                      block.address, ir::wide_access_bytes, offset, type.alignment()));
  }
  return {device.context()->foreign_memory(block), offset, type, size};
}

Range range_of(const AnySlice& slice) {
  backend_of(runtime::context_of(slice));
  const runtime::Location location = runtime::location_of(slice);
  return {buffer_of(location), location.offset, slice.capacity_bytes(), location.address()};
}

Recorded record(const Device& device, VkCommandBuffer commands, FunctionRef<void()> work, const Stages& stages) {
  runtime::Context& context = *device.context();
  SharableBackend& backend = backend_of(context);
  require(commands != nullptr, "command buffer");
  const auto embedded = std::make_shared<runtime::Embedded>(device.context(), work);
  context.queue.exclusively([&] { backend.record_into(commands, stages, embedded->flag(), [&] { embedded->add(); }); });
  return embedded;
}

}  // namespace weft::vulkan
