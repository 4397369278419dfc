// The awkward inputs that every algorithm is tried on, and an operator that notices any liberty taken with it.
#pragma once

#include <optional>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {

/// A sequence of `length` elements, in a slice of `capacity` that starts `offset` elements into its buffer.
struct Case {
  std::size_t capacity = 0;
  std::size_t offset = 0;
  std::optional<std::uint32_t> count = {};  ///< Held on the device.

  std::size_t length() const { return std::min<std::size_t>(capacity, count.value_or(UINT32_MAX)); }
  template <class T>
  Slice<T> of(const Guarded<T>& data) const {
    return count ? data.slice().first(Scalar<std::uint32_t>(data.slice().device(), *count)) : data.slice();
  }
  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    return out << "capacity " << c.capacity << ", offset " << c.offset << ", length " << c.length();
  }
};

/// Aligned, with lengths that the host knows. Each further kind of case compiles more kernels.
inline std::vector<Case> plain_cases(std::size_t tile) {
  return {{0}, {1}, {tile - 1}, {tile}, {tile + 1}, {(6 * tile) + 3}};
}

inline std::vector<Case> all_cases(std::size_t tile) {
  std::vector<Case> cases = plain_cases(tile);
  const auto capacity = static_cast<std::uint32_t>((6 * tile) + 3);
  cases.push_back({capacity, 1});
  for (const std::uint32_t count : {0U, 1U, capacity / 2, capacity, capacity + 1000})
    cases.push_back({capacity, 0, count});
  return cases;
}

/// A stretch of positions, and a hash of its elements in which order matters. It has 24 bytes.
struct Stretch {
  std::uint32_t begin, end;
  std::uint64_t scale, hash;
};
WEFT_STRUCT(Stretch, begin, end, scale, hash);

inline Stretch joined(const Stretch& a, const Stretch& b) {
  return {a.begin, b.end, a.scale * b.scale, (a.hash * b.scale) + b.hash};
}

/// Raises a KernelFault unless its operands are neighbours, in order.
constexpr auto join = [](Val<Stretch> a, Val<Stretch> b) {
  check((a.end == b.begin) & (a.begin != 0), "{} does not follow {}", b.begin, a.end);
  return make<Stretch>(
      {.begin = a.begin, .end = b.end, .scale = a.scale * b.scale, .hash = (a.hash * b.scale) + b.hash});
};

constexpr Stretch first_stretch{1, 2, 3, 4};

/// They follow on from `first_stretch`.
inline std::vector<Stretch> stretches(std::size_t size) {
  std::vector<Stretch> values = random_bits<Stretch>(size, size);
  for (std::uint32_t i = 0; i < size; ++i) values[i] = {i + 2, i + 3, values[i].scale | 1, values[i].hash};
  return values;
}

}  // namespace weft::test
