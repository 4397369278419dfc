#include "algorithms/sort/ranker.hpp"

#include <ranges>

namespace weft::sorting {

Ranker::Ranker(const Tuning& tuning, std::uint32_t subgroup_size)
    : tuning_(tuning),
      subgroup_size_(subgroup_size),
      subgroups_(tuning.threads / subgroup_size),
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

std::vector<Count> Ranker::rank(const std::vector<Count>& digits, Ranking ranking) const {
  std::vector<Value> ranks(digits.size());
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const std::size_t row = ranking == Ranking::atomics_backwards ? digits.size() - 1 - i : i;
    ranks[row] = untyped(ranking == Ranking::ballots ? rank_by_ballots(digits[row])
                                                     : atomic_add(counter(t_.subgroup_id(), digits[row]), 1));
  }
  return {ranks.begin(), ranks.end()};
}

void Ranker::sum_counters(FunctionRef<void(const Bin&)> use_bin) const {
  const Count digit = t_.thread_id();
  const Val<bool> has_bin = digit < tuning_.radix();
  Var<std::uint32_t> size;
  if_(has_bin, [&] {
    for (std::uint32_t subgroup = 0; subgroup < subgroups_; ++subgroup) size += counter(subgroup, digit);
  });
  const Count within = subgroup_inclusive_scan(size);
  const Count before(algorithms::scan_across_subgroups(untyped(within), Op::add).before);
  const Count start = weft::select(t_.subgroup_id() == 0, 0, before) + within - size;
  if_(has_bin, [&] {
    Var<std::uint32_t> next = start;
    for (std::uint32_t subgroup = 0; subgroup < subgroups_; ++subgroup) {
      const Count count = counter(subgroup, digit);
      counter(subgroup, digit) = next;
      next += count;
    }
    use_bin({start, size});
  });
}

std::vector<Count> Ranker::slots(const std::vector<Count>& digits, Ranking ranking,
                                 FunctionRef<void(const Bin&)> use_bin) const {
  if (tuning_.count_first) {
    for (const Count& digit : digits) atomic_add(counter(t_.subgroup_id(), digit), 1);
    barrier();
    sum_counters(use_bin);
    barrier();
    return rank(digits, ranking);
  }
  const std::vector<Count> ranks = rank(digits, ranking);
  barrier();
  sum_counters(use_bin);
  barrier();
  std::vector<Count> slots;
  for (std::size_t row = 0; row < digits.size(); ++row) {
    slots.push_back(counter(t_.subgroup_id(), digits[row]) + ranks[row]);
  }
  return slots;
}

void Ranker::reset() const {
  for (std::uint32_t first = 0; first < subgroups_ * tuning_.radix(); first += tuning_.threads) {
    if_(first + t_.thread_id() < counters_.size(), [&] { counters_.unchecked(first + t_.thread_id()) = 0; });
  }
}

}  // namespace weft::sorting
