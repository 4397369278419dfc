// Times every plausible tuning of the algorithms on the best device. The winners go in src/algorithms/tuning.cpp.
// Usage: weft-sweep-algorithms [log2 of the size]
#include <fmt/format.h>

#include <algorithm>

#include "algorithms/reduce.hpp"
#include "algorithms/scan.hpp"
#include "sweep.hpp"

namespace {

using namespace weft;
using namespace weft::algorithms;
using namespace weft::bench;

std::vector<Candidate> sums(const AnySlice& input) {
  std::vector<Candidate> candidates;
  for (const std::uint32_t threads : {256U, 512U}) {
    for (const std::uint32_t rows : {2U, 4U, 8U}) {
      for (const std::uint32_t groups : {8U, 16U, 32U, 64U}) {
        const ReduceTuning tuning{{threads, rows, row_width({input})},
                                  groups * std::max(input.device().info().compute_units, 1U)};
        candidates.push_back({fmt::format("threads {} rows {} groups a unit {}", threads, rows, groups),
                              [=] { sum(input, Type::u64, tuning); }});
      }
    }
  }
  return candidates;
}

std::vector<Candidate> scans(const AnySlice& input, const AnySlice& output) {
  std::vector<Candidate> candidates;
  for (const std::uint32_t threads : {128U, 256U, 512U, 1024U}) {
    for (const std::uint32_t rows : {6U, 8U, 10U, 12U, 14U, 16U, 24U}) {
      for (const std::uint32_t depth : {1U, 2U, 4U}) {
        if (threads * rows < 2048 || threads * rows > 8192) continue;
        ScanTuning tuning = tune_scan(input, output);
        tuning.tile.threads = threads;
        tuning.tile.rows = rows;
        tuning.look_back.depth = depth;
        candidates.push_back({fmt::format("threads {} rows {} depth {}", threads, rows, depth),
                              [=] { algorithms::scan(Collective::inclusive_scan, input, output, tuning); }});
      }
    }
  }
  return candidates;
}

}  // namespace

int main(int argc, char** argv) try {
  const Device device = Device::best();
  const std::size_t size = std::size_t{1} << (argc > 1 ? std::stoi(argv[1]) : 28);
  const auto input = Buffer<std::uint32_t>::uninitialized(device, size);
  const auto output = Buffer<std::uint32_t>::uninitialized(device, size);
  // As floats, these are between 1 and 2.
  const Kernel scramble = [](ItemIndex i, Item<std::uint32_t> x) {
    x = ((i.item_id() * 2654435761U) >> 9) | 0x3f800000;
  };
  scramble(input);
  fmt::print("{}, {} items\n", device.info().name, size);
  rank(device, "sum of u32", sums(input));
  rank(device, "scan of u32", scans(input, output));
  rank(device, "scan of f32", scans(input.bitcast<float>(), output.bitcast<float>()));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
