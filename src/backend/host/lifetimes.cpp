#include "backend/host/lifetimes.hpp"

#include <algorithm>
#include <span>

namespace weft::host {
namespace {

void number(const ir::Module& module, ir::BlockId block, std::uint32_t& position, Lifetimes& lifetimes) {
  for (const ir::Id id : module.blocks[block]) {
    lifetimes.start[id] = ++position;
    if (!ir::has_blocks(module[id].code)) continue;
    for (const ir::BlockId inner : module[id].blocks) number(module, inner, position, lifetimes);
  }
  lifetimes.block_end[block] = ++position;
}

}  // namespace

Lifetimes find_lifetimes(const ir::Module& module) {
  Lifetimes lifetimes;
  lifetimes.start.resize(module.nodes.size());
  lifetimes.end.resize(module.nodes.size());
  lifetimes.block_end.resize(module.blocks.size());
  std::uint32_t position = 0;
  number(module, ir::root_block, position, lifetimes);

  std::vector<ir::Id> loops;  // Those around the node, outermost first.
  const auto loop_end = [&](ir::Id loop) { return lifetimes.block_end[module[loop].blocks[1]]; };
  ir::walk(module, ir::root_block, [&](ir::Id id, const ir::Node& node) {
    while (!loops.empty() && loop_end(loops.back()) < lifetimes.start[id]) loops.pop_back();
    for (const ir::Id used : std::span(node.operands).subspan(node.code == ir::Code::store ? 1 : 0)) {
      const auto loop =
          std::ranges::find_if(loops, [&](ir::Id l) { return lifetimes.start[l] > lifetimes.start[used]; });
      lifetimes.end[used] = std::max(lifetimes.end[used], loop != loops.end() ? loop_end(*loop) : lifetimes.start[id]);
    }
    if (node.code == ir::Code::loop) loops.push_back(id);
  });
  return lifetimes;
}

}  // namespace weft::host
