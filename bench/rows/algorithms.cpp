// Reductions and scans.
#include <numeric>

#include "rows/selection.hpp"

namespace weft::bench {
namespace {

using std::uint32_t, std::uint64_t, std::uint8_t;

/// For a call that gives a Scalar.
template <class T, class Call>
void measure_scalar(Run& run, const T& wanted, const Call& call) {
  const auto output = run.output<T>(1);
  Scalar<T> result;
  run.measure({.call = [&] { result = call(); },
               .check = [&] { expect(output.result[0] == wanted, "result"); },
               .collect = [&] { copy(result.slice(), output.device); }});
}

template <class T>
Array<T> random_input(Run& run) {
  if constexpr (std::is_same_v<T, float>) return run.input<float>(run.size, random_exact);
  return run.input<T>(run.size);
}

template <class T>
void sum_row(Run& run) {
  const auto input = run.input<T>(run.size);
  measure_scalar(run, std::accumulate(input.given.begin(), input.given.end(), uint64_t{0}),
                 [&] { return sum(input.device); });
}

void sum_fused(Run& run) {
  const auto input = run.input<uint32_t>(run.size);
  uint64_t wanted = 0;
  for (const uint32_t x : input.given) wanted += (x & 1) != 0 ? x >> 1 : 0;
  measure_scalar(run, wanted, [&] {
    const auto odd = views::filter(input.device, [](auto x) { return (x & 1) != 0; });
    return sum(views::transform(odd, [](auto x) { return x >> 1; }));
  });
}

template <class T>
struct Reduce {
  static void measure(Run& run) {
    const auto input = run.input<T>(run.size);
    measure_scalar(run, std::accumulate(input.given.begin(), input.given.end(), T{}, Add()),
                   [&] { return reduce(input.device, T{}, add_by_lambda<T>()); });
  }
};

template <class T>
struct CountIf {
  static void measure(Run& run) {
    const auto input = run.input<T>(run.size);
    measure_scalar(run, static_cast<uint32_t>(std::ranges::count_if(input.given, IsOdd())),
                   [&] { return count_if(input.device, is_odd<T>); });
  }
};

template <class T>
void minimum_row(Run& run) {
  const auto input = random_input<T>(run);
  measure_scalar(run, std::ranges::min(input.given), [&] { return minimum(input.device).value(); });
}

template <class T>
void argmin_row(Run& run) {
  const auto input = random_input<T>(run);
  measure_scalar(run, static_cast<uint32_t>(std::ranges::min_element(input.given) - input.given.begin()),
                 [&] { return argmin(input.device).index(); });
}

void minmax_row(Run& run) {
  const auto input = run.input<uint32_t>(run.size);
  const auto output = run.output<uint32_t>(2);
  const auto wanted = std::ranges::minmax(input.given);
  Extreme<uint32_t, Interval<uint32_t>> found;
  run.measure({.call = [&] { found = minmax(input.device); },
               .check = [&] { expect(output.result[0] == wanted.min && output.result[1] == wanted.max, "range"); },
               .collect = [&] { output.device.write(std::array{found.minimum().get(), found.maximum().get()}); }});
}

template <class T, class Combine>
void measure_scan(Run& run, const Array<T>& input, const Array<T>& output, const Combine& combine) {
  const auto right = [&](std::size_t i) {
    return output.result[i] == Add()(i == 0 ? T{} : output.result[i - 1], input.given[i]);
  };
  run.measure({[&] { inclusive_scan(input.device, output.device, combine); }, [&] { expect_each(run.size, right); }});
}

template <class T>
struct Scan {
  static void measure(Run& run) {
    const auto input = random_input<T>(run);
    measure_scan(run, input, run.output<T>(run.size), add_on_device<T>());
  }
};

void scan_lambda(Run& run) {
  const auto input = run.input<uint32_t>(run.size);
  measure_scan(run, input, run.output<uint32_t>(run.size), add_by_lambda<uint32_t>());
}

void scan_in_place(Run& run) {
  const auto data = run.in_place<uint32_t>(run.size);
  measure_scan(run, data, data, ops::add);
}

template <class T>
constexpr Sizes up_to_2_gib{.most = most_items<T>()};

const Rows reductions = rows_of_each_type<Reduce>("reduce");
const Rows counts = rows_of_each_type<CountIf>("count_if");
const Rows scans = rows_of_each_type<Scan>("scan");
const Rows algorithm_rows{{"scan_f32", Scan<float>::measure},
                          {.name = "scan_lambda_u32", .body = scan_lambda, .peers = "scan_u32"},
                          {"scan_in_place_u32", scan_in_place},
                          {"sum_u8", sum_row<uint8_t>, up_to_2_gib<uint8_t>},
                          {"sum_u32", sum_row<uint32_t>, up_to_2_gib<uint32_t>},
                          {"sum_u64", sum_row<uint64_t>, up_to_2_gib<uint64_t>},
                          {"sum_fused_u32", sum_fused},
                          {"minimum_u8", minimum_row<uint8_t>, up_to_2_gib<uint8_t>},
                          {"minimum_u64", minimum_row<uint64_t>, up_to_2_gib<uint64_t>},
                          {"minimum_f32", minimum_row<float>, up_to_2_gib<float>},
                          {"minmax_u32", minmax_row},
                          {"argmin_u8", argmin_row<uint8_t>, up_to_2_gib<uint8_t>},
                          {"argmin_u32", argmin_row<uint32_t>, up_to_2_gib<uint32_t>},
                          {"argmin_u64", argmin_row<uint64_t>, up_to_2_gib<uint64_t>}};

}  // namespace
}  // namespace weft::bench
