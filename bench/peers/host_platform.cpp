#include <cstring>
#include <new>

#include "peers/peer.hpp"

namespace weft::bench {
namespace {

constexpr std::align_val_t page{4096};

class HostPlatform : public Platform {
 public:
  bool open(const std::string& /*device_name*/, bool is_cpu) override { return is_cpu; }
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    return {operator new(bytes, page), [](void* memory) { operator delete(memory, page); }};
  }
  void copy(const void* from, void* to, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void fill(void* to, int byte, std::size_t bytes) override { std::memset(to, byte, bytes); }
  void wait() override {}
};

}  // namespace

Module* weft_bench_module() {
  static HostPlatform platform;
  static Module module{platform, {}};
  return &module;
}

}  // namespace weft::bench
