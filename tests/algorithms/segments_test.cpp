#include <numeric>

#include "algorithms/sequences.hpp"

namespace weft::test {
namespace {

using std::uint32_t;
using Offsets = std::vector<uint32_t>;

WEFT_DEVICE_SUITE(Segments);

constexpr uint32_t most_values = 150'001;
constexpr std::size_t most_offsets = 200'000;

std::vector<Offsets> awkward_segments() {
  Offsets ones(5000);
  std::iota(ones.begin(), ones.end(), 0U);
  Offsets empty_around_one(40'000, 0);
  empty_around_one.resize(80'000, most_values);
  return {{},
          {0},
          {0, 0},
          {0, 1},
          {0, most_values},
          ones,
          empty_around_one,
          random_offsets(4096),
          random_offsets(most_values)};
}

/// Offsets, and the number of values that they end at, both counted on the device.
struct Described {
  Described(const Device& device, const Offsets& given, uint32_t items)
      : values(device, items), buffer(Buffer<uint32_t>::zeros(device, most_offsets)) {
    buffer.first(given.size()).write(given);
    offsets = buffer.first(Scalar<uint32_t>(device, static_cast<uint32_t>(given.size())));
  }
  Described(const Device& device, const Offsets& given) : Described(device, given, given.empty() ? 0 : given.back()) {}

  Scalar<uint32_t> values;
  Buffer<uint32_t> buffer;
  Slice<uint32_t> offsets;
};

template <class T, class OnHost, class OnDevice>
void expect_totals(const Device& device, const std::vector<T>& values, std::size_t offset, T initial,
                   const OnHost& on_host, const OnDevice& on_device) {
  const Guarded<T> input(device, values, offset);
  for (const Offsets& offsets : awkward_segments()) {
    std::vector<T> wanted;
    for (std::size_t i = 1; i < offsets.size(); ++i)
      wanted.push_back(std::accumulate(values.begin() + offsets[i - 1], values.begin() + offsets[i], initial, on_host));
    const Described described(device, offsets);
    const Output<T> totals(device, wanted.size() + 5, offset);
    segmented_reduce(input.slice().first(described.values), described.offsets, totals.slice(), initial, on_device);
    EXPECT_TRUE(totals.holds(wanted)) << offsets.size() << " offsets";
  }
}

TEST_P(Segments, Sums) { expect_totals(device, random_bits<uint32_t>(most_values), 0, 7U, std::plus(), ops::add); }

TEST_P(Segments, ReducesInOrder) {
  expect_totals(device, random_maps(most_values), 1, OddMap{5, 6}, then, then_on_device);
}

TEST_P(Segments, ReducesWideElements) {
  using Wide = Vec<std::uint64_t, 3>;
  const auto on_host = [](const Wide& a, const Wide& b) { return Wide{a.x + b.x, a.y + b.y, a.z + b.z}; };
  expect_totals(device, random_bits<Wide>(most_values), 0, Wide{1, 2, 3}, on_host,
                [](Val<Wide> a, Val<Wide> b) { return a + b; });
}

TEST_P(Segments, Scans) {
  const auto maps = random_maps(most_values);
  const auto numbers = random_bits<uint32_t>(most_values);
  const Guarded<OddMap> input(device, maps, 1);
  const Scalar<uint32_t> initial(device, 100);
  for (const Offsets& offsets : awkward_segments()) {
    std::vector<OddMap> inclusive;
    std::vector<uint32_t> exclusive = numbers;
    for (std::size_t segment = 1; segment < offsets.size(); ++segment) {
      const uint32_t begin = offsets[segment - 1];
      for (uint32_t i = begin; i < offsets[segment]; ++i) {
        inclusive.push_back(i == begin ? maps[i] : then(inclusive.back(), maps[i]));
        exclusive[i] = i == begin ? 100 : exclusive[i - 1] + numbers[i - 1];
      }
    }
    const Described described(device, offsets);
    const Output<OddMap> output(device, most_values);
    segmented_inclusive_scan(input.slice().first(described.values), described.offsets, output.slice(), then_on_device);
    EXPECT_TRUE(output.holds(inclusive)) << offsets.size() << " offsets";

    const Guarded<uint32_t> in_place(device, numbers, 0);
    segmented_exclusive_scan(in_place.slice().first(described.values), described.offsets, in_place.slice(), initial);
    EXPECT_TRUE(same_bytes(in_place.to_vector(), exclusive)) << offsets.size() << " offsets";
  }
}

TEST_P(Segments, BadOffsetsFaultAndTouchNothingElse) {
  const Guarded<uint32_t> values(device, std::vector<uint32_t>(most_values), 0);
  const Scalar<uint32_t> initial(device, 0);
  for (const Offsets& offsets : {Offsets{1, 90'000}, {0, 89'999}, {0, ~0U}, {0, 70'000, 5, 90'000}, {0}}) {
    const Described described(device, offsets, 90'000);
    const auto input = values.slice().first(described.values);
    const Guarded<uint32_t> totals(device, {0, 0, 0}, 0);
    segmented_reduce(input, described.offsets, totals.slice());
    EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"segmented_reduce", "90000 values"}));
    segmented_exclusive_scan(input, described.offsets, values.slice(), initial);
    EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"segmented_exclusive_scan", "90000 values"}));
    EXPECT_TRUE(same_bytes(totals.to_vector(), {0, 0, 0}));
  }
  EXPECT_TRUE(same_bytes(values.to_vector(), std::vector<uint32_t>(most_values)));

  const Described three(device, {0, 1, 2, 3});
  const Output<uint32_t> two(device, 2);
  segmented_reduce(values.slice().first(three.values), three.offsets, two.slice());
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"3 segments", "room for 2"}));
  EXPECT_TRUE(two.holds({0, 0}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { segmented_reduce(values.slice(), three.buffer.first(4), two.slice()); },
                                      {"4 offsets", "not 2"}));
}

}  // namespace
}  // namespace weft::test
