// Branches on signed and unsigned comparisons of the same numbers, of which a compiler may think that one implies
// another.
#include "language/harness.hpp"

namespace weft::test {
namespace {

using Four = std::array<int, 4>;
/// Does something to the element at an index, if there is one.
using IfInside = std::function<void(Place four, const Val<int>& index, FunctionRef<void(Place)> action)>;

/// Where x is under 4, it raises the element at x if there is one, and then sets another. `shape` varies the code
/// around that, since a compiler chooses between branches and predicates by their length.
void expect_only_the_access_skipped(const Device& device, const IfInside& if_inside, U32 shape) {
  const AnyKernel kernel(KernelKind::item, [&] {
    const Val<int> given = parameter<Item<const int>>();
    const Count chosen = parameter<Count>();
    const Place raised = trace::parameter(ParameterKind::item, type_of<Four>(), true);
    const Place set = trace::parameter(ParameterKind::item, type_of<Four>(), true);
    const Val<int> x = shape % 2 == 0 ? given : reverse_bits(given);
    const Val<int> step = shape / 2 % 2 == 0 ? Val<int>(10) : Val<int>(set.part(0).load()) + 10;
    const auto both = [&](const Count& /*turn*/) {
      if_(x < 4, [&] {
        if_inside(raised, x, [&](Place element) { element.store(untyped(Val<int>(element.load()) + step)); });
        set.element(untyped(min(chosen, 3)), Bounds::unchecked).store(untyped(7));
      });
    };
    shape / 4 == 0 ? both(0) : for_(0, chosen, both);
  });
  const std::vector numbers = shape % 2 == 0 ? std::vector{-1, 0, 2, 4} : std::vector{-1, 0, 1 << 30, 1 << 29};
  const auto raised = Buffer<Four>::zeros(device, 4);
  const auto set = Buffer<Four>::zeros(device, 4);
  kernel.launch({}, {Buffer(device, numbers).untyped(), 1U, raised.untyped(), set.untyped()});
  EXPECT_THAT(raised.to_vector(), ElementsAre(Four{}, Four{10}, Four{0, 0, 10}, Four{})) << "shape " << shape;
  EXPECT_THAT(set.to_vector(), ElementsAre(Four{0, 7}, Four{0, 7}, Four{0, 7}, Four{})) << "shape " << shape;
}

constexpr U32 comparison_shapes = 8;

WEFT_DEVICE_SUITE(Comparisons);

TEST_P(Comparisons, ANegativeIndexThatIsIgnoredSkipsOnlyItsOwnAccess) {
  const auto ignoring = [](Place four, const Val<int>& x, auto action) {
    action(four.element(untyped(x), Bounds::ignore));
  };
  for (U32 shape = 0; shape < comparison_shapes; ++shape) expect_only_the_access_skipped(device, ignoring, shape);
}

TEST_P(Comparisons, ANegativeIndexThatIsTestedSkipsOnlyItsOwnAccess) {
  const auto testing = [](Place four, const Val<int>& x, auto action) {
    if_(x >= 0, [&] { action(four.element(untyped(x), Bounds::unchecked)); });
  };
  for (U32 shape = 0; shape < comparison_shapes; ++shape) expect_only_the_access_skipped(device, testing, shape);
}

}  // namespace
}  // namespace weft::test
