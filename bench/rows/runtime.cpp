// The device's two ceilings, then copies, transfers, launches and allocations.
#include "harness/row.hpp"
#include "weft/weft.hpp"

namespace weft::bench {
namespace {

using std::uint32_t, std::uint8_t;

template <class T>
void expect_copied(const Array<T>& from, const Array<T>& to) {
  in_parallel(from.given.size(), [&](std::size_t begin, std::size_t end) {
    expect(std::memcmp(&from.given[begin], &to.result[begin], (end - begin) * sizeof(T)) == 0, "copy");
  });
}

void copy_words(Run& run) {
  const auto from = run.input<uint32_t>(run.size);
  const auto to = run.output<uint32_t>(run.size);
  run.measure({[&] { copy(from.device, to.device); }, [&] { expect_copied(from, to); }});
}

void multiply_add(Run& run) {
  constexpr uint32_t steps = 2048;
  constexpr uint32_t unrolled = 32;
  // Independent chains, so that none waits for its own last result.
  using Chains = std::array<float, 8>;
  const Kernel count_up = [](Val<float> one, Item<Chains> item) {
    std::array<Var<float>, Chains{}.size()> chains;
    for (uint32_t i = 0; i < chains.size(); ++i) chains[i] = item[i];
    for_(0, steps / unrolled, [&](Val<uint32_t> /*round*/) {
      for (uint32_t i = 0; i < unrolled; ++i) {
        for (Var<float>& value : chains) value = fma(value, one, 1.F);
      }
    });
    for (uint32_t i = 0; i < chains.size(); ++i) item[i] = chains[i];
  };
  const auto values = run.in_place<float>(run.size, random_exact);
  run.numbers["steps"] = steps;
  run.result.multiply_adds = static_cast<double>(run.size * steps);
  const auto right = [&](std::size_t i) { return values.result[i] == values.given[i] + steps; };
  run.measure({[&] { count_up(1.F, values.device.bitcast<Chains>()); }, [&] { expect_each(run.size, right); }});
}

void fill_words(Run& run) {
  // Four equal bytes, so that memset can do the same job.
  constexpr uint32_t word = 0x3c3c'3c3c;
  run.numbers["byte"] = word & 0xff;
  const auto to = run.output<uint32_t>(run.size);
  const auto right = [&](std::size_t i) { return to.result[i] == word; };
  run.measure({[&] { fill(to.device, word); }, [&] { expect_each(run.size, right); }});
}

void upload(Run& run) {
  const auto from = run.input<uint8_t>(run.size, {}, Memory::ordinary);
  const auto to = run.output<uint8_t>(run.size);
  run.result.bytes = 0;
  run.measure({[&] { to.device.write(from.given); }, [&] { expect_copied(from, to); }});
}

void download(Run& run) {
  const auto from = run.input<uint8_t>(run.size);
  const auto to = run.output<uint8_t>(run.size, Memory::ordinary);
  run.result.bytes = 0;
  run.measure({[&] { from.device.read(to.result); }, [&] { expect_copied(from, to); }});
}

template <bool recorded>
void launches(Run& run) {
  const Kernel increment = [](Item<uint32_t> counter) { counter += 1U; };
  const auto counter = run.in_place<uint32_t>(1);
  run.result.bytes = 0;
  const auto chain = [&] {
    for (std::size_t i = 0; i < run.size; ++i) increment(counter.device);
  };
  const Graph graph = recorded ? run.device.record(chain) : Graph();
  run.measure({[&] { recorded ? graph.run() : chain(); },
               [&] { expect(counter.result[0] - counter.given[0] == run.size, "count of launches"); }});
}

void pooled_allocation(Run& run) {
  const auto allocate = [&] { Buffer<uint8_t>::uninitialized(run.device, run.size); };
  allocate();
  const std::uint64_t blocks = run.device.counters().allocations;
  run.measure({allocate, [&] { expect(run.device.counters().allocations == blocks, "count of driver allocations"); }});
}

const Rows runtime_rows{{copy_rate, copy_words, {.fixed = true}},
                        {multiply_add_rate, multiply_add, {.gpu = 1 << 24, .cpu = 1 << 16, .fixed = true}},
                        {.name = "copy", .body = copy_words, .against_copy_rate = true},
                        {.name = "fill", .body = fill_words, .against_copy_rate = true},
                        {"upload", upload, {}, Timing::wait_each},
                        {"download", download, {}, Timing::wait_each},
                        {"launch_chain", launches<false>, only(1000)},
                        {"graph_replay", launches<true>, only(1000)},
                        {"round_trip", launches<false>, only(1), Timing::wait_each},
                        {"cached_launch", launches<false>, only(1), Timing::host_only},
                        {"pooled_allocation", pooled_allocation, only(4096), Timing::host_only}};

}  // namespace
}  // namespace weft::bench
