#include "runtime/system.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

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

void* open_library(const char* file) { return dlopen(file, RTLD_LAZY | RTLD_LOCAL); }

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

const Processor& processor() {
  static const Processor first = [] {
    Processor found;
    std::ifstream description("/proc/cpuinfo");
    for (std::string line; std::getline(description, line) && !line.empty();) {
      const std::string value = line.substr(std::min(line.find(':') + 2, line.size()));
      if (line.starts_with("model name")) found.name = value;
      if (line.starts_with("vendor_id")) found.vendor = value;
    }
    return found;
  }();
  return first;
}

std::vector<bool> allowed_cores() {
  std::vector<bool> allowed(static_cast<std::size_t>(sysconf(_SC_NPROCESSORS_CONF)), true);
#ifdef __linux__
  if (cpu_set_t set; sched_getaffinity(0, sizeof(set), &set) == 0) {
    allowed.resize(CPU_SETSIZE);
    for (std::size_t core = 0; core < allowed.size(); ++core) allowed[core] = CPU_ISSET(core, &set);
  }
#endif
  return allowed;
}

std::uint64_t physical_memory() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)); }

std::byte* allocate_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(pages, bytes, MADV_HUGEPAGE);
#endif
  return static_cast<std::byte*>(pages);
}

void free_pages(std::byte* pages, std::size_t bytes) { munmap(pages, bytes); }

void* find_vulkan_entry_point() {
#ifdef __APPLE__
  void* library = open_library("libvulkan.1.dylib");
#else
  void* library = open_library("libvulkan.so.1");
#endif
  return library != nullptr ? find_symbol(library, "vkGetInstanceProcAddr") : nullptr;
}

}  // namespace weft::runtime
