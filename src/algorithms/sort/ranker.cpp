#include "algorithms/sort/ranker.hpp"

namespace weft::sorting {

Ranker::Ranker(const PassTuning& tuning, std::uint32_t subgroup_size)
    : tuning_(tuning),
      subgroup_size_(subgroup_size),
      subgroups_(tuning.tile.threads / subgroup_size),
      counters_((subgroups_ * tuning.radix()) + 1) {}

Count Ranker::counter_of(const Count& digit, const Val<bool>& exists, Ranking ranking) const {
  const std::uint32_t radix = tuning_.radix();
  const Count first = ranking == Ranking::unordered ? Count(0) : t_.subgroup_id() * radix;
  // Ballots see only a digit's bits, but they keep what does not exist behind all else.
  if (ranking == Ranking::ballots) return first | weft::select(exists, digit, radix - 1);
  return weft::select(exists, first | digit, subgroups_ * radix);
}

Count Ranker::rank_by_ballots(const Count& counter) const {
  if (subgroup_size_ == 1) return counters_.unchecked(counter)++;

  // The peers are the threads that have the same digit.
  const std::uint32_t all = subgroup_size_ >= 32 ? ~0U : (1U << subgroup_size_) - 1;
  std::vector<Var<std::uint32_t>> peers((subgroup_size_ + 31) / 32, all);
  for (std::uint32_t bit = 0; bit < tuning_.digit_bits; ++bit) {
    const Val<bool> is_set = (counter & (1U << bit)) != 0;
    const Value votes = trace::ballot(untyped(is_set));
    for (std::uint32_t word = 0; word < peers.size(); ++word) {
      peers[word] &= weft::select(is_set, Count(votes.part(word)), ~Count(votes.part(word)));
    }
  }

  const Count lane = t_.subgroup_thread_id();
  Var<std::uint32_t> count, earlier, leader;
  for (std::uint32_t word = 0; word < peers.size(); ++word) {
    const Count below = weft::select(lane / 32 == word, (1U << lane) - 1, 0U - cast<std::uint32_t>(lane / 32 > word));
    count += popcount(peers[word]);
    earlier += popcount(peers[word] & below);
    const Count last = (32 * word) + 31 - countl_zero(peers[word]);
    leader = word == 0 ? last : weft::select(peers[word] != 0, last, leader);
  }
  // The shuffle waits for the addition, which keeps the rows in order.
  Var<std::uint32_t> before;
  if_(lane == leader, [&] { before = atomic_add(counters_.unchecked(counter), count); });
  return subgroup_shuffle(before, leader) + earlier;
}

Count Ranker::heads_of_runs(const Count& counter) const {
  const Value before = trace::shuffle_up(untyped(counter), 1);
  return Count(trace::ballot(untyped(counter != Count(before))).part(0)) | 1;
}

/// Only the last of each run of neighbours with one counter goes to it.
Count Ranker::rank_by_runs(const Count& counter) const {
  const Count lane = t_.subgroup_thread_id();
  const Count heads = heads_of_runs(counter);
  const Count earlier = countl_zero(heads << (31 - lane));
  const Count later = countl_zero(reverse_bits((heads >> 1) | (1U << (std::min(subgroup_size_, 32U) - 1))) << lane);
  Var<std::uint32_t> before;
  if_(later == 0, [&] { before = atomic_add(counters_.unchecked(counter), earlier + 1); });
  return subgroup_shuffle(before, lane + later) + earlier;
}

Count Ranker::raise_for_all(const Count& counter, std::uint32_t rows) const {
  Var<std::uint32_t> before;
  if_(t_.subgroup_thread_id() == 0, [&] { before = atomic_add(counters_.unchecked(counter), rows * subgroup_size_); });
  return subgroup_broadcast(before, 0);
}

Ranker::Crowding Ranker::crowding(std::uint32_t rows, CounterAt counter_at, Ranking ranking) const {
  if (ranking == Ranking::ballots || subgroup_size_ > 32) return {false, false};
  // Two rows stand for all.
  const Count runs = popcount(heads_of_runs(counter_at(0))) + popcount(heads_of_runs(counter_at(rows - 1)));
  Var<bool> is_total = false;
  if_(runs == 2, [&] {
    const Count first = subgroup_broadcast(counter_at(0), 0);
    Var<std::uint32_t> differing;
    for (std::uint32_t row = 0; row < rows; ++row) differing |= counter_at(row) ^ first;
    is_total = subgroup_all(differing == 0);
  });
  return {is_total, runs <= subgroup_size_ / 2};
}

void Ranker::count(std::uint32_t rows, CounterAt counter_at, const Crowding& crowding) const {
  if_(crowding.is_total, [&] { raise_for_all(counter_at(0), rows); }).else_([&] {
    for (std::uint32_t row = 0; row < rows; ++row) atomic_add(counters_.unchecked(counter_at(row)), 1);
  });
}

void Ranker::rank(std::uint32_t rows, CounterAt counter_at, Ranking ranking, const Crowding& crowding,
                  Visit visit) const {
  const auto rank_all = [&](const auto& rank_of) {
    // Several are asked for before the first is used, to hide their latency.
    constexpr std::uint32_t at_once = 8;
    const auto row = [&](std::uint32_t i) { return ranking == Ranking::atomics_backwards ? rows - 1 - i : i; };
    for (std::uint32_t first = 0; first < rows; first += at_once) {
      std::vector<Count> ranks;
      for (std::uint32_t i = first; i < std::min(first + at_once, rows); ++i)
        ranks.push_back(rank_of(counter_at(row(i))));
      for (std::uint32_t i = 0; i < ranks.size(); ++i) visit(row(first + i), ranks[i]);
    }
  };
  if (ranking == Ranking::ballots) return rank_all([&](const Count& counter) { return rank_by_ballots(counter); });
  if_(crowding.is_total, [&] {
    const Count first = raise_for_all(counter_at(0), rows) + t_.subgroup_thread_id();
    for (std::uint32_t row = 0; row < rows; ++row) visit(row, first + (row * subgroup_size_));
  }).else_if(crowding.has_runs, [&] {
      rank_all([&](const Count& counter) { return rank_by_runs(counter); });
    }).else_([&] { rank_all([&](const Count& counter) { return atomic_add(counters_.unchecked(counter), 1); }); });
}

Count Ranker::sum_counters(Ranking ranking, const Count& total) const {
  using Pair = Val<Vec<std::uint32_t, 2>>;
  const Count digit = t_.thread_id();
  const Val<bool> has_bin = digit < tuning_.radix();
  Var<std::uint32_t> size;
  if_(has_bin, [&] {
    for (std::uint32_t set = 0; set < sets(ranking); ++set) size += counter(set, digit);
  });
  const Pair own = make<Vec<std::uint32_t, 2>>(size, total);
  const Pair within = subgroup_inclusive_scan(own);
  const Pair before(algorithms::scan_across_subgroups(untyped(within), Op::add).before);
  const Pair smaller = weft::select(t_.subgroup_id() == 0, within, before + within) - own;
  if_(has_bin, [&] {
    Var<std::uint32_t> next = smaller.x;
    for (std::uint32_t set = 0; set < sets(ranking); ++set) {
      const Count count = counter(set, digit);
      counter(set, digit) = next;
      next += count;
    }
  });
  return smaller.y - smaller.x;
}

void Ranker::reset(Ranking ranking) const {
  const std::uint32_t used = sets(ranking) * tuning_.radix();
  for (std::uint32_t first = 0; first < used; first += tuning_.tile.threads) {
    if_(first + t_.thread_id() < used, [&] { counters_.unchecked(first + t_.thread_id()) = 0; });
  }
}

}  // namespace weft::sorting
