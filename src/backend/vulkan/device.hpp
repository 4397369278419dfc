#pragma once

#include "backend/vulkan/logical_device.hpp"
#include "runtime/backend.hpp"

namespace weft::vulkan {

/// What an application that uses Vulkan itself needs of the back end.
class SharableBackend : public runtime::Backend {
 public:
  virtual const LogicalDevice& logical() const = 0;

  // These are called by one thread at a time, like those that add commands.

  /// From now on each batch waits for all earlier commands on the queue, and all later ones wait for it.
  virtual void share_queue() = 0;
  /// Sends the commands that `add` adds to an application's buffer, and then sets the word at `flag`, if any, to 1.
  virtual void record_into(VkCommandBuffer commands, const Stages& stages, runtime::Location flag,
                           FunctionRef<void()> add) = 0;
};

std::unique_ptr<runtime::Backend> open_device(std::shared_ptr<const Instance> instance, Snapshot snapshot,
                                              const Handles* adopted = nullptr);

}  // namespace weft::vulkan
