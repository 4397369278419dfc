// Times plausible tunings of the algorithms on the best device.
// The winners go in src/algorithms/{tuning,pack_tuning,segmented_scan,shares}.cpp.
// Usage: weft-sweep-algorithms [log2 of the size] [parts of the titles to run...]
#include "algorithms/marks.hpp"
#include "algorithms/reduce.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/segmented_reduce.hpp"
#include "algorithms/segmented_scan.hpp"
#include "rows/selection.hpp"
#include "sweep.hpp"

namespace weft::bench {
namespace {

using namespace algorithms;
using std::uint32_t;

std::string describe(const TileShape& tile) {
  return fmt::format("threads {} rows {} width {} rounds {}", tile.threads, tile.rows, tile.width, tile.rounds);
}

std::string describe(const LookBackTuning& tuning) { return fmt::format("depth {}", tuning.depth); }

std::vector<LookBackTuning> look_backs(LookBackTuning tuning) {
  std::vector<LookBackTuning> found;
  for (tuning.depth = 1; tuning.depth <= 2; ++tuning.depth) found.push_back(tuning);
  return found;
}

/// Shapes whose threads each hold some of these numbers of bytes.
std::vector<TileShape> shapes(const Source& input, std::initializer_list<uint32_t> threads,
                              std::initializer_list<uint32_t> thread_bytes) {
  uint32_t item_bytes = 0;
  for (const AnySlice& stream : input.streams()) item_bytes += static_cast<uint32_t>(stream.type().size());
  const uint32_t narrowest = row_width(input.streams());
  std::vector<TileShape> found;
  for (const uint32_t count : threads) {
    if (count > input.device().info().limits.threads) continue;
    for (const uint32_t width : {narrowest, 2 * narrowest, 4 * narrowest}) {
      for (const uint32_t bytes : thread_bytes) {
        const TileShape shape{count, bytes / (width * item_bytes), width};
        if (shape.rows != 0 && shape.rows * width <= 64 && width <= 32 && width * item_bytes <= 128 &&
            (found.empty() || found.back().key() != shape.key()))
          found.push_back(shape);
      }
    }
  }
  return found;
}

std::vector<Candidate> reductions(const AnySlice& input, const AnyOperator& op) {
  std::vector<Candidate> candidates;
  for (const TileShape& tile : shapes(input, {256}, {64, 128, 192})) {
    for (const uint32_t groups : {2U, 4U, 8U, 32U}) {
      const ReduceTuning tuning{tile, groups * std::max(input.device().info().compute_units, 1U)};
      candidates.push_back({fmt::format("{} groups a unit {}", describe(tile), groups),
                            [=] { algorithms::reduce("reduce", input, input.type(), {}, op, tuning); }});
    }
  }
  return candidates;
}

std::vector<Candidate> scans(const AnySlice& input, const AnySlice& output, const AnyOperator& op) {
  std::vector<Candidate> candidates;
  for (const TileShape& tile : shapes(input, {256}, {128, 192, 256})) {
    if (tile.width != row_width({input})) continue;
    for (const LookBackTuning& look_back : look_backs(tune_look_back(input.device().info()))) {
      const ScanTuning tuning{tile, look_back};
      candidates.push_back({fmt::format("{} {}", describe(tile), describe(look_back)),
                            [=] { algorithms::scan(Collective::inclusive_scan, input, output, tuning, {}, op); }});
    }
  }
  return candidates;
}

std::vector<Candidate> packs(const Packing& packing) {
  std::vector<Candidate> candidates;
  const auto offer = [&](const PackTuning& tuning) {
    if (shared_bytes(packing, tuning) > packing.input.device().info().limits.shared_bytes) return;
    candidates.push_back({fmt::format("{} staged {} by index {} {}", describe(tuning.tile), tuning.staged_rows,
                                      tuning.by_index, describe(tuning.look_back)),
                          [=] { pack(packing, tuning); }});
  };
  const PackTuning chosen = tune_pack(packing);
  offer(chosen);
  candidates[0].name += " (chosen)";
  for (const TileShape& tile : shapes(packing.input, {256}, {64, 128, 192, 256, 384})) {
    for (const bool by_index : {false, true}) offer({tile, chosen.look_back, 1, by_index});
  }
  for (const LookBackTuning& look_back : look_backs(chosen.look_back))
    offer({chosen.tile, look_back, 1, chosen.by_index});
  return candidates;
}

std::vector<Candidate> keyed_scans(const Source& input, const AnySlice& output, const AnyOperator& op) {
  std::vector<Candidate> candidates;
  for (const TileShape& tile : shapes(input, {256, 512}, {96, 128, 192, 256})) {
    for (const LookBackTuning& look_back : look_backs(tune_look_back(input.device().info()))) {
      candidates.push_back({fmt::format("{} {}", describe(tile), describe(look_back)),
                            [=] { scan_with_restarts("scan", input, nullptr, output, {}, op, {tile, look_back}); }});
    }
  }
  return candidates;
}

template <class T>
std::vector<Candidate> segment_sums(const Slice<T>& values, const AnyOperator& op) {
  const Device device = values.device();
  const auto offsets = Buffer<uint32_t>::uninitialized(device, (values.size() / 4096) + 1);
  Kernel([](ItemIndex i, Item<uint32_t> offset) {
    offset = (i.item_id() * 4096) - select(i.item_id() + 1 == i.items(), 0U, i.item_id() * 2654435761U >> 20);
  })(offsets);
  const auto totals = Buffer<T>::uninitialized(device, offsets.size() - 1);
  std::vector<Candidate> candidates;
  for (const TileShape& step : shapes(values.untyped(), {128}, {32, 64, 128})) {
    for (const uint32_t groups : {4U, 6U, 8U, 12U, 16U, 64U}) {
      const ShareTuning tuning{step, 2048, groups * std::max(device.info().compute_units, 1U)};
      candidates.push_back({fmt::format("{} groups a unit {}", describe(step), groups), [=] {
                              algorithms::segmented_reduce(values.untyped(), offsets.untyped(), totals,
                                                           detail::scalar_of<T>(T{}), op, tuning);
                            }});
    }
  }
  return candidates;
}

/// Sets each element from `number(index)`.
template <class T, class Number>
Buffer<T> generate(const Device& device, std::size_t size, const Number& number) {
  auto elements = Buffer<T>::zeros(device, size);
  Kernel([&](ItemIndex i, Item<T> x) {
    if constexpr (is_triple<T>) {
      x.a = cast<std::uint64_t>(number(i.item_id()));
    } else {
      x = cast<T>(number(i.item_id()));
    }
  })(elements);
  return elements;
}

/// Also clears the slice.
std::uint64_t digest(const AnySlice& slice) {
  const Slice<uint32_t> words = slice.bitcast(Type::u32).as<uint32_t>();
  const auto weighted = [](const Count& word, const Count& i) { return word * ((2 * i) + 1); };
  const std::uint64_t total =
      sum(views::transform(views::zip(words, views::iota(words.device(), words.size())), weighted)).get();
  fill(words, 0);
  return total;
}

template <class T>
void sweep(const Device& device, std::size_t size, std::string_view type, std::span<char*> titles) {
  const auto scrambled = [](const Count& i) {
    return ((i * 2654435761U) ^ (i * 2654435761U >> 15)) * 2246822519U >> 13;
  };
  const auto in_runs = [&](const Count& i) { return (i + (scrambled(i / 8) % 8)) / 8; };
  const AnySlice items = generate<T>(device, size, scrambled);
  const AnySlice runs = generate<T>(device, size, in_runs);
  const AnySlice keys = generate<uint32_t>(device, size, in_runs);
  const AnySlice output = Buffer<T>::uninitialized(device, size);
  const AnySlice rest = Buffer<T>::uninitialized(device, size);
  const AnySlice words = Buffer<uint32_t>::uninitialized(device, size);
  const AnyFunction odd = detail::unary_function<T, bool>(is_odd<T>);
  const AnyOperator add = detail::operator_over<T>(add_on_device<T>());
  const Source keyed = side_by_side("sweep", keys, "keys", items, "values");
  const Source counted = side_by_side("sweep", runs, "keys", views::repeat(device, size, 1U), "ones");

  const AnyOperator lambda = detail::operator_over<T>(add_by_lambda<T>());

  std::vector<Contest> contests;
  const auto offer = [&](std::string_view name, std::vector<Candidate> candidates) {
    const std::string title = fmt::format("{}_{}", name, type);
    if (titles.empty() || std::ranges::any_of(titles, [&](const char* part) { return title.contains(part); }))
      contests.push_back({title, std::move(candidates), [&] { return digest(output) + digest(rest) + digest(words); }});
  };
  offer("sum", reductions(items, add));
  offer("fold", reductions(items, lambda));
  offer("scan", scans(items, output, add));
  offer("scan_lambda", scans(items, output, lambda));
  offer("compact", packs({"compact", Packing::by_predicate, items, {output}, odd}));
  offer("partition", packs({"partition", Packing::by_predicate, items, {output}, odd, {rest}}));
  offer("unique", packs({"unique", Packing::by_runs, runs, {output}}));
  offer("rle", packs({"rle", Packing::by_runs, counted, {output}, {}, {}, Op::add, words}));
  offer("reduce_by_key", packs({"reduce_by_key", Packing::by_runs, keyed, {words}, {}, {}, add, output}));
  offer("scan_by_key", keyed_scans(keyed, output, add));
  offer("segmented_reduce", segment_sums(items.as<T>(), add));
  rank(device, std::move(contests));
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) try {
  using namespace weft::bench;
  const weft::Device device = weft::Device::best();
  const std::size_t size = std::size_t{1} << (argc > 1 ? std::stoi(argv[1]) : 28);
  const std::span titles(argv + std::min(argc, 2), argv + argc);
  fmt::print("{}, {} items\n", device.info().name, size);
  sweep<std::uint32_t>(device, size, "u32", titles);
  sweep<std::uint8_t>(device, size, "u8", titles);
  sweep<std::uint64_t>(device, size, "u64", titles);
  sweep<Triple>(device, size / 4, "struct24", titles);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
