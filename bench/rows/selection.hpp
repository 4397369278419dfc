// What the rows that select, and those over runs and segments, have in common.
#pragma once

#include "harness/row.hpp"
#include "peers/triple.hpp"
#include "weft/weft.hpp"

namespace weft::bench {

WEFT_STRUCT(Triple, a, b, c);

template <class T>
constexpr bool is_triple = std::is_same_v<T, Triple>;

/// `IsOdd` on the device.
template <class T>
constexpr auto is_odd = [](const Val<T>& x) {
  if constexpr (is_triple<T>) {
    return (x.a & 1) != 0;
  } else {
    return (x & 1) != 0;
  }
};

/// `Add` on the device.
template <class T>
auto add_on_device() {
  if constexpr (is_triple<T>) {
    return [](Val<Triple> x, Val<Triple> y) { return make<Triple>({.a = x.a + y.a, .b = x.b + y.b, .c = x.c + y.c}); };
  } else {
    return ops::add;
  }
}

/// A lambda, which to Weft may have no identity and may not commute.
template <class T>
auto add_by_lambda() {
  if constexpr (is_triple<T>) {
    return add_on_device<T>();
  } else {
    return [](Val<T> a, Val<T> b) { return a + b; };
  }
}

/// A number as an element.
template <class T>
T element_from(std::uint64_t number) {
  if constexpr (is_triple<T>) {
    return {number, 1, 2};
  } else {
    return static_cast<T>(number);
  }
}

/// Keys in runs of 8 on average, of 1 to 15 each.
template <class T>
T key_in_runs(Random random) {
  const std::size_t block = random.index / 8;
  return element_from<T>(block + (random.index % 8 >= Random(1, block).bits() % 8 ? 1 : 0));
}

/// The most items for which no array passes 2 GiB, with `beside` bytes for each in another array.
template <class T>
constexpr std::size_t most_items(std::size_t beside = 0) {
  return (std::size_t{1} << 31) / std::max(sizeof(T), beside);
}

/// A row derives from this if it has a 32-bit key or length for each item.
struct WithWords {};

/// Adds `Body<T>::measure` as the row NAME_TYPE followed by `suffix`, for elements of 1, 4, 8 and 24 bytes.
template <template <class> class Body>
Rows rows_of_each_type(const std::string& name, const std::string& suffix = {}, const std::string& peers = {}) {
  const auto row = [&]<class T>(const std::string& type, T /*element*/) {
    constexpr std::size_t most = most_items<T>(std::derived_from<Body<T>, WithWords> ? sizeof(std::uint32_t) : 0);
    return Row{.name = name + "_" + type + suffix,
               .body = Body<T>::measure,
               .sizes = {.gpu = std::size_t{1} << (is_triple<T> ? 26 : 28), .most = most},
               .peers = (peers.empty() ? name : peers) + "_" + type};
  };
  return {row("u8", std::uint8_t{}), row("u32", std::uint32_t{}), row("u64", std::uint64_t{}),
          row("struct24", Triple{})};
}

}  // namespace weft::bench
