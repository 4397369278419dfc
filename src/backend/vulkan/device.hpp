#pragma once

#include "backend/vulkan/snapshot.hpp"
#include "runtime/backend.hpp"

namespace weft::vulkan {

std::unique_ptr<runtime::Backend> open_device(std::shared_ptr<const Instance> instance, Snapshot snapshot);

}  // namespace weft::vulkan
