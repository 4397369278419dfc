// Keys of many shapes, and the order that std::stable_sort gives them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {

using Indices = std::vector<std::uint32_t>;

template <class Less>
Indices stable_order(std::size_t size, const Less& less) {
  Indices order(size);
  std::iota(order.begin(), order.end(), 0U);
  std::stable_sort(order.begin(), order.end(), std::function<bool(std::uint32_t, std::uint32_t)>(less));
  return order;
}

template <class T>
bool comes_before(T a, T b, bool descending) {
  if constexpr (detail::Real<T>) {
    using Wide = std::conditional_t<sizeof(T) == 8, double, float>;
    const auto x = static_cast<Wide>(a);
    const auto y = static_cast<Wide>(b);
    if (std::isnan(x) || std::isnan(y)) return !std::isnan(x);
    return descending ? y < x : x < y;
  } else {
    return descending ? b < a : a < b;
  }
}

template <class T>
Indices order_of(const std::vector<T>& keys, bool descending = false) {
  return stable_order(keys.size(),
                      [&](std::uint32_t a, std::uint32_t b) { return comes_before(keys[a], keys[b], descending); });
}

template <class T>
std::vector<T> permuted(const std::vector<T>& items, const Indices& order) {
  std::vector<T> result(items);
  for (std::size_t i = 0; i < order.size(); ++i) result[i] = items[order[i]];
  return result;
}

enum class Spread : std::uint8_t { uniform, normal, sorted, reversed, equal, few, zipf, clustered, gaps };
inline constexpr std::array all_spreads{Spread::uniform,  Spread::normal,    Spread::sorted,
                                        Spread::reversed, Spread::equal,     Spread::few,
                                        Spread::zipf,     Spread::clustered, Spread::gaps};

/// For unsigned keys.
template <class T>
std::vector<T> keys_of(Spread spread, std::size_t size) {
  const std::vector<T> pool = random_bits<T>(size + 16, size);
  std::mt19937_64 engine(size);
  std::normal_distribution<double> normal(1e6, 1e5);
  std::vector<T> keys(size);
  for (std::size_t i = 0; i < size; ++i) {
    switch (spread) {
      case Spread::uniform: keys[i] = pool[i]; break;
      case Spread::normal: keys[i] = static_cast<T>(normal(engine)); break;
      case Spread::sorted: keys[i] = static_cast<T>(i / 3); break;
      case Spread::reversed: keys[i] = static_cast<T>(~(i * 5)); break;
      case Spread::equal: keys[i] = pool[0]; break;
      case Spread::few: keys[i] = pool[engine() % 3]; break;
      case Spread::zipf: keys[i] = pool[size / (1 + (engine() % size))]; break;
      case Spread::clustered: keys[i] = pool[engine() % 16] ^ (pool[i] & 0xfff); break;
      case Spread::gaps: keys[i] = pool[i] & static_cast<T>(0x8000'0000'1000'0f80); break;
    }
  }
  return keys;
}

}  // namespace weft::test
