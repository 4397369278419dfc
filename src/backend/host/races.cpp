#include "backend/host/races.hpp"

#include <fmt/format.h>

namespace weft::host {

RaceDetector::RaceDetector(const CompiledKernel& kernel) : kernel_(kernel), cells_(kernel.module.nodes.size()) {
  ir::walk(kernel.module, ir::root_block, [&](ir::Id id, const ir::Node& node) {
    if (node.code == ir::Code::shared_array) cells_[id].resize(node.value);
  });
}

void RaceDetector::join_subgroup(std::uint32_t subgroup) {
  subgroup_ = subgroup;
  subgroup_joined_ = ++clock_;
}

RaceDetector::Kind RaceDetector::kind_of(const ir::Node& node) {
  if (node.code == ir::Code::update) return node.atomic == AtomicOp::load ? atomic_read : atomic_write;
  return node.code == ir::Code::read ? read : write;
}

bool RaceDetector::is_open(const Visit& visit) const {
  return visit.time >= group_joined_ && (visit.time >= subgroup_joined_ || visit.thread / kernel_.lanes != subgroup_);
}

std::optional<std::string> RaceDetector::access(ir::Id id, const std::uint32_t* indices) {
  constexpr std::array<std::array<bool, kinds>, kinds> conflicts{
      {{false, true, false, true}, {true, true, true, true}, {false, true, false, false}, {true, true, false, false}}};
  const Kind kind = kind_of(kernel_.module[id]);
  std::vector<Cell>& cells = cells_[kernel_.module[id].operands[ir::memory_operand]];
  for (std::uint32_t lane = 0; lane < kernel_.lanes; ++lane) {
    if (indices[lane] == no_index) continue;
    Cell& cell = cells[indices[lane]];
    const Visit now{clock_, (subgroup_ * kernel_.lanes) + lane, id};
    for (std::size_t other = 0; other < kinds; ++other) {
      if (!conflicts[kind][other]) continue;
      for (const Visit& earlier : cell[other]) {
        if (is_open(earlier) && earlier.thread != now.thread) return describe(earlier, now, indices[lane]);
      }
    }
    auto& [first, second] = cell[kind];
    if (!is_open(first)) {
      first = now;
    } else if (first.thread != now.thread) {
      second = now;
    }
  }
  return std::nullopt;
}

std::string RaceDetector::describe(const Visit& earlier, const Visit& later, std::uint32_t index) const {
  const ir::Module& module = kernel_.module;
  const auto text = [&](const Visit& visit) {
    constexpr std::array<std::string_view, kinds> verbs{"reads", "writes", "atomically reads", "atomically writes"};
    const ir::Node& node = module[visit.node];
    return fmt::format("thread {} {} it at {}", visit.thread, verbs[kind_of(node)], module.sites[node.site].text());
  };
  return fmt::format("a race on word {} of a Shared: {}, and {}, with no barrier between", index, text(earlier),
                     text(later));
}

}  // namespace weft::host
