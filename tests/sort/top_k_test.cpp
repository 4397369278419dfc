#include <ranges>

#include "sort/reference.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(TopK);

Indices first_of(Indices order, std::size_t k) {
  order.resize(std::min(k, order.size()));
  return order;
}

TEST_P(TopK, IsTheStartOfAStableSort) {
  bool smallest = false;
  for (const Spread spread : all_spreads) {
    const Indices keys = keys_of<std::uint32_t>(spread, 9001);
    const Buffer given(device, keys);
    for (const std::size_t k : {0U, 1U, 5U, 9001U}) {
      if (k == keys.size() && spread != Spread::zipf) continue;
      smallest = !smallest;
      const Guarded<std::uint32_t> indices(device, Indices(k), 4);
      arg_top_k(given, indices.slice(), {.smallest = smallest});
      EXPECT_TRUE(same_bytes(indices.to_vector(), first_of(order_of(keys, !smallest), k)))
          << "spread " << static_cast<int>(spread) << ", k " << k;
    }
  }
}

TEST_P(TopK, ChoosesNansLastAndFollowsACount) {
  // Few keys are all sorted, and of many only the best blocks.
  for (const std::size_t capacity : {6U, 9001U}) {
    std::vector keys{NAN, 1.F, -0.F, 0.F, 7.F, 9.F};
    keys.resize(capacity, 2.F);
    const Buffer given(device, keys);
    const Buffer values(device, Indices(std::from_range, std::views::iota(10U) | std::views::take(capacity)));
    const auto best_keys = Buffer<float>::filled(device, 5, 5.F);
    const auto best_values = Buffer<std::uint32_t>::zeros(device, 5);
    top_k_by_key(given.first(Scalar(device, 4U)), values, best_keys, best_values);
    EXPECT_TRUE(same_bytes(best_keys.to_vector(), {1.F, -0.F, 0.F, NAN, 5.F}));
    EXPECT_EQ(best_values.to_vector(), (Indices{11, 12, 13, 10, 0}));
    top_k(given, best_keys.first(2));
    EXPECT_EQ(best_keys.first(2).to_vector(), (std::vector{9.F, 7.F}));
  }
}

TEST_P(TopK, RefusesOutputsThatDoNotSuit) {
  const auto keys = Buffer<std::uint32_t>::zeros(device, 8);
  const auto out = Buffer<std::uint32_t>::zeros(device, 9);
  EXPECT_TRUE(throws<InvalidArgument>([&] { top_k(keys, out); }, {"8 keys, but 9 best keys"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { top_k(keys, keys.first(2)); }, {"overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { top_k_by_key(keys, keys, out.first(3), out.slice(3, 2)); },
                                      {"3 best keys, but 2 best values"}));
}

}  // namespace
}  // namespace weft::test
