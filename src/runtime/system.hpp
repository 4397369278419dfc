// Everything that differs between operating systems.
#pragma once

#include <filesystem>
#include <string>

namespace weft::runtime {

/// Empty if it is not set.
std::string environment(const char* name);

/// Where this user's programs keep their caches; empty if there is no such place.
std::filesystem::path user_cache_folder();

/// The loader's vkGetInstanceProcAddr; null if no loader is installed. The library stays loaded.
void* find_vulkan_entry_point();

}  // namespace weft::runtime
