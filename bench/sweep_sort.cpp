// Times every plausible tuning of the sort on the best device. The winners go in src/algorithms/sort/tuning.cpp.
// Usage: weft-sweep-sort [log2 of the size]
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "algorithms/sort/sort.hpp"
#include "weft/weft.hpp"

namespace {

using namespace weft;
using namespace weft::sorting;

/// Each setting in turn, around the present tuning, but for the shape of a tile, whose settings go together.
std::vector<Tuning> candidates_around(const Tuning& present) {
  std::vector<Tuning> candidates{present};
  const auto add = [&]() -> Tuning& { return candidates.emplace_back(present); };
  for (const std::uint32_t spans : {1U, 2U, 4U, 16U, 28U}) add().max_spans = present.max_spans * spans / 8;
  if (present.ranking == Ranking::serial) {
    for (const std::uint32_t bits : {6U, 7U, 11U}) add().digit_bits = bits;
    return candidates;
  }
  for (const std::uint32_t copies : {1U, 4U, 16U}) add().counter_copies = copies;
  add().ranking = present.ranking == Ranking::ballots ? Ranking::atomics : Ranking::ballots;
  for (const bool count_first : {false, true}) {
    for (const std::uint32_t threads : {256U, 384U, 512U}) {
      for (const std::uint32_t rows : {6U, 8U, 10U, 12U, 14U, 16U, 18U, 20U, 24U, 28U, 32U}) {
        if (threads * rows < 2048 || threads * rows > 9216) continue;
        Tuning& tuning = add();
        tuning.threads = threads;
        tuning.rows = rows;
        tuning.count_first = count_first;
      }
    }
  }
  return candidates;
}

/// Compiles them on all cores, and drops those that do not fit the device.
void compile(const Order& order, const Move& move, std::vector<Tuning>& candidates) {
  Move few = move;
  for (AnySlice* slice : {&few.from.keys, &few.from.values, &few.to.keys, &few.to.values}) {
    if (is_given(*slice)) *slice = slice->first(std::min<std::size_t>(slice->size(), 1 << 14));
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> compilers(std::thread::hardware_concurrency());
  for (std::future<void>& compiler : compilers) {
    compiler = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < candidates.size(); i = next++) {
        try {
          sort(order, few, candidates[i]);
        } catch (const Unsupported&) {
          candidates[i].threads = 0;
        }
      }
    });
  }
  for (std::future<void>& compiler : compilers) compiler.get();
  std::erase_if(candidates, [](const Tuning& tuning) { return tuning.threads == 0; });
}

void sweep(const Device& device, std::size_t size, Type key, Type value) {
  const auto make = [&](Type type) -> AnySlice {
    return type == Type::none ? AnyBuffer() : AnyBuffer::zeros(device, type, size);
  };
  const Move move{{make(key), make(value)}, {make(key), make(value)}};
  const Kernel scramble = [](ItemIndex i, Item<std::uint32_t> x) {
    Var<std::uint64_t> bits = cast<std::uint64_t>(i.item_id()) + 1;
    for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29)) * 0xbf58'476d'1ce4'e5b9U;
    x = cast<std::uint32_t>(bits >> 32);
  };
  scramble(move.from.keys.bitcast(Type::u32));

  const Order order("sort", key, {}, {});
  std::vector<Tuning> candidates = candidates_around(tune(order, move));
  compile(order, move, candidates);
  // This also warms the clock.
  for (const Tuning& tuning : candidates) sort(order, move, tuning);
  device.wait();

  std::set<std::pair<double, std::string>> lines;
  for (const Tuning& tuning : candidates) {
    const Profiler profiler(device);
    sort(order, move, tuning);
    double total = 0;
    std::string line = fmt::format("{} x {} bits {} ranking {} first {} copies {} spans {}:", tuning.threads,
                                   tuning.rows, tuning.digit_bits, static_cast<int>(tuning.ranking), tuning.count_first,
                                   tuning.counter_copies, tuning.max_spans);
    for (const KernelTime& time : profiler.times()) {
      total += time.microseconds;
      line += fmt::format("{} {:.0f},", time.name.substr(time.name.find(' ')), time.microseconds);
    }
    lines.emplace(total, line);
  }
  fmt::print("keys {}, values {}\n", key.name(), value.name());
  for (const auto& [total, line] : lines) fmt::print("{:8.0f} us  {}\n", total, line);
}

}  // namespace

int main(int argc, char** argv) try {
  const Device device = Device::best();
  const std::size_t size = std::size_t{1} << (argc > 1 ? std::stoi(argv[1]) : 28);
  fmt::print("{}, {} keys\n", device.info().name, size);
  for (const Type key : {Type::u32, Type::u64}) {
    for (const Type value : {Type::none, Type::u32}) sweep(device, size, key, value);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
