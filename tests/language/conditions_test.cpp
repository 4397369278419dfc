// Conditions that all threads of a group share, which a GPU works out in other units and with other instructions.
#include <random>

#include "language/harness.hpp"

namespace weft::test {
namespace {

constexpr U32 condition_inputs = 4;

struct Conditions {
  using Truth = bool;
  using Number = U32;
  static void branch(bool condition, const std::function<void()>& body) { condition ? body() : void(); }
  static void repeat(U32 times, const std::function<void()>& body) {
    while (times-- > 0) body();
  }
  static bool pass_round(bool condition, U32 /*way*/) { return condition; }
  static auto choose(bool condition, auto a, auto b) { return condition ? a : b; }
};

struct TracedConditions {
  using Truth = Var<bool>;
  using Number = Var<U32>;
  static void branch(const Val<bool>& condition, const std::function<void()>& body) { if_(condition, body); }
  static void repeat(const Count& times, const std::function<void()>& body) {
    for_(0, times, [&](const Count& /*turn*/) { body(); });
  }
  /// Gives the condition back, by way of other threads.
  static Val<bool> pass_round(const Val<bool>& condition, U32 way) {
    if (way == 0) return subgroup_any(condition);
    if (way == 1) return subgroup_broadcast(condition, 0);
    return way == 2 ? group_broadcast(condition) : condition;
  }
  static auto choose(const Val<bool>& condition, const auto& a, const auto& b) { return select(condition, a, b); }
};

/// A seeded program that combines the low bits of `input`, often the same two in several ways, and sums up all that it
/// finds.
template <class Side>
Side::Number combine_conditions(U32 seed, const typename Side::Number& input) {
  using Truth = Side::Truth;
  std::mt19937 engine(seed);
  const auto draw = [&](U32 choices) { return static_cast<U32>(engine() % choices); };
  std::array<Truth, condition_inputs> truths{};
  for (U32 i = 0; i < condition_inputs; ++i) truths[i] = (input & (1U << i)) != 0;
  typename Side::Number sum = input;

  const auto combine = [&](const Truth& a, const Truth& b, U32 way) -> Truth {
    Truth result = a;
    switch (way) {
      case 0: result = a & b; break;
      case 1: result = a | b; break;
      case 2: result = a && b; break;
      case 3: result = a || b; break;
      case 4: result = !(!a && !b); break;
      case 5: result = !(!a || !b); break;
      case 6: Side::branch(b, [&] { result = true; }); break;
      case 7: Side::branch(a, [&] { result = b; }); break;
      case 8: result = a != b; break;
      default: result = a && !b;
    }
    return result;
  };
  const auto note = [&](const Truth& truth, U32 way) {
    if (way == 0) sum = Side::choose(truth, sum * 5U, sum + 3U);
    if (way == 1) Side::branch(truth, [&] { sum = (sum * 7U) + 1U; });
    if (way == 2) Side::branch(truth, [&] { Side::repeat((input & 1U) + 1U, [&] { sum = (sum * sum) + 9U; }); });
  };

  struct Step {
    U32 a, b;
    std::array<U32, 2> ways, notes, passes;
  };
  std::vector<Step> steps(2 + draw(4));
  for (Step& step : steps) {
    const U32 a = draw(condition_inputs);
    step = {a,
            (a + 1 + draw(condition_inputs - 1)) % condition_inputs,
            {draw(10), draw(10)},
            {draw(4), draw(4)},
            {draw(4), draw(4)}};
  }
  const auto run_steps = [&] {
    for (const Step& step : steps) {
      truths[step.a] = Side::pass_round(truths[step.a], step.passes[0]);
      truths[step.b] = Side::pass_round(truths[step.b], step.passes[1]);
      const Truth first = combine(truths[step.a], truths[step.b], step.ways[0]);
      const Truth second = combine(truths[step.a], truths[step.b], step.ways[1]);
      note(first, step.notes[0]);
      note(second, step.notes[1]);
      truths[step.a] = second;
      truths[step.b] = truths[step.b] != ((sum & 4U) != 0);
    }
  };
  draw(2) == 0 ? run_steps() : Side::repeat((input >> condition_inputs) + 1U, run_steps);
  for (const Truth& truth : truths) note(truth, 0);
  return sum;
}

WEFT_DEVICE_SUITE(SharedConditions);

TEST_P(SharedConditions, CombineAsOnTheHost) {
  constexpr U32 groups = 2 << condition_inputs;
  for (U32 seed = 0; seed < 16; ++seed) {
    const auto sums = in_groups<U32>(device, groups, 64, groups, [&](Thread t, Global<U32> results) {
      const Count sum = combine_conditions<TracedConditions>(seed, t.group_id());
      if_(t.thread_id() == 0, [&] { results[t.group_id()] = sum; });
    });
    EXPECT_EQ(sums, tabulate<U32>(groups, [&](U32 group) { return combine_conditions<Conditions>(seed, group); }))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace weft::test
