// Branches on signed and unsigned comparisons of the same numbers, of which a compiler may think that one implies
// another.
#include <random>

#include "language/harness.hpp"

namespace weft::test {
namespace {

using Marks = std::array<U32, 8>;

/// A seeded program that marks which of its branches it takes. `x` and `limit` are traced or plain.
template <class Int>
void mark_branches(U32 seed, const Int& x, const Int& limit, const auto& as_unsigned, const auto& branch,
                   const auto& mark) {
  std::mt19937 engine(seed);
  const Int bound = seed % 2 == 0 ? Int(2) : limit;
  const auto compare = [&] {
    const std::array choices{x<bound, x >= bound, as_unsigned(x) < as_unsigned(bound),
                               as_unsigned(x) >= as_unsigned(bound), !((x < 0) || (x >= bound)), x>
                                 bound};
    return choices[engine() % choices.size()];
  };
  for (U32 first = 0; first < Marks().size(); first += 2) {
    const auto outer = compare();
    const auto inner = compare();
    branch(outer && inner, [&] { mark(first); });
    branch(outer, [&] { mark(first + 1); });
  }
}

WEFT_DEVICE_SUITE(Comparisons);

TEST_P(Comparisons, BranchAsOnTheHost) {
  std::vector<std::array<int, 2>> inputs;
  for (int i = 0; i < 81; ++i) inputs.push_back({(i / 9) - 4, (i % 9) - 4});
  for (U32 seed = 0; seed < 16; ++seed) {
    std::vector<Marks> wanted;
    for (const auto [x, limit] : inputs) {
      Marks& marks = wanted.emplace_back();
      mark_branches(
          seed, x, limit, [](int y) { return static_cast<U32>(y); },
          [](bool condition, const auto& body) { condition ? body() : void(); }, [&](U32 i) { marks[i] = 1; });
    }
    const auto marks = in_groups<Marks>(device, 1, inputs.size(), inputs.size(), [&](Thread t, Global<Marks> results) {
      const Val<int> id = cast<int>(t.thread_id());
      mark_branches<Val<int>>(
          seed, (id / 9) - 4, (id % 9) - 4, [](const Val<int>& y) { return cast<U32>(y); },
          [](const Val<bool>& condition, const auto& body) { if_(condition, body); },
          [&](U32 i) { results.unchecked(t.thread_id())[i] = 1; });
    });
    EXPECT_EQ(marks, wanted) << "seed " << seed;
  }
}

TEST_P(Comparisons, ANegativeIndexThatIsIgnoredSkipsOnlyItsOwnStore) {
  using Pair = std::array<int, 2>;
  const AnyKernel kernel(KernelKind::item, [] {
    const Val<int> x = parameter<Item<const int>>();
    const Place pair = trace::parameter(ParameterKind::item, type_of<Pair>(), true);
    for_(0, ItemIndex().item_id() + 1, [&](const Count& turn) {
      if_(x % 4 < 2, [&] {
        pair.element(untyped(x % 4), Bounds::ignore).store(untyped(cast<int>(turn)));
        pair.store(untyped(make<Pair>(7, 8)));
      });
    });
  });
  const auto pairs = Buffer<Pair>::zeros(device, 6);
  kernel.launch({}, {Buffer(device, {-3, -1, 0, 1, 2, 3}).untyped(), pairs.untyped()});
  EXPECT_EQ(pairs.to_vector(), (std::vector<Pair>{{7, 8}, {7, 8}, {7, 8}, {7, 8}, {}, {}}));
}

}  // namespace
}  // namespace weft::test
