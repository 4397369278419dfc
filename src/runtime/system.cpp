#include "runtime/system.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace weft::runtime {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path user_cache_folder() {
  if (std::filesystem::path folder = environment("XDG_CACHE_HOME"); folder.is_absolute()) return folder;
  const std::filesystem::path home = environment("HOME");
  return home.empty() ? home : home / ".cache";
}

void* find_vulkan_entry_point() {
#ifdef __APPLE__
  void* library = dlopen("libvulkan.1.dylib", RTLD_NOW | RTLD_LOCAL);
#else
  void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
#endif
  return library != nullptr ? dlsym(library, "vkGetInstanceProcAddr") : nullptr;
}

}  // namespace weft::runtime
