// Each cut is known to lie between two bounds. A round draws a few samples from between each pair, finds the place of
// every sample in the whole sorted sequence, and takes the nearest as the new bounds. That leaves about an eighth of
// the keys in between, however they are distributed.
#include "mpi/splitters.hpp"

#include <random>

#include "algorithms/sort/columns.hpp"
#include "mpi/layout.hpp"
#include "weft/algorithms/indexing.hpp"
#include "weft/error.hpp"
#include "weft/kernel.hpp"

namespace weft::mpi {
namespace {

using algorithms::Count;

constexpr std::size_t samples_for_a_cut = 16;

/// A place between two keys: how many come before it on all ranks, and on this one.
struct Bound {
  std::uint64_t global;
  std::uint64_t local;
};

struct Cut {
  std::uint64_t target;
  Bound low;
  Bound high;

  bool is_found() const { return low.global == target || high.global == target; }
};

struct Sample {
  Bound before;
  bool is_own;
};

/// Where a sample was drawn.
struct Origin {
  std::uint32_t rank = 0;
  std::uint32_t index = 0;
};

/// Each of `counts` says whether keys that equal its sample come before it, and becomes the number of keys that do.
void count_keys_before(const sorting::Order& order, const AnySlice& sorted, const AnySlice& samples,
                       const AnySlice& counts) {
  constexpr std::uint32_t threads = 64;
  const auto search = [&](const sorting::Comparison& comparison) {
    const Place keys = trace::parameter(ParameterKind::global, order.element());
    const Place drawn = trace::parameter(ParameterKind::global, order.element());
    const auto before = parameter<Global<std::uint32_t>>();
    const Count i = Thread().global_id();
    return_if(i >= before.size());
    const Value sample = comparison.key_of(sorting::load(drawn, i));
    const Val<bool> after_equals = before.unchecked(i) != 0;
    before.unchecked(i) = sorting::first_where(0, Count(keys.length()), [&](const Count& index) {
      const Value key = comparison.key_of(sorting::load(keys, index));
      return weft::select(after_equals, comparison.less(sample, key), !comparison.less(key, sample));
    });
  };
  order.launch_comparing("sort: place samples", {}, sorting::grid_over(counts, threads, threads),
                         {sorted, samples, counts}, search);
}

void require_order(bool holds) {
  if (!holds) throw InvalidArgument("sort: the comparison is not a strict weak order");
}

class Search {
 public:
  Search(const Ranks& ranks, const AnySlice& sorted, const weft::detail::Ordering& ordering)
      : ranks_(ranks), sorted_(sorted), order_("sort", sorted.type(), ordering) {}

  void narrow(const std::vector<Cut*>& cuts) {
    std::vector<Sample> samples = place(draw(cuts));
    for (std::size_t i = 0; i < samples.size(); ++i) {
      // Else the search might never end.
      const Cut& cut = *cuts[i / samples_for_a_cut];
      require_order(samples[i].before.global >= cut.low.global && samples[i].before.global < cut.high.global);
    }
    const auto position = [](const Sample& sample) { return sample.before.global; };
    std::ranges::sort(samples, {}, position);
    for (Cut* cut : cuts) {
      const auto above = std::ranges::lower_bound(samples, cut->target, {}, position);
      if (above != samples.end() && position(*above) < cut->high.global) cut->high = above->before;
      if (above != samples.begin() && position(above[-1]) >= cut->low.global) {
        cut->low = {position(above[-1]) + 1, above[-1].before.local + (above[-1].is_own ? 1 : 0)};
      }
      require_order(cut->low.local <= cut->high.local);
    }
  }

 private:
  /// The keys between a cut's bounds are numbered rank by rank. All ranks draw the same numbers, and each says which
  /// of its keys those are.
  std::vector<Origin> draw(const std::vector<Cut*>& cuts) {
    Numbers between;
    for (const Cut* cut : cuts) between.push_back(cut->high.local - cut->low.local);
    const Numbers earlier = ranks_.add_up_earlier(between);
    std::vector<Origin> origins(cuts.size() * samples_for_a_cut);
    for (std::size_t i = 0; i < origins.size(); ++i) {
      const std::size_t number = i / samples_for_a_cut;
      const Cut& cut = *cuts[number];
      const Range stratum = even_share(cut.high.global - cut.low.global, i % samples_for_a_cut, samples_for_a_cut);
      const std::uint64_t drawn = stratum.length() == 0 ? 0 : stratum.begin + (random_() % stratum.length());
      if (drawn < earlier[number] || drawn >= earlier[number] + between[number]) continue;
      origins[i] = {static_cast<std::uint32_t>(ranks_.rank()),
                    static_cast<std::uint32_t>(cut.low.local + drawn - earlier[number])};
    }
    ranks_.unite(std::as_writable_bytes(std::span(origins)));
    return origins;
  }

  /// The samples' keys, on every rank's device.
  AnySlice share_keys(const std::vector<Origin>& origins) const {
    const std::size_t size = sorted_.type().size();
    AnySlice keys = AnyBuffer::uninitialized(sorted_.device(), sorted_.type(), origins.size());
    std::vector<std::byte> bytes(keys.size_bytes());
    std::vector<std::uint32_t> indices;
    for (const Origin& origin : origins) indices.push_back(origin.rank == ranks_.rank() ? origin.index : 0);
    if (!sorted_.empty()) {
      gather(sorted_, Buffer(sorted_.device(), indices), keys);
      keys.read_bytes(bytes);
    }
    for (std::size_t i = 0; i < origins.size(); ++i) {
      if (origins[i].rank != ranks_.rank()) std::ranges::fill(std::span(bytes).subspan(i * size, size), std::byte{});
    }
    ranks_.unite(bytes);
    keys.write_bytes(bytes);
    return keys;
  }

  std::vector<Sample> place(const std::vector<Origin>& origins) const {
    std::vector<std::uint32_t> counts;
    for (const Origin& origin : origins) counts.push_back(ranks_.rank() < origin.rank ? 1 : 0);
    const Buffer searched(sorted_.device(), counts);
    count_keys_before(order_, sorted_, share_keys(origins), searched);
    searched.read(counts);

    std::vector<Sample> samples;
    Numbers positions;
    for (std::size_t i = 0; i < origins.size(); ++i) {
      const bool is_own = origins[i].rank == ranks_.rank();
      positions.push_back(is_own ? origins[i].index : counts[i]);
      samples.push_back({{0, positions.back()}, is_own});
    }
    ranks_.add_up(positions);
    for (std::size_t i = 0; i < origins.size(); ++i) samples[i].before.global = positions[i];
    return samples;
  }

  const Ranks& ranks_;
  AnySlice sorted_;
  sorting::Order order_;
  std::mt19937_64 random_;
};

}  // namespace

Numbers find_cuts(const Ranks& ranks, const AnySlice& sorted, const weft::detail::Ordering& ordering,
                  const Numbers& targets) {
  std::vector<Cut> cuts;
  for (const std::uint64_t target : targets) cuts.push_back({target, {0, 0}, {targets.back(), sorted.size()}});
  std::vector<Cut*> open;
  for (Cut& cut : cuts) open.push_back(&cut);
  for (Search search(ranks, sorted, ordering);; search.narrow(open)) {
    std::erase_if(open, [](const Cut* cut) { return cut->is_found(); });
    if (open.empty()) break;
  }

  Numbers found;
  for (const Cut& cut : cuts) found.push_back((cut.low.global == cut.target ? cut.low : cut.high).local);
  require_order(std::ranges::is_sorted(found));
  return found;
}

}  // namespace weft::mpi
