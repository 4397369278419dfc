// Making inputs and checking results, on all cores.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>

#include "weft/function_ref.hpp"

namespace weft::bench {

/// The random numbers of one element, which depend only on the seed and its index. They are SplitMix64's.
class Random {
 public:
  Random(std::uint64_t seed, std::size_t index) : index(index), state_(seed + (index * 0x9e37'79b9'7f4a'7c15)) {}

  std::uint64_t bits() {
    state_ = (state_ ^ (state_ >> 30)) * 0xbf58'476d'1ce4'e5b9;
    state_ = (state_ ^ (state_ >> 27)) * 0x94d0'49bb'1331'11eb;
    return state_ ^= state_ >> 31;
  }
  /// In [0, 1).
  float real() { return static_cast<float>(static_cast<std::int32_t>(bits() >> 40)) * 0x1p-24F; }

  const std::size_t index;

 private:
  std::uint64_t state_;
};

template <class T>
struct RandomBits {
  T operator()(Random random) const {
    std::uint64_t words[(sizeof(T) + 7) / 8];
    for (std::uint64_t& word : words) word = random.bits();
    T value;
    std::memcpy(&value, words, sizeof(T));
    return value;
  }
};

constexpr auto random_real = [](Random random) { return random.real(); };
/// Small odd multiples of 1/16 with a mean of 0. Long sums of them are exact in any order, so checks can be too.
constexpr auto random_exact = [](Random random) { return static_cast<float>((random.bits() & 31) | 1) / 16 - 1; };

/// Calls `body(begin, end)` on parts of [0, size), and passes on what it throws.
void in_parallel(std::size_t size, FunctionRef<void(std::size_t, std::size_t)> body);

inline void expect(bool right, const char* what) {
  if (!right) throw std::runtime_error(std::string("wrong ") + what);
}

/// Throws unless `right(i)` for every i below `size`.
template <class Right>
void expect_each(std::size_t size, const Right& right) {
  in_parallel(size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (!right(i)) throw std::runtime_error("wrong result at index " + std::to_string(i));
    }
  });
}

}  // namespace weft::bench
