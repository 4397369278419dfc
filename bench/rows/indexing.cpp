// Histograms, gather, scatter and binary search.
#include <mutex>
#include <numeric>

#include "rows/selection.hpp"

namespace weft::bench {
namespace {

using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

/// Samples on [0, upper), either all over it or all equal. Floats are whole numbers, so that no peer rounds them apart.
template <class T>
Row histogram_row(const std::string& type, const std::string& suffix, uint32_t bins, uint64_t upper) {
  const auto body = [=, equal = suffix.ends_with("equal")](Run& run) {
    const auto samples = run.input<T>(
        run.size, [&](Random random) { return static_cast<T>(equal ? upper / 3 : random.bits() % upper); });
    const auto counts = run.output<uint32_t>(bins);
    run.numbers = {{"bins", bins}, {"upper", static_cast<double>(upper)}};
    std::vector<uint32_t> wanted(bins);
    std::mutex mutex;
    in_parallel(run.size, [&](std::size_t begin, std::size_t end) {
      std::vector<uint32_t> part(bins);
      for (std::size_t i = begin; i < end; ++i) ++part[static_cast<uint64_t>(samples.given[i]) * bins / upper];
      const std::scoped_lock lock(mutex);
      std::ranges::transform(wanted, part, wanted.begin(), std::plus());
    });
    run.measure({[&] { histogram(samples.device, counts.device, 0, upper); },
                 [&] { expect(std::ranges::equal(counts.result, wanted), "counts"); }});
  };
  return {.name = "histogram_" + type + suffix,
          .body = body,
          .sizes = {.most = most_items<T>()},
          .peers = "histogram_" + type};
}

/// Gather and scatter, by a permutation that keeps no neighbours together.
template <class T, bool Gathers>
void move_row(Run& run) {
  std::size_t step = run.size * 618 / 1000;
  while (std::gcd(step, run.size) != 1) ++step;
  const auto values = run.input<T>(run.size);
  const auto indices = run.input<uint32_t>(
      run.size, [&](Random random) { return static_cast<uint32_t>(random.index * step % run.size); });
  const auto output = run.output<T>(run.size);
  const auto right = [&](std::size_t i) {
    return Gathers ? output.result[i] == values.given[indices.given[i]]
                   : output.result[indices.given[i]] == values.given[i];
  };
  run.measure({[&] { (Gathers ? gather : scatter)(values.device, indices.device, output.device); },
               [&] { expect_each(run.size, right); }});
}

template <class T>
void lower_bound_row(Run& run) {
  const std::size_t length = std::min<std::size_t>(run.size, 1 << 20);
  const T spacing = std::numeric_limits<T>::max() / static_cast<T>(length);
  const auto sorted = run.input<T>(length, [&](Random random) { return static_cast<T>(random.index * spacing); });
  const auto values = run.input<T>(run.size);
  const auto positions = run.output<uint32_t>(run.size);
  run.numbers["sorted"] = static_cast<double>(length);
  const auto right = [&](std::size_t i) {
    const T x = values.given[i];
    return positions.result[i] == std::min<std::size_t>((x / spacing) + (x % spacing != 0 ? 1 : 0), length);
  };
  run.measure(
      {[&] { lower_bound(sorted.device, values.device, positions.device); }, [&] { expect_each(run.size, right); }});
}

/// Each item costs a whole sector of memory traffic, so fewer take as long.
template <class T>
constexpr Sizes scattered{
    .gpu = std::size_t{1} << 25, .cpu = std::size_t{1} << 22, .most = most_items<T>(sizeof(uint32_t))};

const Rows indexing_rows{histogram_row<uint8_t>("u8", "", 256, 256),
                         histogram_row<uint8_t>("u8", "_equal", 256, 256),
                         histogram_row<uint16_t>("u16", "_4096", 4096, 1 << 16),
                         histogram_row<uint16_t>("u16", "_4k_equal", 4096, 1 << 16),
                         histogram_row<uint32_t>("u32", "", 256, 1ULL << 32),
                         histogram_row<uint32_t>("u32", "_1m", 1'000'000, 1ULL << 32),
                         histogram_row<uint32_t>("u32", "_1m_equal", 1'000'000, 1ULL << 32),
                         histogram_row<uint64_t>("u64", "", 1000, 1ULL << 40),
                         histogram_row<float>("f32", "", 256, 1 << 20),
                         {"gather_u8", move_row<uint8_t, true>, scattered<uint8_t>},
                         {"gather_u32", move_row<uint32_t, true>, scattered<uint32_t>},
                         {"gather_u64", move_row<uint64_t, true>, scattered<uint64_t>},
                         {"gather_struct24", move_row<Triple, true>, scattered<Triple>},
                         {"scatter_u8", move_row<uint8_t, false>, scattered<uint8_t>},
                         {"scatter_u32", move_row<uint32_t, false>, scattered<uint32_t>},
                         {"scatter_u64", move_row<uint64_t, false>, scattered<uint64_t>},
                         {"scatter_struct24", move_row<Triple, false>, scattered<Triple>},
                         {"lower_bound_u32", lower_bound_row<uint32_t>, scattered<uint32_t>},
                         {"lower_bound_u64", lower_bound_row<uint64_t>, scattered<uint64_t>}};

}  // namespace
}  // namespace weft::bench
