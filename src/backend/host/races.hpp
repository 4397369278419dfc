// Finds races on the memory of one group: two threads reach one cell with no barrier between them, and one of them
// writes. Two atomic operations do not race.
#pragma once

#include <optional>
#include <string>

#include "backend/host/compiled.hpp"

namespace weft::host {

/// It counts on each subgroup running from one barrier of the group to the next without a break.
class RaceDetector {
 public:
  explicit RaceDetector(const CompiledKernel& kernel);

  /// A group starts, or passes a barrier.
  void join_group() { group_joined_ = ++clock_; }
  /// A subgroup's turn starts, or it passes a barrier of its own.
  void join_subgroup(std::uint32_t subgroup);
  /// Takes each lane's index, or `no_index`. Describes the first race that the access completes.
  std::optional<std::string> access(ir::Id id, const std::uint32_t* indices);

 private:
  enum Kind : std::uint8_t { read, write, atomic_read, atomic_write, kinds };

  struct Visit {
    std::uint64_t time = 0;
    std::uint32_t thread = 0;
    ir::Id node = 0;
  };
  /// By kind, the first visit that no barrier has yet put behind us, and one by another thread.
  using Cell = std::array<std::array<Visit, 2>, kinds>;

  static Kind kind_of(const ir::Node& node);
  bool is_open(const Visit& visit) const;
  std::string describe(const Visit& earlier, const Visit& later, std::uint32_t index) const;

  const CompiledKernel& kernel_;
  std::vector<std::vector<Cell>> cells_;  // By shared array's node.
  std::uint64_t clock_ = 0;
  std::uint64_t group_joined_ = 0;
  std::uint64_t subgroup_joined_ = 0;
  std::uint32_t subgroup_ = 0;
};

}  // namespace weft::host
