// Each group counts in its own memory, and adds what it has to the bins at the end.
#include "weft/algorithms/histogram.hpp"

#include <fmt/format.h>

#include "algorithms/binning.hpp"
#include "algorithms/clear.hpp"
#include "algorithms/tuning.hpp"
#include "api/kernel_cache.hpp"
#include "runtime/transfer.hpp"
#include "weft/error.hpp"
#include "weft/kernel.hpp"

namespace weft {
namespace algorithms {
namespace {

using Bins = Global<std::uint32_t>;
using Add = FunctionRef<void(const Count& bin)>;

/// Several counters for each bin, one in each bank, so that neighbouring threads never wait for each other.
void count_in_copies(const Bins& bins, const HistogramTuning& tuning, FunctionRef<void(Add)> for_each_sample) {
  const Thread t;
  const Shared<std::uint32_t> counts(tuning.slots * tuning.copies);
  const Count own = t.thread_id() % tuning.copies;
  for_each_sample([&](const Count& bin) { atomic_add(counts.unchecked((bin * tuning.copies) + own), 1); });
  barrier();
  for_(t.thread_id(), bins.size(), t.threads(), [&](const Count& bin) {
    Var<std::uint32_t> total;
    for (std::uint32_t i = 0; i < tuning.copies; ++i)
      total += counts.unchecked((bin * tuning.copies) + ((own + i) % tuning.copies));
    if_(total != 0, [&] { atomic_add(bins.unchecked(bin), total); });
  });
}

/// For more bins than a group can hold. The first bin to ask for a slot keeps it, and the others are counted in the
/// device's memory. So a common bin, for which all groups would queue there, most likely has a slot.
void count_through_cache(const Bins& bins, const HistogramTuning& tuning, FunctionRef<void(Add)> for_each_sample) {
  const Thread t;
  const Shared<std::uint32_t> owners(tuning.slots);
  const Shared<std::uint32_t> counts(tuning.slots);
  for_each_sample([&](const Count& bin) {
    const Count slot = mul_high(bin * 0x9e3779b1U, tuning.slots);
    Var<std::uint32_t> owner = atomic_load(owners.unchecked(slot));
    if_(owner == 0, [&] { owner = atomic_compare_exchange(owners.unchecked(slot), 0, bin + 1); });
    if_((owner == 0) | (owner == bin + 1), [&] { atomic_add(counts.unchecked(slot), 1); }).else_([&] {
      atomic_add(bins.unchecked(bin), 1);
    });
  });
  barrier();
  for_(t.thread_id(), tuning.slots, t.threads(), [&](const Count& slot) {
    const Count owner = owners.unchecked(slot);
    if_(owner != 0, [&] { atomic_add(bins.unchecked(owner - 1), counts.unchecked(slot)); });
  });
}

void trace_histogram(const Source& input, const Binning& binning, const HistogramTuning& tuning) {
  const Thread t;
  const auto bins = parameter<Bins>();
  const Reader reader(input);
  const Binning::Locate locate = binning.declare(bins.size());
  const auto for_each_sample = [&](Add add) {
    const auto count = [&](std::size_t /*first*/, std::span<const Value> indices) {
      for (const Element& sample : reader.read(indices)) {
        const Element bin = locate(sample.value);
        const auto holds = [](Value keep) { return keep.empty() ? Val<bool>(true) : Val<bool>(keep); };
        if_(holds(sample.keep) & holds(bin.keep), [&] { add(Count(bin.value)); });
      }
    };
    for_(t.group_id(), tuning.tile.tiles_in(reader.length()), t.groups(), [&](const Count& number) {
      Tile(tuning.tile, number, reader.length()).for_each_round([&](const Tile& round) {
        round.visit_rows(0, tuning.tile.rows, count);
      });
    });
  };
  (tuning.copies != 0 ? count_in_copies : count_through_cache)(bins, tuning, for_each_sample);
}

/// The launch would refuse these too, but only after the bins had been cleared.
void require_apart(std::span<const Argument> inputs, const AnySlice& bins) {
  for (const Argument& input : inputs) {
    if (input.slice == nullptr) continue;
    if (input.slice->device() != bins.device())
      throw InvalidArgument(
          "histogram: the bins are on another device than the samples or bounds; move them with to()");
    if (runtime::addresses_of(*input.slice).overlaps(runtime::addresses_of(bins)))
      throw InvalidArgument("histogram: the bins overlap the samples or bounds");
  }
}

}  // namespace
}  // namespace algorithms

void detail::histogram(const AnyView& samples, const AnySlice& bins, const AnyScalar& lower, const AnyScalar& upper,
                       bool includes_upper) {
  using namespace algorithms;
  const Source input(samples);
  if (bins.is_counted()) throw InvalidArgument("histogram: the number of bins cannot be on the device");
  if (bins.empty()) throw InvalidArgument("histogram: there are no bins");
  const std::uint32_t count = Source(bins).capacity();
  const Binning binning(input.type(), count, lower, upper, includes_upper);
  const HistogramTuning tuning = tune_histogram(input, count);

  std::vector<Argument> arguments{bins};
  input.append_to(arguments);
  binning.append_to(arguments);
  require_apart(std::span(arguments).subspan(1), bins);
  const AnyKernel& kernel = cached_kernel(KernelKind::group, "histogram",
                                          {input.key(), binning.key(), tuning.tile.key(), tuning.slots, tuning.copies},
                                          [&] { trace_histogram(input, binning, tuning); });
  clear(bins.as<std::uint32_t>().untyped());
  kernel.launch(input.grid(tuning.tile.threads, tuning.tile.items(), 0, tuning.max_groups), arguments);
}

}  // namespace weft
