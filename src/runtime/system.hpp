// Everything that differs between operating systems.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace weft::runtime {

/// Empty if it is not set.
std::string environment(const char* name);

/// Where this user's programs keep their caches; empty if there is no such place.
std::filesystem::path user_cache_folder();

/// Null if it cannot be loaded. It stays loaded, and its symbols are its own.
void* open_library(const char* file);
void* find_symbol(void* library, const char* name);

struct Processor {
  std::string name = "CPU";
  std::string vendor;
};
const Processor& processor();
/// Whether this thread may run on each core. All processes of a machine get a list of one length.
std::vector<bool> allowed_cores();

/// In bytes.
std::uint64_t physical_memory();
/// Whole pages, and large ones if it can; null if there are not enough.
std::byte* allocate_pages(std::size_t bytes);
void free_pages(std::byte* pages, std::size_t bytes);

/// The loader's vkGetInstanceProcAddr; null if no loader is installed. The library stays loaded.
void* find_vulkan_entry_point();

}  // namespace weft::runtime
