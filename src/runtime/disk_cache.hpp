// Compiled kernels, kept between processes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "ir/hash.hpp"

namespace weft::runtime {

/// One file an entry. Any number of threads and processes may share a folder. The cache is only ever a shortcut,
/// so a damaged file is a miss, and a folder that cannot be written is no error.
class DiskCache {
 public:
  /// When the files pass `max_bytes`, the least recently used are removed. A limit of 0 turns the cache off.
  DiskCache(std::filesystem::path folder, std::uint64_t max_bytes);
  /// As WEFT_CACHE_DIR and WEFT_CACHE_MB say, or 256 MiB in the user's cache folder.
  static DiskCache from_environment();

  /// The key must cover all that the entry depends on: the code, the compiler and the hardware.
  std::optional<std::vector<std::byte>> load(ir::Hash key) const;
  void store(ir::Hash key, std::span<const std::byte> contents) const;

 private:
  std::filesystem::path path_of(ir::Hash key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uint64_t max_bytes_;
};

}  // namespace weft::runtime
