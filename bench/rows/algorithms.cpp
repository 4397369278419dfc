#include "weft/algorithms.hpp"

#include <numeric>

#include "harness/row.hpp"

namespace weft::bench {
namespace {

void sum_u32(Run& run) {
  const auto input = run.input<std::uint32_t>(run.size);
  const auto output = run.output<std::uint64_t>(1);
  const std::uint64_t wanted = std::accumulate(input.given.begin(), input.given.end(), std::uint64_t{0});
  Scalar<std::uint64_t> total;
  run.measure({.call = [&] { total = sum(input.device); },
               .check = [&] { expect(output.result[0] == wanted, "sum"); },
               .collect = [&] { copy(total.slice(), output.device); }});
}

template <class T>
void scan(Run& run, const Array<T>& input) {
  const auto output = run.output<T>(run.size);
  const auto right = [&](std::size_t i) {
    return output.result[i] == (i == 0 ? 0 : output.result[i - 1]) + input.given[i];
  };
  run.measure({[&] { inclusive_scan(input.device, output.device); }, [&] { expect_each(run.size, right); }});
}

const Rows rows{{"sum_u32", sum_u32},
                {"scan_u32", [](Run& run) { scan(run, run.input<std::uint32_t>(run.size)); }},
                {"scan_f32", [](Run& run) { scan(run, run.input<float>(run.size, random_exact)); }}};

}  // namespace
}  // namespace weft::bench
