#include "ir/passes/access_runs.hpp"

#include <algorithm>
#include <bit>

#include "ir/ranges.hpp"

namespace weft::ir {
namespace {

/// Bounds the work for each access in a long kernel.
constexpr std::size_t max_open_runs = 64;

bool overlaps_any(const std::vector<PlacedAccess>& others, const PlacedAccess& access) {
  return std::ranges::any_of(others, [&](const PlacedAccess& other) {
    return other.offset < access.offset + access.size && access.offset < other.offset + other.size;
  });
}

class RunFinder {
 public:
  RunFinder(const Module& module, std::uint32_t max_alignment)
      : module_(module), max_alignment_(max_alignment), zeros_(known_trailing_zeros(module)) {}

  std::vector<AccessRun> run() {
    scan(root_block);
    return std::move(runs_);
  }

 private:
  struct OpenRun {
    std::size_t run;
    std::vector<PlacedAccess> written_since;  // Reads of these bytes cannot move up to the start of the run.
  };

  void scan(BlockId block) {
    std::vector<OpenRun> open;
    for (const Id id : module_.blocks[block]) {
      const Node& node = module_[id];
      if (node.code == Code::read || node.code == Code::write) {
        add(open, id, node);
        continue;
      }
      close_before(open, node);
      for (std::size_t i = 0; i < 2 && has_blocks(node.code); ++i) {
        walk(module_, node.blocks[i], [&](Id, const Node& inner) { close_before(open, inner); });
        scan(node.blocks[i]);
      }
    }
  }

  bool may_overlap(Id a, Id b) const {
    return a == b ||
           (module_[a].code == Code::buffer && module_[b].code == Code::buffer && module_[a].value == module_[b].value);
  }

  bool conflicts(const AccessRun& run, const Node& access) const {
    return (run.code == Code::write || access.code != Code::read) &&
           may_overlap(run.origin.memory, access.operands[memory_operand]);
  }

  void close_before(std::vector<OpenRun>& open, const Node& node) const {
    if (node.code == Code::barrier || is_jump(node.code) || node.order != MemoryOrder::relaxed) open.clear();
    if (is_access(node.code))
      std::erase_if(open, [&](const OpenRun& entry) { return conflicts(runs_[entry.run], node); });
  }

  void add(std::vector<OpenRun>& open, Id id, const Node& node) {
    AccessRun alone = describe(id, node);
    const PlacedAccess access = alone.accesses[0];
    const auto is_same_kind = [&](const AccessRun& run) {
      return run.code == alone.code && run.origin == alone.origin && run.guard == alone.guard;
    };
    std::erase_if(open, [&](const OpenRun& entry) {
      const AccessRun& run = runs_[entry.run];
      if (run.origin != alone.origin) return conflicts(run, node);
      if (run.code == Code::write) return overlaps_any(run.accesses, access);
      return is_same_kind(run) && overlaps_any(entry.written_since, access);
    });
    const auto same = std::ranges::find_if(open, [&](const OpenRun& entry) { return is_same_kind(runs_[entry.run]); });
    for (OpenRun& entry : open) {
      const AccessRun& run = runs_[entry.run];
      if (node.code != Code::write || run.code != Code::read || run.origin != alone.origin) continue;
      entry.written_since.push_back(access);
      if (same == open.end()) continue;
      // Writes from before the reads began may move down to this one.
      const std::vector<PlacedAccess>& earlier = runs_[same->run].accesses;
      if (earlier.back().id > run.accesses[0].id) continue;
      entry.written_since.append_range(earlier);
    }

    const Node& memory = module_[alone.origin.memory];
    if (memory.code != Code::buffer && (memory.code != Code::shared_array || memory.access.size != 4)) return;
    if (same != open.end()) {
      runs_[same->run].accesses.push_back(access);
      return;
    }
    if (open.size() == max_open_runs) open.erase(open.begin());
    open.push_back({runs_.size(), {}});
    runs_.push_back(std::move(alone));
  }

  AccessRun describe(Id id, const Node& node) const {
    Origin origin{
        .memory = node.operands[memory_operand], .index = node.operands[index_operand], .stride = node.access.stride};
    const Node& index = module_[origin.index];
    std::uint64_t constant = 0;
    if (index.code == Code::constant) {
      constant = index.value;
      origin.index = 0;
    } else if (index.code == Code::compute && index.op == Op::add && module_.operand(index, 1).code == Code::constant) {
      constant = module_.operand(index, 1).value;
      origin.index = index.operands[0];
    }
    // The index may wrap where an address does not, so only the bits that cannot carry move into the offset.
    const unsigned zeros = origin.index == 0 ? 32 : std::min<unsigned>(zeros_[origin.index], 32);
    const std::uint64_t low_bits = constant & ((std::uint64_t{1} << zeros) - 1);
    origin.bias = constant - low_bits;

    const Node& memory = module_[origin.memory];
    const bool in_buffer = memory.code == Code::buffer;
    const unsigned step_zeros = std::min(zeros + static_cast<unsigned>(std::countr_zero(origin.stride)), 31U);
    const std::uint32_t alignment =
        std::min({in_buffer ? memory.access.size : max_alignment_, max_alignment_, 1U << step_zeros});
    return {.code = node.code,
            .origin = origin,
            .guard = node.operands[guard_operand],
            .alignment = alignment,
            .residue = memory.access.offset % alignment,
            .accesses = {{id, node.access.offset + (low_bits * origin.stride), node.access.size}}};
  }

  const Module& module_;
  std::uint32_t max_alignment_;
  std::vector<std::uint8_t> zeros_;
  std::vector<AccessRun> runs_;
};

}  // namespace

std::vector<AccessRun> find_access_runs(const Module& module, std::uint32_t max_alignment) {
  return RunFinder(module, max_alignment).run();
}

}  // namespace weft::ir
