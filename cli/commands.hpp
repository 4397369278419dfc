// What the subcommands do, once their options have been parsed. Each throws if it fails.
#pragma once

#include <filesystem>
#include <string>

#include "weft/device.hpp"

namespace weft::cli {

/// The best device if `id` is empty.
Device open_device(const std::string& id);
/// Says so on standard error if the device is a software Vulkan driver.
void note_if_software(const Device& device);

/// Every device if `id` is empty.
void list_devices(const std::string& id);
void demo(const Device& device, const std::filesystem::path& output);

}  // namespace weft::cli
