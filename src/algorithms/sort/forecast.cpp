#include "algorithms/sort/forecast.hpp"

namespace weft::sorting {
namespace {

constexpr std::uint32_t loads_at_once = 8;
constexpr std::uint32_t bitmap_bits = 16;
constexpr std::uint32_t bitmap_words = (1U << bitmap_bits) / 32;
constexpr std::uint32_t counters = 512;

/// Unlike a hash that mixes, it never confuses two buckets that differ only within 16 neighbouring bits.
Count fold(Value bucket) {
  Var<std::uint32_t> folded;
  for (const Value word : trace::words_of(bucket)) folded ^= Count(word);
  return (folded ^ (folded >> bitmap_bits)) % (1U << bitmap_bits);
}

}  // namespace

Val<bool> buckets_seem_to_fit(Place keys, BitsOf bits_of, const Count& shift, const Count& longest) {
  const Thread t;
  const Count size(keys.length());
  const auto seen = Shared<std::uint32_t>::uninitialized(bitmap_words + counters);
  for_(t.thread_id(), seen.size(), t.threads(), [&](const Count& i) { seen.unchecked(i) = 0; });
  barrier();

  // With this many samples, a tenth more buckets than are needed shows by five standard deviations.
  const Val<float> needed = min(cast<float>(size) / cast<float>(longest), 0.89F * (1U << bitmap_bits));
  const Count batch = t.threads() * loads_at_once;
  const Count samples = parts_in(cast<std::uint32_t>(64 * sqrt(needed)) + 1, batch) * batch;
  Var<std::uint32_t> distinct, commonest;
  for_(0, samples, batch, [&](const Count& start) {
    std::vector<Count> buckets;
    for (std::uint32_t i = 0; i < loads_at_once; ++i) {
      const Count number = start + (t.threads() * i) + t.thread_id();
      buckets.push_back(fold(shifted(bits_of(load(keys, sample_index(number, size))), shift)));
    }
    for (const Count& bucket : buckets) {
      distinct += (~atomic_or(seen.unchecked(bucket / 32), 1U << bucket) >> bucket) & 1;
      const Count counter = (bucket ^ (bucket / counters)) % counters;
      commonest = max(commonest, atomic_add(seen.unchecked(bitmap_words + counter), 1));
    }
  });

  const Val<float> drawn = cast<float>(samples);
  const Val<bool> are_many = cast<float>(group_reduce(distinct)) >= 0.995F * needed * (1 - exp(-drawn / needed));
  const Val<bool> are_even =
      cast<float>(group_reduce(commonest, ops::max)) < 16 + (2 * ((drawn / counters) + (drawn / needed)));
  return (size <= longest) | (are_many & are_even);
}

}  // namespace weft::sorting
