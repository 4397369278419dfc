// Each rank sorts its own keys, cuts them where the ranks' shares meet, and merges the runs that make up its share.
// A share arrives in stages, so that little is held besides the input and the result, and one stage is merged while
// the next is on its way.
#include "weft/mpi/sort.hpp"

#include "mpi/layout.hpp"
#include "mpi/records.hpp"
#include "mpi/splitters.hpp"

namespace weft::mpi {
namespace {

constexpr std::size_t most_stages = 8;
/// More runs than this are sorted again, which then costs less than rounds of merging.
constexpr std::size_t most_merged_runs = 4;
/// Runs start at multiples of this many records where they can, since a kernel is built anew for each alignment.
constexpr std::size_t alignment = 16;

std::size_t aligned(std::size_t index) { return (index + alignment - 1) / alignment * alignment; }

/// Which part of the sorted sequence each rank gets in each stage.
struct Schedule {
  std::uint64_t total;
  std::size_t ranks;
  std::size_t stages;

  Range share(std::size_t rank) const { return even_share(total, rank, ranks); }
  std::size_t most_in_a_stage() const { return aligned((share(0).length() + stages - 1) / stages); }
  /// Within the rank's share.
  Range part(std::size_t rank, std::size_t stage) const {
    return Range{stage * most_in_a_stage(), (stage + 1) * most_in_a_stage()}.within({0, share(rank).length()});
  }
  Numbers targets() const {
    Numbers starts;
    for (std::size_t i = 0; i < ranks * stages; ++i)
      starts.push_back(share(i / stages).begin + part(i / stages, i % stages).begin);
    starts.push_back(total);
    return starts;
  }
};

class Delivery {
 public:
  Delivery(const Ranks& ranks, const Records& own, const Ordering& ordering, const Schedule& schedule)
      : ranks_(ranks),
        own_(own),
        ordering_(ordering),
        schedule_(schedule),
        result_(own.allocate(schedule.share(ranks.rank()).length())),
        cuts_(find_cuts(ranks, own.keys(), ordering, schedule.targets())) {
    Numbers outgoing;
    for (std::size_t i = 0; i + 1 < cuts_.size(); ++i) outgoing.push_back(cuts_[i + 1] - cuts_[i]);
    incoming_ = ranks.transpose(outgoing);
  }

  Records run() const {
    std::optional<Stage> arrived;
    for (std::size_t number = 0; number < schedule_.stages; ++number) {
      Exchange exchange(ranks_);
      Stage next = prepare(number, exchange);
      exchange.run([&] {
        if (arrived) finish(*arrived);
      });
      arrived = std::move(next);
    }
    finish(*arrived);
    return result_;
  }

 private:
  struct Stage {
    std::size_t number;
    Records inbox;
    Records output;
    std::vector<Records> runs = {};         ///< In rank order, and none empty.
    std::optional<Records> own_place = {};  ///< In the inbox, if it is sorted as a whole.
  };

  std::size_t slot(std::size_t rank, std::size_t stage) const { return (rank * schedule_.stages) + stage; }

  Records bound_for(std::size_t rank, std::size_t stage) const {
    const std::size_t i = slot(rank, stage);
    return own_.slice(cuts_[i], cuts_[i + 1] - cuts_[i]);
  }

  /// Both inboxes and the spare are this long, so that the pool can hand out the same memory again.
  Records allocate_room() const { return own_.allocate(schedule_.most_in_a_stage() + (most_merged_runs * alignment)); }

  Stage prepare(std::size_t number, Exchange& exchange) const {
    const Range part = schedule_.part(ranks_.rank(), number);
    Stage stage{number, allocate_room(), result_.slice(part.begin, part.length())};
    std::size_t runs = 0;
    for (std::size_t peer = 0; peer < ranks_.size(); ++peer) runs += incoming_[slot(peer, number)] != 0 ? 1 : 0;

    for (std::size_t peer = 0, used = 0; peer < ranks_.size(); ++peer) {
      const bool is_own = peer == ranks_.rank();
      const std::size_t length = incoming_[slot(peer, number)];
      if (!is_own) bound_for(peer, number).send(exchange, peer);
      if (length == 0) continue;
      const Records place = stage.inbox.slice(used, length);
      used = runs > most_merged_runs ? used + length : aligned(used + length);
      stage.runs.push_back(is_own ? bound_for(peer, number) : place);
      if (is_own) {
        stage.own_place = place;
      } else {
        place.receive(exchange, peer);
      }
    }
    return stage;
  }

  void finish(const Stage& stage) const {
    const std::vector<Records>& runs = stage.runs;
    if (runs.size() > most_merged_runs) {
      if (stage.own_place) bound_for(ranks_.rank(), stage.number).copy_to(*stage.own_place);
      stage.inbox.slice(0, stage.output.size()).sort_to(stage.output, ordering_);
    } else if (runs.size() > 2) {
      const Records spare = allocate_room();
      const Records first = merged(std::span(runs).first(2), spare, 0);
      first.merge_to(merged(std::span(runs).subspan(2), spare, aligned(first.size())), stage.output, ordering_);
    } else if (runs.size() == 2) {
      runs[0].merge_to(runs[1], stage.output, ordering_);
    } else if (runs.size() == 1) {
      runs[0].copy_to(stage.output);
    }
  }

  /// Of one run or two.
  Records merged(std::span<const Records> runs, const Records& spare, std::size_t offset) const {
    if (runs.size() == 1) return runs[0];
    Records both = spare.slice(offset, runs[0].size() + runs[1].size());
    runs[0].merge_to(runs[1], both, ordering_);
    return both;
  }

  const Ranks& ranks_;
  const Records& own_;
  const Ordering& ordering_;
  Schedule schedule_;
  Records result_;
  Numbers cuts_;
  Numbers incoming_;
};

Terms terms_of(std::string_view name, const Keyed& columns, const Ordering& ordering) {
  const SortOptions& options = ordering.options;
  return Terms(name)
      .add_type("the key type", columns.keys.type())
      .add_type("the value type", columns.values.type())
      .add("descending", options.descending ? "true" : "false")
      .add("begin_bit", options.begin_bit)
      .add("end_bit", options.end_bit ? std::to_string(*options.end_bit) : "left out")
      .add_function("the key", ordering.key)
      .add_function("the comparison", ordering.less);
}

Keyed deliver(const Ranks& ranks, const Keyed& sorted, const Ordering& ordering) {
  Records records(sorted);
  if (ranks.size() > 1) {
    const std::uint64_t total = Layout(ranks, records.size()).total();
    // A stage is worth its meeting from about an eighth of a chunk.
    const std::uint64_t worthwhile = total / ranks.size() * records.bytes_each() * 8 / ranks.chunk_bytes();
    records =
        Delivery(ranks, records, ordering, {total, ranks.size(), std::clamp<std::size_t>(worthwhile, 1, most_stages)})
            .run();
  }
  records.keys().device().wait();
  return records.columns();
}

}  // namespace

AnySlice detail::sort(const Ranks& ranks, const AnySlice& items, const Ordering& ordering) {
  ranks.agree(terms_of("sort", {items}, ordering));
  weft::detail::sort(items, items, ordering);
  return deliver(ranks, {items}, ordering).keys;
}

Keyed detail::sort_by_key(const Ranks& ranks, const Keyed& pairs, const Ordering& ordering) {
  ranks.agree(terms_of("sort_by_key", pairs, ordering));
  weft::detail::sort_by_key(pairs, pairs, ordering);
  return deliver(ranks, pairs, ordering);
}

}  // namespace weft::mpi
