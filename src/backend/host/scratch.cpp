#include "backend/host/scratch.hpp"

#include <algorithm>
#include <bit>

namespace weft::host {
namespace {

using ir::Code;

std::uint64_t round_up(std::uint64_t bytes, std::uint64_t step) { return (bytes + step - 1) / step * step; }

/// Adds `bytes` to `total`, and gives where they start.
std::uint64_t reserve(std::uint64_t& total, std::uint64_t bytes) {
  const std::uint64_t offset = round_up(total, std::min(std::bit_ceil(bytes), std::uint64_t{scratch_alignment}));
  total = offset + bytes;
  return offset;
}

}  // namespace

bool is_ambient(const ir::Node& node) {
  return node.code == Code::constant || node.code == Code::argument || node.code == Code::builtin ||
         node.code == Code::shared_array || node.code == Code::local_array;
}

ScratchLayout lay_out_scratch(const ir::Module& module, const Lifetimes& lifetimes, const Lanes& analysis,
                              std::uint32_t lanes) {
  const std::uint64_t subgroups = round_up(module.layout.threads, lanes) / lanes;
  std::vector<std::uint32_t> barriers;
  ir::walk(module, ir::root_block, [&](ir::Id id, const ir::Node& node) {
    if (subgroups > 1 && joins_group(node)) barriers.push_back(lifetimes.start[id]);
  });
  const auto spans_barrier = [&](ir::Id id) {
    const auto next = std::ranges::upper_bound(barriers, lifetimes.start[id]);
    return next != barriers.end() && *next < lifetimes.end[id];
  };

  ScratchLayout layout{.cut = !barriers.empty(), .offsets = {}};
  layout.offsets.resize(module.nodes.size());
  if (layout.cut) reserve(layout.frame_bytes, sizeof(std::uint32_t));
  ir::walk(module, ir::root_block, [&](ir::Id id, const ir::Node& node) {
    if (node.code == Code::shared_array) {
      layout.offsets[id] = reserve(layout.shared_bytes, node.value * node.access.size);
    } else if (node.code == Code::local_array) {
      layout.offsets[id] = reserve(layout.frame_bytes, node.value * node.access.size * lanes);
    } else if (!is_ambient(node) && spans_barrier(id)) {
      const std::uint64_t size = node.code == Code::buffer ? sizeof(void*) : node.type.size();
      layout.offsets[id] = reserve(layout.frame_bytes, analysis.shapes[id].kind == Shape::linear ? size : size * lanes);
    }
  });
  layout.shared_bytes = round_up(layout.shared_bytes, scratch_alignment);
  layout.frame_bytes = round_up(layout.frame_bytes, scratch_alignment);
  layout.bytes = layout.shared_bytes + (layout.frame_bytes * (layout.cut ? subgroups : 1));
  return layout;
}

}  // namespace weft::host
