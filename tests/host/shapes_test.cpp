// The host device keeps one scalar for a value that it can show to be evenly spaced across lanes. These are random
// formulas of the thread's number, built to land on both sides of each of its rules.
#include <algorithm>
#include <random>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::int32_t, std::uint32_t, std::uint64_t;
using Uint = Val<uint32_t>;
using Words = std::vector<uint32_t>;

WEFT_DEVICE_SUITE(Shapes);

template <class To, class From>
auto to(const From& x) {
  if constexpr (std::is_arithmetic_v<From>) {
    return static_cast<To>(x);
  } else {
    return cast<To>(x);
  }
}

uint32_t select(bool condition, uint32_t a, uint32_t b) { return condition ? a : b; }
uint32_t lesser(uint32_t a, uint32_t b) { return std::min(a, b); }
Uint lesser(const Uint& a, const Uint& b) { return min(a, b); }

constexpr uint32_t kinds_of_step = 14;

/// One step of a formula, for the host and the device alike. `c` is not 0.
template <class T>
T step(uint32_t kind, const T& a, const T& b, uint32_t c) {
  using weft::select, test::select;
  switch (kind) {
    case 0: return a + b;
    case 1: return a - b;
    case 2: return a + c;
    case 3: return a * c;
    case 4: return a / c;
    case 5: return a % c;
    case 6: return a & c;
    case 7: return a >> (c % 8);
    case 8: return lesser(a, b);
    case 9: return select(a < b, a, b + c);
    case 10: return select(c <= a, b, a);
    case 11: return select(to<int32_t>(a) < to<int32_t>(c), b, a);
    case 12: return to<uint32_t>((to<uint64_t>(a) * 3U) >> 5U);
    default: return to<uint32_t>(to<uint64_t>(to<std::int64_t>(to<int32_t>(a))) >> 31U);
  }
}

struct Step {
  uint32_t kind, a, b, c;
};

/// Gives every term: first the thread's number, its group's and an argument, and then one for each step.
template <class T>
std::vector<T> run_steps(const std::vector<Step>& steps, std::vector<T> terms) {
  for (const Step& s : steps) terms.push_back(step<T>(s.kind, terms[s.a], terms[s.b], s.c));
  return terms;
}

std::vector<Step> random_steps(uint32_t seed) {
  const Words constants{1, 2, 3, 4, 7, 8, 15, 16, 24, 31, 32, 48, 63, 64, 1U << 31, ~0U, ~1U, ~7U, ~15U, ~63U};
  std::mt19937 random(seed);
  const auto below = [&](std::size_t limit) { return static_cast<uint32_t>(random() % limit); };
  std::vector<Step> steps;
  for (uint32_t terms = 3; terms < 24; ++terms) {
    const uint32_t a = below(3) == 0 ? 0 : below(terms);
    steps.push_back({below(kinds_of_step), a, below(terms), constants[below(constants.size())]});
  }
  return steps;
}

void expect_formula(const Device& device, uint32_t seed) {
  const std::vector<Step> steps = random_steps(seed);
  const uint32_t threads = std::array{64U, 96U, 16U, 21U}[seed % 4];
  const uint32_t argument = std::array{5U, ~9U, 32U}[seed % 3];
  const uint32_t all_threads = 2 * threads;
  const Words table = random_bits<uint32_t>(300);

  // Each term is used as a value, and as an index where it is in range.
  Words wanted((steps.size() + 3) * all_threads);
  for (uint32_t i = 0; i < all_threads; ++i) {
    const Words terms = run_steps<uint32_t>(steps, {i % threads, i / threads, argument});
    for (std::size_t t = 0; t < terms.size(); ++t) {
      wanted[(t * all_threads) + i] = terms[t] < table.size() ? table[terms[t]] : terms[t];
    }
  }
  const Kernel formula = [&](Thread t, Uint given, Global<const uint32_t> entries, Global<uint32_t> results) {
    uint32_t first = 0;
    for (const Uint& term : run_steps<Uint>(steps, {t.thread_id(), t.group_id(), given})) {
      Var<uint32_t> result = term;
      if_(term < entries.size(), [&] { result = entries.unchecked(term); });
      results.unchecked(t.global_id() + std::exchange(first, first + all_threads)) = result;
    }
  };
  const auto results = Buffer<uint32_t>::zeros(device, wanted.size());
  formula.with_threads(threads).with_groups(2)(argument, Buffer(device, table), results);
  EXPECT_TRUE(same_bytes(results.to_vector(), wanted)) << "seed " << seed;
}

TEST_P(Shapes, OfRandomFormulasAreRight) {
  for (uint32_t seed = 0; seed < 40; ++seed) expect_formula(device, seed);
}

}  // namespace
}  // namespace weft::test
