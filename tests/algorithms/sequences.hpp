// Inputs and outputs for the tests of selections, runs and segments.
#pragma once

#include <algorithm>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {

/// x * scale + shift, with an odd scale. Composing these is associative, but not commutative.
struct OddMap {
  std::uint32_t scale, shift;
};
WEFT_STRUCT(OddMap, scale, shift);

inline OddMap then(OddMap a, OddMap b) { return {a.scale * b.scale, (a.shift * b.scale) + b.shift}; }

/// It faults if it is given padding, which has an even scale.
inline constexpr auto then_on_device = [](const Val<OddMap>& a, const Val<OddMap>& b) {
  check((a.scale & b.scale & 1) == 1, "the operator was given something that is not in the input");
  return make<OddMap>({.scale = a.scale * b.scale, .shift = (a.shift * b.scale) + b.shift});
};

inline std::vector<OddMap> random_maps(std::size_t size) {
  std::vector<OddMap> maps = random_bits<OddMap>(size, 5);
  for (OddMap& map : maps) map.scale |= 1;
  return maps;
}

/// Offsets of segments that are empty, short, long and far longer than a tile, and end at `size`.
inline std::vector<std::uint32_t> random_offsets(std::size_t size, std::uint64_t seed = 3) {
  std::mt19937_64 engine(seed);
  std::vector<std::uint32_t> offsets{0};
  while (offsets.back() < size) {
    const std::size_t longest = std::array<std::size_t, 5>{0, 1, 16, 70, size / 3}[engine() % 5];
    for (std::size_t i = longest > 70 ? 1 : engine() % 300; i != 0; --i)
      offsets.push_back(static_cast<std::uint32_t>(std::min(size, offsets.back() + (engine() % (longest + 2)))));
    if (longest == 0) offsets.insert(offsets.end(), engine() % 3000, offsets.back());
  }
  return offsets;
}

/// Keys in runs with those lengths.
template <class Key>
std::vector<Key> keys_in_runs(std::size_t size) {
  std::vector<Key> keys;
  std::uint32_t run = 0;
  for (const std::uint32_t end : random_offsets(size)) {
    if (end != keys.size()) keys.resize(end, static_cast<Key>(run++ % 3));
  }
  return keys;
}

/// Calls `check(count, length)` with counts on the device on either side of a tile, of the capacity and past it.
template <class Check>
void for_awkward_counts(const Device& device, std::size_t tile, std::size_t capacity, const Check& check) {
  for (const std::size_t count : {std::size_t{0}, std::size_t{1}, tile - 1, tile, tile + 1, capacity, capacity + 9}) {
    SCOPED_TRACE("count " + std::to_string(count));
    check(Scalar<std::uint32_t>(device, static_cast<std::uint32_t>(count)), std::min(count, capacity));
  }
}

/// A guarded output that starts as random bytes.
template <class T>
class Output {
 public:
  Output(const Device& device, std::size_t capacity, std::size_t offset = 0)
      : before_(random_bits<T>(capacity, 9)), guarded_(device, before_, offset) {}

  const Slice<T>& slice() const { return guarded_.slice(); }
  /// Whether it starts with `wanted`, and the rest is untouched.
  testing::AssertionResult holds(std::vector<T> wanted) const {
    wanted.insert(wanted.end(), before_.begin() + std::ssize(wanted), before_.end());
    return same_bytes(guarded_.to_vector(), wanted);
  }
  /// The same, and `result` is that start.
  testing::AssertionResult holds(const Slice<T>& result, const std::vector<T>& wanted) const {
    const testing::AssertionResult same = same_bytes(result.to_vector(), wanted);
    return same ? holds(wanted) : same;
  }

 private:
  std::vector<T> before_;
  Guarded<T> guarded_;
};

}  // namespace weft::test
