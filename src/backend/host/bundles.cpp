#include "backend/host/bundles.hpp"

#include <algorithm>
#include <utility>

#include "ir/evaluate.hpp"

namespace weft::host {
namespace {

using ir::Code;
using ir::Node;

/// Bounds the work of comparing each access with those before it.
constexpr std::size_t max_pending_accesses = 64;
/// Keeps the accesses of a bundle within the margin of `ir::huge_length`.
constexpr std::int64_t max_added = 1 << 14;

/// An index as a node and a small constant that is added to it.
std::pair<ir::Id, std::int64_t> split_index(const ir::Module& module, const Node& access) {
  const Node& index = module.operand(access, ir::index_operand);
  if (index.code == Code::compute && index.op == Op::add && module.operand(index, 1).code == Code::constant) {
    const std::int64_t added = ir::sign_extend(index.type, module.operand(index, 1).value);
    if (added > -max_added && added < max_added) return {index.operands[0], added};
  }
  return {access.operands[ir::index_operand], 0};
}

/// For one thread. The accesses of two threads have no order to keep, with no barrier between them.
bool may_overlap(const ir::Module& module, const Node& a, const Node& b) {
  if (const auto gap = bytes_between(module, a, b)) return *gap < a.access.size && -*gap < b.access.size;
  const Node& first = module.operand(a, ir::memory_operand);
  const Node& second = module.operand(b, ir::memory_operand);
  return &first == &second ||
         (first.code == Code::buffer && second.code == Code::buffer && first.value == second.value);
}

bool fit_together(const ir::Module& module, const Plan& plan, const Node& a, const Node& b) {
  const auto same = [&](std::size_t operand) { return a.operands[operand] == b.operands[operand]; };
  if (a.code != b.code || a.access.size != b.access.size || !same(ir::guard_operand)) return false;
  // The observer is told of one index only.
  const bool keeps_index =
      plan.observed || module.layout.huge_globals || module.operand(a, 0).code == Code::local_array;
  if (keeps_index && !same(ir::index_operand)) return false;
  const std::optional<std::int64_t> gap = bytes_between(module, a, b);
  return gap && *gap != 0 && std::abs(*gap) < std::min(std::abs(lane_step(module, plan, a)), max_added);
}

void bundle_block(const ir::Module& module, const Plan& plan, const std::vector<ir::Id>& block,
                  std::vector<Bundle>& bundles) {
  std::vector<ir::Id> open;    // Where the bundles that may still grow are.
  std::vector<ir::Id> writes;  // Since there were none.
  for (const ir::Id id : block) {
    const Node& node = module[id];
    const bool plain = node.code == Code::read || node.code == Code::write;
    const bool fences = !plain && node.code != Code::store && ir::traits(node.code).effect == ir::Effect::effect;
    if (fences || open.size() + writes.size() > max_pending_accesses) open.clear();
    if (open.empty()) writes.clear();
    if (!plain) continue;

    // A read moves up to the first of its bundle, and a write down to the last. Neither may pass what it overlaps.
    const auto overlaps = [&](ir::Id other) { return may_overlap(module, module[other], node); };
    std::erase_if(
        open, [&](ir::Id at) { return module[at].code == Code::write && std::ranges::any_of(bundles[at], overlaps); });
    const bool may_join = node.code == Code::write || std::ranges::none_of(writes, overlaps);
    if (node.code == Code::write) writes.push_back(id);

    const auto home = std::ranges::find_if(open, [&](ir::Id at) {
      return std::ranges::all_of(bundles[at],
                                 [&](ir::Id other) { return fit_together(module, plan, module[other], node); });
    });
    if (may_join && home != open.end()) {
      bundles[*home].push_back(id);
      if (node.code == Code::write) std::swap(bundles[std::exchange(*home, id)], bundles[id]);
    } else {
      bundles[id] = {id};
      if (std::abs(lane_step(module, plan, node)) > node.access.size) open.push_back(id);
    }
  }
}

}  // namespace

std::int64_t lane_step(const ir::Module& module, const Plan& plan, const Node& access) {
  const std::int64_t step = plan.analysis.shapes[access.operands[ir::index_operand]].stride * access.access.stride;
  // The lanes of a local array's cell lie side by side.
  return module.operand(access, 0).code == Code::local_array ? (step * plan.lanes) + access.access.size : step;
}

std::optional<std::int64_t> bytes_between(const ir::Module& module, const Node& from, const Node& to) {
  const auto [from_index, from_added] = split_index(module, from);
  const auto [to_index, to_added] = split_index(module, to);
  if (from.operands[0] != to.operands[0] || from_index != to_index || from.access.stride != to.access.stride) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(to.access.offset - from.access.offset) +
         ((to_added - from_added) * to.access.stride);
}

std::vector<Bundle> find_bundles(const ir::Module& module, const Plan& plan) {
  std::vector<Bundle> bundles(module.nodes.size());
  for (const std::vector<ir::Id>& block : module.blocks) bundle_block(module, plan, block, bundles);
  return bundles;
}

}  // namespace weft::host
