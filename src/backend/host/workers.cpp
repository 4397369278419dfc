#include "backend/host/workers.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace weft::host {
namespace {

/// About ten microseconds. Less is finished before another thread could wake.
constexpr std::uint64_t least_shared_cost = 100'000;

}  // namespace

struct Workers::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

std::uint32_t available_threads() { return static_cast<std::uint32_t>(tbb::info::default_concurrency()); }

Workers::Workers(std::uint32_t threads)
    : threads_(threads), arena_(std::make_unique<Arena>(static_cast<int>(threads))) {}

Workers::~Workers() = default;

void Workers::run(const CompiledKernel& kernel, const Call& call) {
  spread(count_groups(call), kernel.group_cost, [&](std::uint64_t begin, std::uint64_t end) {
    thread_local Scratch scratch;
    run_groups(kernel, call, begin, end, scratch.for_kernel(kernel).data());
  });
}

void Workers::spread(std::uint64_t count, std::optional<std::uint64_t> cost,
                     FunctionRef<void(std::uint64_t, std::uint64_t)> body) {
  const std::uint64_t grain = cost ? (least_shared_cost / *cost) + 1 : 1;
  if (threads_ == 1 || count <= grain) {
    body(0, count);
    return;
  }
  // Cancelling a task of the user's must not cut the launch short, and all threads must round as the caller does.
  tbb::task_group_context context(tbb::task_group_context::isolated, tbb::task_group_context::fp_settings);
  arena_->execute([&] {
    tbb::parallel_for(
        tbb::blocked_range<std::uint64_t>(0, count, grain),
        [&](const tbb::blocked_range<std::uint64_t>& range) { body(range.begin(), range.end()); }, context);
  });
}

}  // namespace weft::host
