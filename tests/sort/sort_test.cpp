// The public functions, as each device runs them by default.
#include "algorithms/sort/tuning.hpp"
#include "sort/reference.hpp"

namespace weft::test {
namespace {

struct Splat {
  float depth;
  std::uint8_t layer;
  std::uint8_t color[3];
  std::uint32_t id;
};
WEFT_STRUCT(Splat, depth, layer, color, id);

WEFT_DEVICE_SUITE(Sort);

sorting::Tuning usual_tuning(const Device& device) {
  return sorting::tune(device.info(), {0, Type::u32, Type::none, Type::u32, true});
}

/// Enough for a radix sort.
std::size_t large(const Device& device) { return usual_tuning(device).radix_from; }

/// Random bits, with every special float among them several times.
template <class T>
std::vector<T> awkward_keys(std::size_t size) {
  std::vector<T> keys = random_bits<T>(size, size);
  if constexpr (detail::Real<T>) {
    constexpr std::array specials{0.F, -0.F, INFINITY, -INFINITY, NAN, -NAN, 1e-45F, -1e-45F, 1.F};
    for (std::size_t i = 0; i < size; i += 3) keys[i] = static_cast<T>(specials[(i / 3) % specials.size()]);
  }
  return keys;
}

template <class T>
void expect_both_directions(const Device& device, std::size_t size) {
  const std::vector<T> keys = awkward_keys<T>(size);
  for (const bool descending : {false, true}) {
    const Guarded<T> sorted(device, keys, 16);
    weft::sort(sorted.slice(), {.descending = descending});
    EXPECT_TRUE(same_bytes(sorted.to_vector(), permuted(keys, order_of(keys, descending))))
        << type_of<T>().name() << (descending ? " descending" : "");
  }
}

TEST_P(Sort, OrdersEveryKeyType) {
  // One function orders the keys on every path, so the path with the fewest kernels to compile will do for most.
  expect_both_directions<std::uint8_t>(device, 200);
  expect_both_directions<std::int16_t>(device, 200);
  expect_both_directions<std::int32_t>(device, 200);
  expect_both_directions<std::int64_t>(device, 200);
  expect_both_directions<f16>(device, 200);
  expect_both_directions<bf16>(device, 200);
  if (device.info().features.float64) expect_both_directions<double>(device, 200);
  expect_both_directions<std::int8_t>(device, large(device));
  expect_both_directions<float>(device, large(device));
}

TEST_P(Sort, TakesEverySpreadOnEachSideOfOnePiece) {
  const std::size_t most = usual_tuning(device).pieces.whole_up_to;
  if (most == 0) GTEST_SKIP() << "only a CPU sorts all keys as one piece";
  for (const Spread spread : all_spreads) {
    for (const std::size_t size : {std::size_t{5000}, most, most + 1}) {
      const Indices keys = keys_of<std::uint32_t>(spread, size);
      const auto order = Buffer<std::uint32_t>::zeros(device, size);
      argsort(Buffer(device, keys), order);
      EXPECT_TRUE(same_bytes(order.to_vector(), order_of(keys, false))) << static_cast<int>(spread) << " " << size;
    }
  }
}

TEST_P(Sort, ASmallSortIsOneLaunch) {
  for (const std::size_t size : {std::size_t{0}, std::size_t{1}, std::size_t{2}, std::size_t{77}, std::size_t{320}}) {
    const Indices keys = keys_of<std::uint32_t>(Spread::zipf, size);
    const Indices values = random_bits<std::uint32_t>(size, 3);
    const Guarded<std::uint32_t> sorted_keys(device, keys, 1);
    const Guarded<std::uint32_t> sorted_values(device, values, 3);
    const std::uint64_t launches = device.counters().launches;
    sort_by_key(sorted_keys.slice(), sorted_values.slice());
    EXPECT_EQ(device.counters().launches - launches, size == 0 ? 0U : 1U);
    EXPECT_TRUE(same_bytes(sorted_keys.to_vector(), permuted(keys, order_of(keys))));
    EXPECT_TRUE(same_bytes(sorted_values.to_vector(), permuted(values, order_of(keys))));
  }
}

TEST_P(Sort, ComparesOnlyTheBitRange) {
  const Indices keys = random_bits<std::uint32_t>(large(device));
  for (const auto& [begin, end] : {std::pair{0U, 21U}, {3U, 4U}, {9U, 32U}, {7U, 7U}}) {
    const auto bits = [&, first = begin, last = end](std::uint32_t i) { return (keys[i] % (1ULL << last)) >> first; };
    const Indices wanted =
        stable_order(keys.size(), [&](std::uint32_t a, std::uint32_t b) { return bits(b) < bits(a); });
    const Buffer in_place(device, keys);
    const auto indices = Buffer<std::uint32_t>::zeros(device, keys.size());
    argsort(in_place, indices, {.descending = true, .begin_bit = begin, .end_bit = end});
    EXPECT_TRUE(same_bytes(indices.to_vector(), wanted)) << begin << " to " << end;
    // The keys are sorted in place, and the values to another slice.
    sort_by_key(in_place, Buffer(device, keys), in_place, indices,
                {.descending = true, .begin_bit = begin, .end_bit = end});
    EXPECT_TRUE(same_bytes(in_place.to_vector(), permuted(keys, wanted))) << begin << " to " << end;
    EXPECT_TRUE(same_bytes(indices.to_vector(), permuted(keys, wanted))) << begin << " to " << end;
  }
}

TEST_P(Sort, TakesAKeyFromAStruct) {
  for (const std::size_t size : {std::size_t{100}, large(device)}) {
    std::vector<Splat> splats = random_bits<Splat>(size);
    for (Splat& splat : splats) splat.depth = static_cast<float>(splat.id % 500);
    const Buffer given(device, splats);
    const auto sorted = Buffer<Splat>::uninitialized(device, size);
    for (const float focus : {100.F, 350.F}) {
      weft::sort(given, sorted, [focus](auto splat) { return abs(splat.depth - focus); });
      const Indices wanted = stable_order(size, [&](std::uint32_t a, std::uint32_t b) {
        return std::abs(splats[a].depth - focus) < std::abs(splats[b].depth - focus);
      });
      EXPECT_TRUE(same_bytes(sorted.to_vector(), permuted(splats, wanted)));
    }
  }
}

template <class V>
void expect_payload(const Device& device) {
  const Indices keys = keys_of<std::uint32_t>(Spread::gaps, large(device));
  const std::vector<V> values = random_bits<V>(keys.size(), 9);
  const Guarded<V> sorted(device, values, 16);
  sort_by_key(Buffer(device, keys), sorted.slice());
  EXPECT_TRUE(same_bytes(sorted.to_vector(), permuted(values, order_of(keys)))) << type_of<V>().name();
}

TEST_P(Sort, MovesAnyPayload) {
  expect_payload<std::array<std::uint16_t, 3>>(device);
  expect_payload<Splat>(device);
}

TEST_P(Sort, FollowsACountOnTheDevice) {
  const Indices keys = random_bits<std::uint32_t>(2 * large(device));
  for (const std::size_t count : {std::size_t{0}, std::size_t{5}, large(device), 3 * large(device)}) {
    const Buffer sorted(device, keys);
    const Buffer values(device, keys);
    sort_by_key(sorted.first(Scalar(device, static_cast<std::uint32_t>(count))), values);
    Indices wanted = keys;
    std::ranges::sort(std::span(wanted).first(std::min(count, keys.size())));
    EXPECT_TRUE(same_bytes(sorted.to_vector(), wanted)) << count;
    EXPECT_TRUE(same_bytes(values.to_vector(), wanted)) << count;
  }
}

TEST_P(Sort, ARecordedSortChoosesAgainOnEachRun) {
  const auto keys = Buffer<std::uint32_t>::zeros(device, (2 * large(device)) + usual_tuning(device).pieces.whole_up_to);
  const auto values = keys.clone();
  const auto count = Buffer<std::uint32_t>::zeros(device, 1);
  const Graph graph = device.record([&] { sort_by_key(keys.first(Scalar(count)), values); });
  for (const auto& [spread, size] : {std::pair{Spread::gaps, keys.size()}, {Spread::uniform, large(device) + 3}}) {
    const Indices given = keys_of<std::uint32_t>(spread, size);
    const Indices payload = random_bits<std::uint32_t>(size);
    keys.first(size).write(given);
    values.first(size).write(payload);
    fill(count, static_cast<std::uint32_t>(size));
    graph.run();
    EXPECT_TRUE(same_bytes(values.first(size).to_vector(), permuted(payload, order_of(given))));
  }
}

TEST_P(Sort, TooLittleMemoryChangesNothing) {
  if (device.info().kind < DeviceKind::host) GTEST_SKIP() << "other programs may need the GPU's memory";
  // Memory that is never touched costs nothing.
  const std::size_t size = std::min<std::uint64_t>(device.info().limits.allocation_bytes, device.info().memory / 3) / 8;
  const auto keys = Buffer<std::uint64_t>::uninitialized(device, std::min<std::size_t>(size, 1 << 28));
  const std::vector<std::uint64_t> given{3, 2, 1};
  keys.first(3).write(given);
  std::vector<Buffer<std::uint64_t>> hoard;
  EXPECT_TRUE(throws<OutOfMemory>(
      [&] {
        while (true) hoard.push_back(Buffer<std::uint64_t>::uninitialized(device, keys.size()));
      },
      {}));
  EXPECT_TRUE(throws<OutOfMemory>([&] { weft::sort(keys); }, {}));
  hoard.clear();
  EXPECT_EQ(keys.first(3).to_vector(), given);
  device.trim();
}

TEST_P(Sort, SaysHowMuchScratchItTakes) {
  EXPECT_EQ(sort_scratch_bytes(device, 100, Type::u64), 0U);
  const auto keys = Buffer<std::uint32_t>::zeros(device, (2 * large(device)) + usual_tuning(device).pieces.whole_up_to);
  const auto values = keys.clone();
  const Scalar count(device, 0U);
  // A graph holds on to its scratch.
  const std::uint64_t before = device.counters().used_bytes;
  const Graph graph = device.record([&] { sort_by_key(keys.first(count), values); });
  EXPECT_GE(device.counters().used_bytes - before, 2 * keys.size_bytes());
  EXPECT_LE(device.counters().used_bytes - before, sort_scratch_bytes(device, keys.size(), Type::u32, Type::u32));
  for (const Type type : {Type::u8, Type::u32, Type::u64}) {
    for (const std::size_t size : {std::size_t{1} << 20, std::size_t{1} << 24, std::size_t{UINT32_MAX}}) {
      const std::size_t data = size * type.size();
      EXPECT_GE(sort_scratch_bytes(device, size, type), data);
      EXPECT_LE(sort_scratch_bytes(device, size, type), data + (data / 4) + (16 << 20));
    }
  }
}

TEST_P(Sort, RefusesBadArgumentsAndChangesNothing) {
  const Indices given{5, 4, 3, 2, 1, 0};
  const Buffer keys(device, given);
  const auto reals = Buffer<float>::zeros(device, 6);
  const auto refused = [](const std::function<void()>& call, const std::string& text) {
    return throws<InvalidArgument>(call, {text});
  };
  EXPECT_TRUE(refused([&] { weft::sort(keys, {.end_bit = 33}); }, "bits 0 to 33"));
  EXPECT_TRUE(refused([&] { weft::sort(keys, {.begin_bit = 9, .end_bit = 8}); }, "bits 9 to 8"));
  EXPECT_TRUE(refused([&] { weft::sort(reals, {.begin_bit = 1}); }, "needs integer keys"));
  EXPECT_TRUE(refused([&] { weft::sort(Buffer<Splat>::zeros(device, 2)); }, "must be a number"));
  EXPECT_TRUE(refused([&] { weft::sort(AnySlice()); }, "no buffer"));
  EXPECT_TRUE(refused([&] { weft::sort(keys.untyped().read_only()); }, "read-only"));
  EXPECT_TRUE(refused([&] { weft::sort(keys, reals); }, "where u32 is needed"));
  EXPECT_TRUE(refused([&] { weft::sort(keys.first(4), keys.slice(2, 4)); }, "overlap"));
  EXPECT_TRUE(refused([&] { weft::sort(keys.first(Scalar(keys))); }, "count of the keys lies among"));
  EXPECT_TRUE(refused([&] { sort_by_key(keys, reals.first(5)); }, "6 keys, but 5 values"));
  EXPECT_TRUE(refused([&] { sort_by_key(keys, reals.first(Scalar(device, 2U))); }, "not that of the keys"));
  EXPECT_TRUE(refused([&] { sort_by_key(keys, keys); }, "overlap"));
  EXPECT_TRUE(refused([&] { argsort(keys, keys); }, "overlap"));
  EXPECT_EQ(keys.to_vector(), given);
}

TEST_P(Sort, AKernelSortsInItsGroup) {
  const Kernel by_tens = [](Thread t, Val<std::uint32_t> count, Global<std::uint32_t> items) {
    const Shared<std::uint32_t> tile(100);
    for_(t.thread_id(), items.size(), t.threads(), [&](auto i) { tile[i] = items[i]; });
    group_sort<3>(tile, count, [](auto a, auto b) {
      check((a != 0) & (b != 0), "compared an item past the count");
      return a / 10 < b / 10;
    });
    for_(t.thread_id(), items.size(), t.threads(), [&](auto i) { items[i] = tile[i]; });
  };
  const auto launch = by_tens.with_threads(30).with_groups(1);
  for (const std::uint32_t count : {0U, 1U, 2U, 4U, 49U, 90U}) {
    Indices items = random_bits<std::uint32_t>(count);
    for (std::uint32_t& item : items) item = 1 + (item % 99);
    const Buffer sorted(device, items);
    launch(count, sorted);
    const auto less = [&](std::uint32_t a, std::uint32_t b) { return items[a] / 10 < items[b] / 10; };
    EXPECT_EQ(sorted.to_vector(), permuted(items, stable_order(count, less)));
  }
  launch(91, Buffer<std::uint32_t>::zeros(device, 1));
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"group_sort of 91 items", "90"}));
}

}  // namespace
}  // namespace weft::test
