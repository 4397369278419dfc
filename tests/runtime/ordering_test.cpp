// Program order. A validation layer cannot see accesses through device addresses, so barriers are counted here.
#include <algorithm>
#include <chrono>
#include <thread>

#include "runtime/context.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

WEFT_DEVICE_SUITE(Ordering);

const Kernel step = [](Item<const uint32_t> from, Item<uint32_t> to) { to = (from * 3) + 1; };

TEST_P(Ordering, BarriersStandOnlyBetweenConflicts) {
  std::array<Buffer<uint32_t>, 5> x;
  for (auto& buffer : x) buffer = Buffer<uint32_t>::zeros(device, 8);
  const auto barriers_before = [&](std::size_t from, std::size_t to) {
    const std::uint64_t before = device.counters().barriers;
    step(x[from], x[to]);
    return device.counters().barriers - before;
  };
  step(x[0], x[1]);
  EXPECT_EQ(barriers_before(1, 2), 1U) << "read after write";
  EXPECT_EQ(barriers_before(1, 3), 0U) << "two reads";
  EXPECT_EQ(barriers_before(4, 1), 1U) << "write after read";
  EXPECT_EQ(barriers_before(0, 1), 1U) << "write after write";
}

TEST_P(Ordering, SmallScratchCostsNoBarrierAndReusedMemoryGetsOne) {
  const auto barriers_for_scratch_of = [&](std::size_t size) {
    const auto input = Buffer<uint32_t>::zeros(device, size);
    std::uint64_t before = 0;
    for (int call = 0; call < 10; ++call) {
      if (call == 2) before = device.counters().barriers;
      const auto scratch = Buffer<uint32_t>::zeros(device, size);
      step(input, scratch);
    }
    return device.counters().barriers - before;
  };
  EXPECT_EQ(barriers_for_scratch_of(100), 8U) << "only between the filling and the kernel";
  EXPECT_EQ(barriers_for_scratch_of(100'000), 16U) << "also before the filling";
}

TEST_P(Ordering, MemoryIsNeverHandedOutAgainWithoutABarrier) {
  std::mt19937 engine(5);
  std::array<Buffer<uint32_t>, 24> buffers;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> written;  // Addresses, since the last barrier.
  int reuses = 0;
  for (int i = 0; i < 2000; ++i) {
    const std::uint64_t barriers = device.counters().barriers;
    Buffer<uint32_t>& buffer = buffers[engine() % buffers.size()];
    buffer = {};
    buffer = Buffer<uint32_t>::zeros(device, std::size_t{1} << (engine() % 18));
    const std::uint64_t begin = runtime::location_of(buffer).address();
    const std::uint64_t end = begin + buffer.size_bytes();
    const bool reuses_memory =
        std::ranges::any_of(written, [&](const auto& range) { return range.first < end && begin < range.second; });
    reuses += reuses_memory ? 1 : 0;
    if (device.counters().barriers != barriers) {
      written.clear();
    } else {
      ASSERT_FALSE(reuses_memory) << "in step " << i;
    }
    written.emplace_back(begin, end);
  }
  EXPECT_GT(reuses, 0);
}

TEST_P(Ordering, ARandomChainMatchesTheHost) {
  constexpr std::size_t size = 20'000;
  std::mt19937 engine(3);
  std::vector<std::vector<uint32_t>> host;
  std::vector<Buffer<uint32_t>> buffers;
  for (std::uint64_t i = 0; i < 4; ++i) buffers.emplace_back(device, host.emplace_back(random_bits<uint32_t>(size, i)));
  const std::uint64_t submissions = device.counters().submissions;
  for (int i = 0; i < 400; ++i) {
    const std::size_t from = engine() % 4;
    const std::size_t to = engine() % 4;
    if (engine() % 4 == 0) {
      buffers[to] = buffers[from].clone();
      host[to] = std::vector(host[from]);
    } else {
      step(buffers[from], buffers[to]);
      for (std::size_t k = 0; k < size; ++k) host[to][k] = (host[from][k] * 3) + 1;
    }
  }
  for (std::size_t i = 0; i < 4; ++i) EXPECT_TRUE(same_bytes(buffers[i].to_vector(), host[i]));
  EXPECT_GT(device.counters().submissions, submissions + 1) << "a long chain is cut into batches";
}

TEST_P(Ordering, QueuedWorkStartsWithoutAWait) {
  const auto x = Buffer<uint32_t>::zeros(device, 8);
  step(x, x);
  runtime::Context& context = *device.context();
  const runtime::Ticket ticket = context.queue.latest();
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (context.backend->completed() < ticket && std::chrono::steady_clock::now() < give_up) std::this_thread::yield();
  EXPECT_GE(context.backend->completed(), ticket);
}

}  // namespace
}  // namespace weft::test
