// Branches on signed and unsigned comparisons of the same numbers, of which a compiler may think that one implies
// another.
#include "language/harness.hpp"

namespace weft::test {
namespace {

using Four = std::array<int, 4>;

WEFT_DEVICE_SUITE(Comparisons);

/// Raises the element at x if `is_inside(x)`. Then, if x is under 4, it sets another.
void expect_both_stores(const Device& device, const std::function<Val<bool>(const Val<int>&)>& is_inside) {
  const Kernel kernel = [&](ItemIndex index, Item<const int> given, Global<int> elements) {
    const Val<int> x = given;
    const Count first = 4 * index.item_id();
    const Count other = first + ((index.item_id() + 1) % 4);
    if_(is_inside(x), [&] { elements.unchecked(first + cast<U32>(x)) += 10; });
    if_(x < 4, [&] { elements.unchecked(other) = 7; });
  };
  const auto elements = Buffer<Four>::zeros(device, 4);
  kernel(Buffer(device, {-1, 0, 2, 4}), elements.untyped().bitcast(Type::i32).as<int>());
  EXPECT_THAT(elements.to_vector(), ElementsAre(Four{0, 7, 0, 0}, Four{10, 0, 7, 0}, Four{0, 0, 10, 7}, Four{}));
}

TEST_P(Comparisons, ANegativeNumberIsUnderALimitThoughItsBitsAreNot) {
  expect_both_stores(device, [](const Val<int>& x) { return cast<U32>(x) < 4; });
  expect_both_stores(device, [](const Val<int>& x) { return (x < 4) & (cast<U32>(x) < 4); });
}

TEST_P(Comparisons, ANegativeNumberIsUnderALimitThoughOutsideTheRange) {
  expect_both_stores(device, [](const Val<int>& x) { return (x >= 0) & (x < 4); });
  expect_both_stores(device, [](const Val<int>& x) { return x >= 0 && x < 4; });
}

TEST_P(Comparisons, ANegativeNumberIsUnderALimitThoughItHasHighBits) {
  expect_both_stores(device, [](const Val<int>& x) { return (x & ~3) == 0; });
  expect_both_stores(device, [](const Val<int>& x) { return (x >> 2) == 0; });
}

// The guard of an access that is ignored when out of range.
TEST_P(Comparisons, ANegativeIndexSkipsOnlyItsOwnAccess) {
  for (const int way : {0, 1, 2}) {
    const AnyKernel kernel(KernelKind::item, [&] {
      const Val<int> x = parameter<Item<const int>>();
      const Place four = trace::parameter(ParameterKind::item, type_of<Four>(), true);
      const Value other = untyped((ItemIndex().item_id() + 1) % 4);
      if_(x < 4, [&] {
        const auto raise = [&](const Place& place) { place.store(untyped(Val<int>(place.load()) + 10)); };
        if (way == 0) raise(four.element(untyped(x), Bounds::ignore));
        if (way == 1) if_(x >= 0, [&] { raise(four.element(untyped(x), Bounds::unchecked)); });
        if (way == 2) if_((x & ~3) == 0, [&] { raise(four.element(untyped(x), Bounds::unchecked)); });
        four.element(other, Bounds::unchecked).store(untyped(7));
      });
    });
    const auto elements = Buffer<Four>::zeros(device, 4);
    kernel.launch({}, {Buffer(device, {-1, 0, 2, 4}).untyped(), elements.untyped()});
    EXPECT_THAT(elements.to_vector(), ElementsAre(Four{0, 7, 0, 0}, Four{10, 0, 7, 0}, Four{0, 0, 10, 7}, Four{}))
        << way;
  }
}

}  // namespace
}  // namespace weft::test
