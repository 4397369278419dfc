// Finds the accesses that could all happen at once: they differ only by a constant offset, and nothing between them
// could tell if the reads all moved to the first, or the writes to the last.
#pragma once

#include <vector>

#include "ir/ir.hpp"

namespace weft::ir {

/// memory + (index + bias) * stride, to which each access of a run adds its offset.
struct Origin {
  Id memory = 0;
  Id index = 0;  ///< 0 stands for zero.
  std::uint64_t bias = 0;
  std::uint32_t stride = 0;

  friend bool operator==(const Origin&, const Origin&) = default;
};

struct PlacedAccess {
  Id id = 0;
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
};

struct AccessRun {
  Code code = Code::read;
  Origin origin = {};
  Id guard = 0;
  /// The origin is `residue` past a multiple of `alignment`.
  std::uint32_t alignment = 1;
  std::uint64_t residue = 0;
  std::vector<PlacedAccess> accesses = {};  ///< In program order. Writes do not overlap.
};

/// Covers buffers, and group arrays of words.
std::vector<AccessRun> find_access_runs(const Module& module, std::uint32_t max_alignment);

}  // namespace weft::ir
