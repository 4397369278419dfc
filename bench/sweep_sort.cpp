// Times the sort on the best device, and checks every result. The winners go in src/algorithms/sort/tuning.cpp.
//
//   weft-sweep-sort LOG2_SIZE PART...
//
//   tunings   each plausible tuning at that size, kernel by kernel
//   small     each strategy at the sizes where launches count
//   inputs    each spread of keys, beside the plain radix sort
#include <map>

#include "../tests/sort/on_device.hpp"
#include "algorithms/sort/sort.hpp"
#include "sweep.hpp"

namespace {

using namespace weft;
using namespace weft::bench;
using namespace weft::sorting;
using namespace weft::test::on_device;

struct Trial {
  std::string name;
  Order order;
  Move move;
  Tuning tuning;
  std::uint32_t spread = 0;
};

Move first_of(Move move, std::size_t size) {
  for (AnySlice* slice : {&move.from.keys, &move.from.values, &move.to.keys, &move.to.values}) {
    if (is_given(*slice)) *slice = slice->first(std::min(slice->capacity(), size));
  }
  return move;
}

/// The trials of one kind of key and value.
class Trials {
 public:
  Trials(const Device& device, Type key, bool with_values, std::size_t size) : order_("sort", key, {}) {
    for (Columns* columns : {&all_.from, &all_.to}) {
      columns->keys = AnyBuffer::zeros(device, key, size);
      if (with_values) columns->values = AnyBuffer::zeros(device, Type::u32, size);
    }
    make_input(all_.from, 0);
  }

  void add_tunings() {
    add("present", all_);
    if (tune(order_, all_).pass.ranking == Ranking::serial || (!is_narrow() && !is_alone())) return;
    add_passes();
    add_pieces();
  }

  void add_small() {
    if (!is_narrow() && !is_alone()) return;
    for (const int log : {16, 18, 20, 22, 24}) add_strategies(first_of(all_, std::size_t{1} << log));
    if (!is_narrow()) return;
    Move counted = first_of(all_, 1 << 24);
    const Buffer count(counted.from.keys.device(), {static_cast<std::uint32_t>(counted.from.keys.size() / 17)});
    for (AnySlice* keys : {&counted.from.keys, &counted.to.keys}) *keys = keys->first(count.untyped());
    add_strategies(counted);
  }

  void add_inputs() {
    for (std::uint32_t spread = 0; spread < spreads.size(); ++spread) {
      add("present", all_, spread);
      add("plain", all_, spread).pieces.from = SIZE_MAX;
      if (!is_narrow() || !is_alone()) continue;
      PassTuning& pass = add("8 copies, ranks first", all_, spread).pass;
      pass.counter_copies = 8;
      pass.counts_first = false;
    }
  }

  std::vector<Trial> list;

 private:
  bool is_narrow() const { return order_.element().size() == 4; }
  bool is_alone() const { return !is_given(all_.to.values); }

  Tuning& add(const std::string& name, const Move& move, std::uint32_t spread = 0) {
    const AnySlice& keys = move.from.keys;
    const std::string title = fmt::format("{}{} {}{} {}, {}", keys.type().name(), is_alone() ? "" : " pairs",
                                          keys.size(), keys.is_counted() ? " counted" : "", spreads[spread], name);
    return list.emplace_back(Trial{title, order_, move, tune(order_, move), spread}).tuning;
  }

  void add_passes() {
    for (const std::uint32_t groups : {2112U, 65535U})
      add(fmt::format("{} groups", groups), all_).pass.max_groups = groups;
    const std::vector<GroupShape> narrow{{256, 32}, {256, 24}, {256, 16}, {384, 20}, {384, 12}, {512, 12}};
    const std::vector<GroupShape> wide{{256, 16}, {256, 12}, {384, 8}};
    for (const GroupShape tile : is_narrow() ? narrow : wide) {
      for (const bool counts_first : {true, false}) {
        const std::string_view way = counts_first ? "" : ", ranks first";
        PassTuning& pass = add(fmt::format("tile {} x {}{}", tile.threads, tile.rows, way), all_).pass;
        pass.tile = tile;
        pass.counts_first = counts_first;
      }
    }
  }

  void add_pieces() {
    for (const GroupShape shape : {GroupShape{256, 19}, {352, 13}, {416, 11}, {512, 9}, {672, 7}}) {
      const auto with = [&](std::string_view way) -> PieceTuning& {
        PieceTuning& pieces = add(fmt::format("piece {} x {}{}", shape.threads, shape.rows, way), all_).pieces;
        pieces.shape = shape;
        pieces.window = shape.size() * 11 / 12;
        pieces.bins = (shape.rows / 2) | 1;
        return pieces;
      };
      with("");
      with(", the other order").counts_first ^= true;
      if (shape.threads % 256 == 0) with(", more bins").bins = shape.rows;
      if (is_narrow() && !is_alone()) with(", wide entries").narrow_entries = false;
    }
  }

  void add_strategies(const Move& move) {
    const std::size_t size = move.from.keys.capacity();
    add("present", move);
    for (const GroupShape block : {GroupShape{512, 7}, {256, 9}, {256, 5}, {128, 5}}) {
      for (const std::uint32_t ways : {4U, 8U}) {
        if (size > 1 << 18) continue;
        Tuning& tuning = add(fmt::format("blocks {} x {}, {} ways", block.threads, block.rows, ways), move);
        tuning.merge = {.block = block, .searching_up_to = SIZE_MAX, .searching_ways = ways};
        tuning.radix_from = SIZE_MAX;
      }
    }
    for (const std::uint32_t rows : {8U, 16U, 24U}) {
      for (const std::string_view way : {"bands", "bands, guarded", "bands, hybrid", "sums", "sums, hybrid"}) {
        if (size < 1 << 18 || (!is_narrow() && rows > 16)) continue;
        Tuning& tuning = add(fmt::format("{} rows, {}", rows, way), move);
        tuning.radix_from = 0;
        tuning.pass.tile.rows = rows;
        tuning.pass.in_bands = way.contains("bands");
        tuning.pass.guarded = way.contains("guarded");
        if (!tuning.pass.in_bands) tuning.pass.spans = 1024;
        tuning.pieces.from = way.contains("hybrid") ? 0 : SIZE_MAX;
      }
    }
  }

  Order order_;
  Move all_;
};

/// Drops those that do not fit the device.
void compile(std::vector<Trial>& trials) {
  on_all_cores(trials.size(), [&](std::size_t i) {
    Trial& trial = trials[(i * 7919) % trials.size()];  // Neighbours would wait for the kernels that they share.
    Tuning tuning = trial.tuning;
    if (tuning.pieces.from <= trial.move.from.keys.capacity()) tuning.pieces.from = 0;
    try {
      sort(trial.order, first_of(trial.move, 1 << 21), tuning);
    } catch (const Unsupported&) {
      trial.name.clear();
    }
  });
  std::erase_if(trials, [](const Trial& trial) { return trial.name.empty(); });
}

void report(const Device& device, const Trial& trial) {
  const Move& move = trial.move;
  const Candidate candidate{trial.name, [&] { sort(trial.order, move, trial.tuning); }};
  make_input(move.from, trial.spread);
  fill(move.to.keys.uncounted().bitcast(Type::u32).as<std::uint32_t>(), 0U);
  device.wait();
  const int calls = move.from.keys.capacity() > 1 << 24 ? 1 : 16;
  const double first = time_of(device, candidate, calls);
  const auto start = std::chrono::steady_clock::now();
  const auto each = [&] {
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  for (int i = 0; i < calls; ++i) candidate.run();
  const double queueing = each();
  device.wait();
  const double total = std::min(first, each());
  fmt::print("{:7.0f} us  {}{}: queueing {:.0f}", total, is_stably_sorted(move.from, move.to) ? "" : "WRONG ",
             trial.name, queueing);

  const Profiler profiler(device);
  candidate.run();
  std::vector<KernelTime> times = profiler.times();
  std::ranges::sort(times, {}, &KernelTime::name);
  for (const KernelTime& time : times)
    fmt::print(",{} {:.0f}", time.name.substr(time.name.find(' ')), time.microseconds);
  fmt::print("\n");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: weft-sweep-sort LOG2_SIZE [tunings] [small] [inputs]");
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const Device device = Device::best();
  fmt::print("{}\n", device.info().name);

  std::vector<Trials> loads;
  for (const Type key : {Type::u32, Type::u64}) {
    for (const bool with_values : {false, true})
      loads.emplace_back(device, key, with_values, std::size_t{1} << std::clamp(std::stoi(argv[1]), 0, 31));
  }
  const std::map<std::string, void (Trials::*)()> parts{
      {"tunings", &Trials::add_tunings}, {"small", &Trials::add_small}, {"inputs", &Trials::add_inputs}};
  for (const std::string part : std::span(argv + 2, argv + argc)) {
    if (!parts.contains(part)) throw std::runtime_error("there is no part called " + part);
    std::vector<Trial> trials;
    for (Trials& load : loads) {
      (load.*parts.at(part))();
      trials.append_range(load.list);
      load.list.clear();
    }
    compile(trials);
    const Trial& first = trials.at(0);
    const Candidate warming{"", [&] { sort(first.order, first.move, first.tuning); }};
    for (double warm = 0; warm < 400'000;) warm += 8 * time_of(device, warming, 8);
    for (const Trial& trial : trials) report(device, trial);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
