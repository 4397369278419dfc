// Cutting groups at barriers. One core runs a whole group: each subgroup in turn runs up to its next barrier, and
// resumes there when the others have arrived. What it needs across the barrier waits in a frame of its own.
#pragma once

#include <optional>
#include <vector>

#include "backend/host/lanes.hpp"

namespace weft::host {

constexpr std::size_t scratch_alignment = 64;

/// The memory of a running group: its shared arrays, then the frames. A frame starts with the u32 number of the
/// barrier at which its subgroup waits, and holds its local arrays too.
struct ScratchLayout {
  bool cut = false;  ///< There are several subgroups, and a barrier that joins them.
  std::uint64_t shared_bytes = 0;
  std::uint64_t frame_bytes = 0;
  std::uint64_t bytes = 0;  ///< In all. Unless the group is cut, its subgroups use one frame in turn.
  /// By node: where a shared array is in the scratch, or anything else in the frame.
  std::vector<std::optional<std::uint64_t>> offsets;
};

inline bool joins_group(const ir::Node& node) { return node.code == ir::Code::barrier && node.scope == Scope::group; }

/// Whether a node's value follows from the launch and the subgroup alone, so that it is found afresh after a barrier.
bool is_ambient(const ir::Node& node);

ScratchLayout lay_out_scratch(const ir::Module& module, const Lifetimes& lifetimes, const Lanes& analysis,
                              std::uint32_t lanes);

}  // namespace weft::host
