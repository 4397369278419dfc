#include "backend/host/test_mode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <utility>

#include "backend/host/races.hpp"

namespace weft::host {

/// A NaN as a float and as a double, and as an integer far from any count or index.
constexpr std::uint32_t poison = 0x7ff7a5c3;

/// The groups of a launch that have yet to start. It steps through them by a stride that shares no factor with their
/// number, which takes no memory however many they are.
class Schedule {
 public:
  Schedule(std::uint64_t groups, std::uint64_t seed) : random(seed), groups_(groups) {
    next_ = random() % groups;
    stride_ = random() % groups;
    while (std::gcd(stride_, groups) != 1) ++stride_;
    hold_from_ = random() % ((groups + 1) / 2);
  }

  std::optional<std::uint64_t> next_group() {
    if (started_ == groups_) return std::nullopt;
    ++started_;
    return next_ = (next_ + stride_) % groups_;
  }

  /// True once in a launch.
  bool claim_hold() { return started_ > hold_from_ && !std::exchange(held_, true); }

  std::mt19937_64 random;
  std::string race;

 private:
  std::uint64_t groups_;
  std::uint64_t next_ = 0;
  std::uint64_t stride_ = 0;
  std::uint64_t started_ = 0;
  std::uint64_t hold_from_ = 0;
  bool held_ = false;
};

/// Runs groups one after another, and answers their hooks.
class Observer {
 public:
  Observer(const CompiledKernel& kernel, const Call& call, Schedule& schedule)
      : kernel_(kernel),
        call_(call),
        schedule_(schedule),
        memory_(scratch_.for_kernel(kernel)),
        races_(kernel),
        order_(kernel.subgroups) {
    std::iota(order_.begin(), order_.end(), 0U);
    call_.observer = this;
    call_.take_turn = [](Observer* self, std::uint32_t turn) { return self->take_turn(turn); };
    call_.observe = [](Observer* self, ir::Id id, const std::uint32_t* indices) { self->observe(id, indices); };
  }

  /// `stand_in` runs the other groups while one is held.
  void run_remaining_groups(Observer* stand_in) {
    stand_in_ = stand_in;
    while (const std::optional<std::uint64_t> group = schedule_.next_group()) {
      group_ = *group;
      for (std::size_t at = 0; at < memory_.size(); at += sizeof(poison)) {
        std::memcpy(&memory_[at], &poison, sizeof(poison));
      }
      run_groups(kernel_, call_, group_, group_ + 1, memory_.data());
    }
  }

 private:
  std::uint32_t take_turn(std::uint32_t turn) {
    if (turn == 0) {
      std::ranges::shuffle(order_, schedule_.random);
      races_.join_group();
    }
    subgroup_ = order_[turn];
    races_.join_subgroup(subgroup_);
    return subgroup_;
  }

  void observe(ir::Id id, const std::uint32_t* indices) {
    const ir::Module& module = kernel_.module;
    if (module[id].code == ir::Code::barrier) {
      races_.join_subgroup(subgroup_);
    } else if (indices == nullptr) {
      const bool on_argument = module.operand(module[id], ir::memory_operand).value < module.parameters.size();
      if (on_argument && schedule_.claim_hold()) stand_in_->run_remaining_groups(nullptr);
    } else if (schedule_.race.empty()) {
      if (const auto race = races_.access(id, indices)) schedule_.race = fmt::format("group {}: {}", group_, *race);
    }
  }

  const CompiledKernel& kernel_;
  Call call_;
  Schedule& schedule_;
  Scratch scratch_;
  std::span<std::byte> memory_;
  RaceDetector races_;
  std::vector<std::uint32_t> order_;  // Of the subgroups.
  Observer* stand_in_ = nullptr;
  std::uint64_t group_ = 0;
  std::uint32_t subgroup_ = 0;
};

std::string run_in_test_mode(const CompiledKernel& kernel, const Call& call, std::uint64_t seed) {
  Schedule schedule(count_groups(call), seed);
  Observer stand_in(kernel, call, schedule);
  Observer(kernel, call, schedule).run_remaining_groups(&stand_in);
  return schedule.race;
}

}  // namespace weft::host
