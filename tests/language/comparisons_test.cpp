// Branches on signed and unsigned comparisons of the same numbers, of which a compiler may think that one implies
// another.
#include "language/harness.hpp"

namespace weft::test {
namespace {

using Four = std::array<int, 4>;

WEFT_DEVICE_SUITE(Comparisons);

/// Where x is under 4, it raises the element at x if `is_inside(x)`, and then sets the element at `other`.
void expect_both_stores(const Device& device, const std::function<Val<bool>(const Val<int>&)>& is_inside) {
  const Kernel kernel = [&](Item<const int> given, Item<const U32> other, Item<Four> elements) {
    const Val<int> x = reverse_bits(Val<int>(given));
    const Val<bool> is_under = x < 4;
    if_(is_under & is_inside(x), [&] { elements[cast<U32>(x) % 4] += 10; });
    if_(is_under, [&] { elements[other % 4] = 7; });
  };
  const auto elements = Buffer<Four>::zeros(device, 4);
  const auto reversed = Buffer(device, {-1, 0, 1 << 30, 1 << 29});  // Of -1, 0, 2 and 4.
  kernel(reversed, Buffer(device, {1U, 1U, 3U, 0U}), elements);
  EXPECT_THAT(elements.to_vector(), ElementsAre(Four{0, 7, 0, 0}, Four{10, 7, 0, 0}, Four{0, 0, 10, 7}, Four{}));
}

TEST_P(Comparisons, ANegativeNumberIsUnderALimitThoughItsBitsAreNot) {
  expect_both_stores(device, [](const Val<int>& x) { return cast<U32>(x) < 4; });
}

TEST_P(Comparisons, ANegativeNumberIsUnderALimitThoughOutsideTheRange) {
  expect_both_stores(device, [](const Val<int>& x) { return (x >= 0) & (x < 4); });
  expect_both_stores(device, [](const Val<int>& x) { return (x & ~3) == 0; });
}

}  // namespace
}  // namespace weft::test
