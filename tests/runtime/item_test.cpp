// Item kernels at sizes where they are widened: heads, tails, odd structs, and one range passed twice.
#include <array>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t, std::uint8_t;

WEFT_DEVICE_SUITE(Items);

/// Enough for a tile on each multiprocessor of a large GPU.
constexpr std::size_t widened = 600'011;

struct Pixel {
  uint8_t r, g, b;
};
WEFT_STRUCT(Pixel, r, g, b);

struct Sparse {
  uint8_t tag;
  std::uint64_t weight;
  std::uint16_t count;
};
WEFT_STRUCT(Sparse, tag, weight, count);

/// Runs `launch(slice)` in place, and compares with `each(element, index)` on the host.
template <class T>
void expect_rewrites(const Device& device, const auto& launch, const auto& each) {
  for (const auto& [size, offset] :
       {std::pair<std::size_t, std::size_t>{0, 0}, {1, 1}, {129, 0}, {1 << 14, 0}, {widened, 0}, {widened, 1}}) {
    std::vector<T> values = random_bits<T>(size, size);
    const Guarded data(device, values, offset);
    launch(data.slice());
    for (std::size_t i = 0; i < size; ++i) each(values[i], static_cast<uint32_t>(i));
    EXPECT_TRUE(same_bytes(data.to_vector(), values)) << size << " items from " << offset;
  }
}

TEST_P(Items, OneFieldOfThreeBytes) {
  const Kernel tint = [](Val<Pixel> floor, Item<Pixel> p) { p.r = max(p.r, floor.r); };
  expect_rewrites<Pixel>(
      device, [&](const auto& slice) { tint(Pixel{100, 0, 0}, slice); },
      [](Pixel& p, uint32_t) { p.r = std::max<uint8_t>(p.r, 100); });
}

TEST_P(Items, PaddingIsKept) {
  const Kernel bump = [](ItemIndex i, Item<Sparse> s) { s.weight += cast<std::uint64_t>(s.tag + i.item_id()); };
  expect_rewrites<Sparse>(device, bump, [](Sparse& s, uint32_t i) { s.weight += s.tag + i; });
}

TEST_P(Items, ThirtySixBytes) {
  using Node = std::array<uint32_t, 9>;
  const Kernel mix = [](Item<Node> node) { node[8] = node[0] ^ node[4]; };
  expect_rewrites<Node>(device, mix, [](Node& node, uint32_t) { node[8] = node[0] ^ node[4]; });
}

TEST_P(Items, AReturnEndsOnlyItsOwnItem) {
  const Kernel halve = [](Item<uint8_t> x) {
    x += 1;
    return_if(x % 2 == 1);
    if_(x > 9, [&] { x /= 2; });
  };
  expect_rewrites<uint8_t>(device, halve, [](uint8_t& x, uint32_t) {
    if (++x % 2 == 0 && x > 9) x /= 2;
  });
}

TEST_P(Items, OneRangePassedTwiceIsOneObject) {
  const Kernel twice = [](Item<const uint32_t> in, Item<uint32_t> out) {
    out = in + 1;
    out += in;
  };
  expect_rewrites<uint32_t>(
      device, [&](const auto& slice) { twice(slice, slice); }, [](uint32_t& x, uint32_t) { x = 2 * (x + 1); });

  using Bytes = std::array<uint8_t, 4>;
  const Kernel two_types = [](Item<uint32_t> word, Item<Bytes> bytes) {
    bytes[1] = 0;
    word += 1;
  };
  expect_rewrites<uint32_t>(
      device, [&](const Slice<uint32_t>& slice) { two_types(slice, slice.bitcast<Bytes>()); },
      [](uint32_t& x, uint32_t) { x = (x & ~0xff00U) + 1; });
}

TEST_P(Items, SlicesMayBeAlignedDifferently) {
  const Kernel widen = [](Item<const uint8_t> x, Item<float> y) { y = cast<float>(x); };
  const auto values = random_bits<uint8_t>(widened);
  for (const auto& [from, to] : {std::pair{0U, 1U}, {3U, 0U}, {5U, 2U}}) {
    const Guarded x(device, values, from);
    const Guarded y(device, std::vector<float>(widened), to);
    widen(x.slice(), y.slice());
    EXPECT_TRUE(same_bytes(y.to_vector(), std::vector<float>(values.begin(), values.end())));
  }
}

TEST_P(Items, AFaultNamesItsItem) {
  const Kernel look_up = [](Item<uint32_t> x, Global<const uint32_t> table) { x = table[x]; };
  const auto x = Buffer<uint32_t>::zeros(device, widened);
  fill(x.slice(345'678, 1), 2);
  look_up(x.slice(1, widened - 1), Buffer<uint32_t>::zeros(device, 2));
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"item 345677", "index 2", "argument 2", "length 2"}));
}

TEST_P(Items, RefuseBadArguments) {
  const Kernel saxpy([](Val<float> a, Item<const float> x, Item<float> y) { y += a * x; }, {.name = "saxpy"});
  const auto x = Buffer<float>::zeros(device, 10);
  EXPECT_TRUE(throws<InvalidArgument>([&] { saxpy(2, x.first(3), x.slice(5, 4)); },
                                      {"saxpy", "argument 3 has 4", "argument 2 has 3"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { saxpy(2, x.first(5), x.slice(4, 5)); }, {"arguments 2 and 3 overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { saxpy(Scalar(x), x, x); }, {"arguments 1 and 3 overlap"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { saxpy(2, x, x.untyped().read_only()); }, {"argument 3", "read-only"}));
  EXPECT_TRUE(
      throws<InvalidArgument>([&] { saxpy(2, x, x.untyped().bitcast(Type::u32)); }, {"argument 3", "u32", "f32"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { saxpy(2, x, Slice<float>()); }, {"argument 3 has no buffer"}));
}

}  // namespace
}  // namespace weft::test
