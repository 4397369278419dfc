#include "api/kernel_cache.hpp"

#include <mutex>
#include <unordered_map>

#include "ir/hash.hpp"

namespace weft {

const AnyKernel& cached_kernel(KernelKind kind, std::string_view name, std::initializer_list<std::uint64_t> key,
                               FunctionRef<void()> body, Where where) {
  ir::Hasher hasher;
  hasher.add_text(name);
  for (const std::uint64_t part : key) hasher.add(part);
  const ir::Hash hash = hasher.finish();

  // Never destroyed, so that other statics may run algorithms as they are.
  static auto& kernels = *new std::unordered_map<ir::Hash, AnyKernel, ir::Hash::Fold>;
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (const auto found = kernels.find(hash); found != kernels.end()) return found->second;
  lock.unlock();
  AnyKernel traced(kind, body, {.name = std::string(name)}, where);
  lock.lock();
  return kernels.try_emplace(hash, std::move(traced)).first->second;
}

}  // namespace weft
