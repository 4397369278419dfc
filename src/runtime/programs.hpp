// Kernels as traced, and as compiled for one device.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "runtime/backend.hpp"

namespace weft::runtime {

/// A valid module in the source form. It may hold dead code.
class KernelSource {
 public:
  /// Throws CompileError.
  explicit KernelSource(ir::Module traced);

  ir::Module module;
  ir::Hash hash;
  std::vector<bool> writes;  ///< By parameter.
};

struct Program {
  ir::Interface interface;
  const Executable* executable = nullptr;
};

/// Compiles each kernel once for each variant. Programs last as long as the device. Safe from many threads.
class Programs {
 public:
  explicit Programs(Backend& backend) : backend_(backend), disk_(DiskCache::from_environment()) {}

  const Program& get(const KernelSource& source, const ir::Variant& variant);
  void add_to(Counters& counters) const;

 private:
  /// A map whose values are each made once, with no lock on the others meanwhile.
  template <class T>
  class MadeOnce {
   public:
    template <class Make>
    const T& get(ir::Hash key, const Make& make) {
      std::unique_lock map_lock(mutex_);
      Entry& entry = entries_[key];
      map_lock.unlock();
      const std::scoped_lock entry_lock(entry.mutex);
      if (!entry.value) entry.value = make();
      return *entry.value;
    }

   private:
    struct Entry {
      std::mutex mutex;
      std::unique_ptr<T> value;
    };
    std::mutex mutex_;
    std::unordered_map<ir::Hash, Entry, ir::Hash::Fold> entries_;
  };

  std::unique_ptr<Executable> compile(const ir::Module& source, const ir::Module& lowered);

  Backend& backend_;
  DiskCache disk_;
  MadeOnce<Executable> executables_;  // By lowered code, which many variants may share.
  MadeOnce<Program> programs_;
  std::atomic<std::uint64_t> compilations_ = 0;
  std::atomic<std::uint64_t> disk_hits_ = 0;
};

}  // namespace weft::runtime
