// Rows that keep half of their items, or one item of each run.
#include "rows/selection.hpp"

#include <numeric>

namespace weft::bench {
namespace {

using std::uint32_t;

/// Calls `visit(i, rank)`, from many threads, for each i below `size` that it `keeps`. Gives how many there are.
template <class Keeps, class Visit>
std::size_t for_each_kept(std::size_t size, const Keeps& keeps, const Visit& visit) {
  constexpr std::size_t parts = 64;
  std::vector<std::size_t> ranks(parts + 1);
  const auto for_each_part = [&](const auto& action) {
    in_parallel(parts, [&](std::size_t first, std::size_t last) {
      for (std::size_t part = first; part < last; ++part) action(part, size * part / parts, size * (part + 1) / parts);
    });
  };
  for_each_part([&](std::size_t part, std::size_t begin, std::size_t end) {
    std::size_t count = 0;
    for (std::size_t i = begin; i < end; ++i) count += keeps(i) ? 1U : 0U;
    ranks[part + 1] = count;
  });
  std::partial_sum(ranks.begin(), ranks.end(), ranks.begin());
  for_each_part([&](std::size_t part, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin, rank = ranks[part]; i < end; ++i) {
      if (keeps(i)) visit(i, rank++);
    }
  });
  return ranks.back();
}

/// An input, and an output whose length the device decides.
template <class T>
struct Selection {
  Selection(Run& row, const Array<T>& items)
      : run(row), input(items), output(run.output<T>(run.size)), count(run.output<uint32_t>(1)) {}

  /// `keeps(i)` says which items `call` must write to the output, and `more` checks any other results.
  template <class Keeps>
  void measure(const Keeps& keeps, const std::function<Slice<T>()>& call, const std::function<void()>& more = {}) {
    const std::size_t wanted = for_each_kept(run.size, keeps, [](std::size_t /*i*/, std::size_t /*rank*/) {});
    run.result.bytes -= static_cast<double>((run.size - wanted) * (sizeof(T) + other_bytes));
    const auto check = [&] {
      expect(count.result[0] == wanted, "count");
      for_each_kept(run.size, keeps,
                    [&](std::size_t i, std::size_t rank) { expect(output.result[rank] == input.given[i], "item"); });
      if (more) more();
    };
    Slice<T> kept;
    run.measure({.call = [&] { kept = call(); },
                 .check = check,
                 .collect = [&] { fill(count.device, static_cast<uint32_t>(kept.size())); }});
  }

  auto odd_items() const {
    return [this](std::size_t i) { return IsOdd()(input.given[i]); };
  }
  auto first_of_runs() const {
    return [this](std::size_t i) { return i == 0 || input.given[i] != input.given[i - 1]; };
  }

  Run& run;
  Array<T> input;
  Array<T> output;
  Array<uint32_t> count;
  std::size_t other_bytes = 0;  ///< That are written beside each item that is kept.
};

template <class T>
struct Mask {
  static void measure(Run& run) {
    const auto input = run.input<T>(run.size);
    const auto flags = run.output<bool>(run.size);
    const auto right = [&](std::size_t i) { return flags.result[i] == IsOdd()(input.given[i]); };
    run.measure({[&] { mask(input.device, flags.device, is_odd<T>); }, [&] { expect_each(run.size, right); }});
  }
};

template <class T>
struct Compact {
  static void measure(Run& run) {
    Selection<T> s(run, run.input<T>(run.size));
    s.measure(s.odd_items(), [&] { return compact(s.input.device, s.output.device, is_odd<T>); });
  }
};

template <class T>
struct CompactByMask {
  static void measure(Run& run) {
    Selection<T> s(run, run.input<T>(run.size));
    const auto flags = run.input<bool>(run.size, [](Random random) { return random.bits() % 2 == 0; });
    s.measure([&](std::size_t i) { return flags.given[i]; },
              [&] { return compact(s.input.device, s.output.device, flags.device); });
  }
};

template <class T>
struct Partition {
  static void measure(Run& run) {
    Selection<T> s(run, run.input<T>(run.size));
    const auto rest = run.output<T>(run.size);
    run.result.bytes -= static_cast<double>(run.size * sizeof(T)) / 2;
    // CUB puts the rest at the end of its one output, backwards.
    const auto check_rest = [&] {
      for_each_kept(run.size, std::not_fn(s.odd_items()), [&](std::size_t i, std::size_t rank) {
        expect((run.checking_peer ? s.output.result[run.size - 1 - rank] : rest.result[rank]) == s.input.given[i],
               "rejected item");
      });
    };
    const auto call = [&] { return partition(s.input.device, s.output.device, rest.device, is_odd<T>).selected; };
    s.measure(s.odd_items(), call, check_rest);
  }
};

template <class T>
struct Unique {
  static void measure(Run& run) {
    Selection<T> s(run, run.input<T>(run.size, key_in_runs<T>));
    s.measure(s.first_of_runs(), [&] { return unique(s.input.device, s.output.device); });
  }
};

/// Checks that `totals` holds the sum of `value(i)` over each run.
template <class Key, class T, class Get>
void expect_run_totals(const Selection<Key>& keys, std::span<T> totals, const Get& value) {
  const auto starts_run = keys.first_of_runs();
  for_each_kept(keys.run.size, starts_run, [&](std::size_t i, std::size_t rank) {
    T total = value(i);
    while (++i < keys.run.size && !starts_run(i)) total = Add()(total, value(i));
    expect(totals[rank] == total, "total");
  });
}

template <class T>
struct Encode : WithWords {
  static void measure(Run& run) {
    Selection<T> s(run, run.input<T>(run.size, key_in_runs<T>));
    const auto lengths = run.output<uint32_t>(run.size);
    s.other_bytes = sizeof(uint32_t);
    s.measure(
        s.first_of_runs(), [&] { return run_length_encode(s.input.device, s.output.device, lengths.device).values; },
        [&] { expect_run_totals(s, lengths.result, [](std::size_t /*i*/) { return 1U; }); });
  }
};

template <class T>
struct ReduceByKey : WithWords {
  static void measure(Run& run) {
    Selection<uint32_t> s(run, run.input<uint32_t>(run.size, key_in_runs<uint32_t>));
    const auto values = run.input<T>(run.size);
    const auto totals = run.output<T>(run.size);
    s.other_bytes = sizeof(T);
    const auto call = [&] {
      return reduce_by_key(s.input.device, values.device, s.output.device, totals.device, add_on_device<T>()).keys;
    };
    s.measure(s.first_of_runs(), call,
              [&] { expect_run_totals(s, totals.result, [&](std::size_t i) { return values.given[i]; }); });
  }
};

/// Compacts and sums 2^10 items that are counted on the device. The row's size is only the capacity.
void few_of_many(Run& run) {
  const std::size_t used = std::min<std::size_t>(run.size, 1 << 10);
  const auto input = run.input<uint32_t>(run.size);
  const auto total = run.output<std::uint64_t>(1);
  const auto scratch = Buffer<uint32_t>::uninitialized(run.device, run.size);
  const auto few = input.device.first(Scalar<uint32_t>(run.device, static_cast<uint32_t>(used)));
  std::uint64_t wanted = 0;
  for (const uint32_t item : input.given.first(used)) wanted += IsOdd()(item) ? item : 0;
  run.result.bytes = static_cast<double>(2 * used * sizeof(uint32_t));
  Scalar<std::uint64_t> found;
  run.measure({.call = [&] { found = sum(compact(few, scratch, is_odd<uint32_t>)); },
               .check = [&] { expect(total.result[0] == wanted, "sum"); },
               .collect = [&] { copy(found.slice(), total.device); }});
}

const Rows capacities{{"compact_sum_in_small", few_of_many, only(1 << 10), Timing::wait_each},
                      {"compact_sum_in_large", few_of_many, only(1 << 26), Timing::wait_each}};

const Rows selection_rows[]{rows_of_each_type<Mask>("mask"),
                            rows_of_each_type<Compact>("compact"),
                            rows_of_each_type<CompactByMask>("compact_by_mask"),
                            rows_of_each_type<Partition>("partition"),
                            rows_of_each_type<Unique>("unique"),
                            rows_of_each_type<Encode>("rle"),
                            rows_of_each_type<ReduceByKey>("reduce_by_key")};

}  // namespace
}  // namespace weft::bench
