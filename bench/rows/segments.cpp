// Rows over segments, which keys, offsets or lengths describe.
#include <bit>

#include "rows/selection.hpp"

namespace weft::bench {
namespace {

using std::uint32_t;

enum class Lengths : std::uint8_t {
  tiny,    ///< 0 to 16.
  middle,  ///< 0 to 8192.
  huge,    ///< Up to an eighth of all.
  skewed   ///< Each power of two holds as many items.
};

std::vector<uint32_t> make_offsets(std::size_t size, Lengths lengths) {
  std::vector<uint32_t> offsets{0};
  while (offsets.back() < size) {
    Random random(2, offsets.size());
    std::size_t longest = lengths == Lengths::tiny ? 16 : 8192;
    if (lengths == Lengths::huge) longest = (size / 8) + 1;
    if (lengths == Lengths::skewed) longest = std::size_t{16} << std::countr_zero(random.bits());
    offsets.push_back(static_cast<uint32_t>(std::min(size, offsets.back() + (random.bits() % (longest + 1)))));
  }
  return offsets;
}

/// Checks a running sum that starts again wherever the key changes.
template <class T>
void expect_scan(const Array<uint32_t>& keys, const Array<T>& values, const Array<T>& sums) {
  expect_each(sums.result.size(), [&](std::size_t i) {
    const bool continues = i != 0 && keys.given[i] == keys.given[i - 1];
    return sums.result[i] == (continues ? Add()(sums.result[i - 1], values.given[i]) : values.given[i]);
  });
}

template <class T>
struct ScanByKey : WithWords {
  static void measure(Run& run) {
    const auto keys = run.input<uint32_t>(run.size, key_in_runs<uint32_t>);
    const auto values = run.input<T>(run.size);
    const auto sums = run.output<T>(run.size);
    run.measure({[&] { inclusive_scan_by_key(keys.device, values.device, sums.device, add_on_device<T>()); },
                 [&] { expect_scan(keys, values, sums); }});
  }
};

template <Lengths lengths>
struct Segmented {
  static Array<uint32_t> offsets_input(Run& run, const std::vector<uint32_t>& offsets) {
    return run.input<uint32_t>(offsets.size(), [&](Random random) { return offsets[random.index]; });
  }

  template <class T>
  struct Reduce {
    static void measure(Run& run) {
      const auto values = run.input<T>(run.size);
      const auto offsets = offsets_input(run, make_offsets(run.size, lengths));
      const auto totals = run.output<T>(offsets.given.size() - 1);
      run.numbers["segments"] = static_cast<double>(totals.result.size());
      const auto right = [&](std::size_t segment) {
        T total{};
        for (std::size_t i = offsets.given[segment]; i < offsets.given[segment + 1]; ++i)
          total = Add()(total, values.given[i]);
        return totals.result[segment] == total;
      };
      run.measure({[&] { segmented_reduce(values.device, offsets.device, totals.device, T{}, add_on_device<T>()); },
                   [&] { expect_each(totals.result.size(), right); }});
    }
  };

  /// CUB scans only by key, so it is given each item's segment.
  template <class T>
  struct Scan : WithWords {
    static void measure(Run& run) {
      const std::vector<uint32_t> starts = make_offsets(run.size, lengths);
      const auto keys = run.input<uint32_t>(run.size, [&](Random random) {
        return static_cast<uint32_t>(std::ranges::upper_bound(starts, random.index) - starts.begin());
      });
      run.result.bytes = 0;
      const auto values = run.input<T>(run.size);
      const auto sums = run.output<T>(run.size);
      const auto offsets = offsets_input(run, starts);
      run.measure({[&] { segmented_inclusive_scan(values.device, offsets.device, sums.device, add_on_device<T>()); },
                   [&] { expect_scan(keys, values, sums); }});
    }
  };
};

template <class T>
struct Decode {
  static void measure(Run& run) {
    const std::vector<uint32_t> offsets = make_offsets(run.size, Lengths::tiny);
    const std::size_t runs = offsets.size() - 1;
    const auto values = run.input<T>(runs);
    const auto lengths =
        run.input<uint32_t>(runs, [&](Random random) { return offsets[random.index + 1] - offsets[random.index]; });
    const auto output = run.output<T>(run.size);
    run.numbers["runs"] = static_cast<double>(runs);
    const auto right = [&](std::size_t i) {
      return std::ranges::all_of(output.result.subspan(offsets[i], lengths.given[i]),
                                 [&](const T& item) { return item == values.given[i]; });
    };
    run.measure(
        {[&] { run_length_decode(values.device, lengths.device, output.device); }, [&] { expect_each(runs, right); }});
  }
};

const Rows segment_rows[]{
    rows_of_each_type<ScanByKey>("scan_by_key"),
    rows_of_each_type<Decode>("run_length_decode"),
    rows_of_each_type<Segmented<Lengths::tiny>::Reduce>("segmented_reduce", "_tiny"),
    rows_of_each_type<Segmented<Lengths::middle>::Reduce>("segmented_reduce"),
    rows_of_each_type<Segmented<Lengths::huge>::Reduce>("segmented_reduce", "_huge"),
    rows_of_each_type<Segmented<Lengths::skewed>::Reduce>("segmented_reduce", "_skewed"),
    rows_of_each_type<Segmented<Lengths::skewed>::Scan>("segmented_scan", "_skewed", "scan_by_key")};

}  // namespace
}  // namespace weft::bench
