#include "algorithms/sort/ranker.hpp"

namespace weft::sorting {

Ranker::Ranker(const PassTuning& tuning, std::uint32_t subgroup_size)
    : tuning_(tuning),
      subgroup_size_(subgroup_size),
      subgroups_(tuning.tile.threads / subgroup_size),
      counters_(subgroups_ * tuning.radix()) {}

Count Ranker::rank_by_ballots(const Count& digit) const {
  if (subgroup_size_ == 1) return counter(t_.subgroup_id(), digit)++;

  // The peers are the threads that have the same digit.
  const std::uint32_t all = subgroup_size_ >= 32 ? ~0U : (1U << subgroup_size_) - 1;
  std::vector<Var<std::uint32_t>> peers((subgroup_size_ + 31) / 32, all);
  for (std::uint32_t bit = 0; bit < tuning_.digit_bits; ++bit) {
    const Val<bool> is_set = (digit & (1U << bit)) != 0;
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
  if_(lane == leader, [&] { before = atomic_add(counter(t_.subgroup_id(), digit), count); });
  return subgroup_shuffle(before, leader) + earlier;
}

Count Ranker::heads_of_runs(const Count& digit) const {
  return Count(trace::ballot(untyped(digit != subgroup_shuffle_up(digit, 1))).part(0)) | 1;
}

/// Only the first of each run of neighbours with one digit goes to the counter.
Count Ranker::rank_by_runs(const Count& digit, Ranking ranking) const {
  const Count lane = t_.subgroup_thread_id();
  const Count heads = heads_of_runs(digit);
  const Count head = 31 - countl_zero(heads & ((2U << lane) - 1));
  const Count length = countr_zero(((heads >> 1) | (1U << (subgroup_size_ - 1))) >> lane) + 1;
  Var<std::uint32_t> before;
  if_(lane == head, [&] { before = atomic_add(own_counter(ranking, digit), length); });
  return subgroup_shuffle(before, head) + (lane - head);
}

void Ranker::count(const std::vector<Count>& digits, Ranking ranking) const {
  for (const Count& digit : digits) atomic_add(own_counter(ranking, digit), 1);
}

void Ranker::rank(const std::vector<Count>& digits, Ranking ranking, Visit visit) const {
  const auto rank_all = [&](const auto& rank_of) {
    // Several are asked for before the first is used, to hide their latency.
    constexpr std::uint32_t at_once = 8;
    const auto rows = static_cast<std::uint32_t>(digits.size());
    const auto row = [&](std::uint32_t i) { return ranking == Ranking::atomics_backwards ? rows - 1 - i : i; };
    for (std::uint32_t first = 0; first < rows; first += at_once) {
      std::vector<Count> ranks;
      for (std::uint32_t i = first; i < std::min(first + at_once, rows); ++i) ranks.push_back(rank_of(digits[row(i)]));
      for (std::uint32_t i = 0; i < ranks.size(); ++i) visit(row(first + i), ranks[i]);
    }
  };
  if (ranking == Ranking::ballots) return rank_all([&](const Count& digit) { return rank_by_ballots(digit); });
  const auto one_by_one = [&] {
    rank_all([&](const Count& digit) { return atomic_add(own_counter(ranking, digit), 1); });
  };
  if (subgroup_size_ > 32 || ranking == Ranking::atomics_unchecked) return one_by_one();

  // Atomics on one counter take turns. Two rows tell whether many of these would.
  const Count runs = popcount(heads_of_runs(digits.front())) + popcount(heads_of_runs(digits.back()));
  if_(runs > subgroup_size_ * 2 * 9 / 10, one_by_one).else_([&] {
    rank_all([&](const Count& digit) { return rank_by_runs(digit, ranking); });
  });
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
