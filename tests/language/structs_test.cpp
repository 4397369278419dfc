#include "language/harness.hpp"
#include "support/data.hpp"

namespace shapes {

struct Pixel {
  std::uint8_t r, g, b;
  bool operator==(const Pixel&) const = default;
};
WEFT_STRUCT(Pixel, r, g, b);

enum class Phase : std::int16_t { solid = -1, liquid, gas };

struct alignas(32) Particle {
  bool alive;
  std::int64_t id;
  Pixel colours[2];
  Phase phase;
  alignas(16) weft::Vec<float, 3> position;
  std::array<std::uint16_t, 3> cells;
  bool operator==(const Particle&) const = default;
};
WEFT_STRUCT(Particle, alive, id, colours, phase, position, cells);

#pragma pack(push, 1)
struct Packed {
  std::uint8_t tag;
  std::uint32_t size;
  std::int16_t delta;
};
#pragma pack(pop)
WEFT_STRUCT(Packed, tag, size, delta);

/// Has constructors, and members with the names of things in the proxies.
struct Range {
  Range() = default;
  Range(int first, int count) : value(first), size(count) {}
  int value = 1;
  int size = 2;
};
WEFT_STRUCT(Range, value, size);

struct Large {
  std::uint8_t first;
  std::array<std::uint32_t, 300> table;
};
WEFT_STRUCT(Large, first, table);

struct Huge {
  std::uint32_t count;
  std::uint8_t bytes[20'000];
};
WEFT_STRUCT(Huge, count, bytes);

}  // namespace shapes

namespace weft::test {
namespace {

using shapes::Particle, shapes::Phase, shapes::Pixel;

Particle particle(U32 i) {
  const auto byte = [&](U32 salt) { return static_cast<std::uint8_t>((i * 37) + salt); };
  return {.alive = i % 3 != 0,
          .id = -(std::int64_t{i} << 33),
          .colours = {{byte(0), byte(1), byte(2)}, {byte(3), byte(4), byte(5)}},
          .phase = i % 2 == 0 ? Phase::solid : Phase::liquid,
          .position = {static_cast<float>(i), 1, -2},
          .cells = {byte(6), byte(7), 65535}};
}

WEFT_DEVICE_SUITE(Structs);

TEST(StructTypes, HaveTheHostsLayout) {
  const Type type = type_of<Particle>();
  EXPECT_EQ(type.size(), sizeof(Particle));
  EXPECT_EQ(type.alignment(), 32);
  EXPECT_EQ(type.offset(4), offsetof(Particle, position));
  EXPECT_EQ(type.field_name(4), "position");
  EXPECT_EQ(type_of<Pixel>().size(), 3);
}

TEST(StructTypes, AMisalignedFieldIsRefusedByName) {
  EXPECT_TRUE(throws<Unsupported>([] { type_of<shapes::Packed>(); }, {"Packed", "size", "offset 1"}));
}

TEST_P(Structs, EveryKindOfFieldIsReadAndWritten) {
  const Kernel update = [](Val<Particle> model, Item<Particle> p) {
    if_(p.alive && p.phase == Phase::solid, [&] { p.phase = Phase::gas; });
    p.alive = !p.alive;
    p.id += model.id;
    p.colours[p.cells[0] % 2].g = model.colours[1].b;
    p.position += model.position;
    p.cells[2] += cast<int>(p.phase);
  };
  std::vector<Particle> particles = tabulate<Particle>(700, particle);
  const Guarded<Particle> on_device(device, particles, 1);
  const Particle model = particle(5);
  update(model, on_device.slice());

  for (Particle& p : particles) {
    if (p.alive && p.phase == Phase::solid) p.phase = Phase::gas;
    p.alive = !p.alive;
    p.id += model.id;
    p.colours[p.cells[0] % 2].g = model.colours[1].b;
    p.position = {p.position.x + 5, 2, -4};
    p.cells[2] = static_cast<std::uint16_t>(p.cells[2] + static_cast<int>(p.phase));
  }
  EXPECT_TRUE(on_device.to_vector() == particles);
}

TEST_P(Structs, TravelThroughLocalsAndGroupMemory) {
  const Kernel reverse = [](Thread t, Global<Particle> particles) {
    const Shared<Particle> tile(t.threads());
    Array<Particle, 2> pair;
    pair[t.thread_id() % 2] = particles[t.thread_id()];
    Var<Particle> mine = select(t.thread_id() % 2 == 0, pair[0], pair[1]);
    const Var<Particle> copy = mine;
    mine.id = 0;
    tile[t.threads() - 1 - t.thread_id()] = copy;
    barrier();
    particles[t.thread_id()] = tile[t.thread_id()];
  };
  const Buffer particles(device, tabulate<Particle>(50, particle));
  reverse.with_threads(50).with_groups(1)(particles);
  EXPECT_TRUE(particles.to_vector() == tabulate<Particle>(50, [](U32 i) { return particle(49 - i); }));
}

TEST_P(Structs, AWriteToOneByteLeavesItsNeighboursAlone) {
  std::vector<Pixel> pixels = random_bits<Pixel>(999);
  const Guarded<Pixel> on_device(device, pixels, 1);
  // Each byte of a word is written by a thread of another group.
  const Kernel invert = [](Thread t, Global<Pixel> x) {
    const Count i = (t.thread_id() * t.groups()) + t.group_id();
    x[i].g = cast<std::uint8_t>(~x[i].g);
  };
  invert.with_groups(9).with_threads(111)(on_device.slice());
  for (Pixel& pixel : pixels) pixel.g = static_cast<std::uint8_t>(~pixel.g);
  EXPECT_TRUE(same_bytes(on_device.to_vector(), pixels));
}

TEST_P(Structs, MakeFillsWhatIsLeftOutWithZeros) {
  const auto build = [](const Val<std::uint8_t>& x, Item<Pixel>& out) {
    out = make<Pixel>({.r = x, .b = 7});
    if_(x == 0, [&] { out = Pixel{1, 2, 3}; });
  };
  EXPECT_THAT((map<std::uint8_t, Pixel>(device, {9, 0}, build)), ElementsAre(Pixel{9, 0, 7}, Pixel{1, 2, 3}));
}

TEST_P(Structs, MayHaveConstructorsAndAnyNames) {
  const auto end = [](const Val<shapes::Range>& range, Item<int>& out) { out = range.value + range.size; };
  EXPECT_THAT((map<shapes::Range, int>(device, {{}, {10, 5}}, end)), ElementsAre(3, 15));
}

TEST_P(Structs, AFieldOfOneTooLargeToCopyIsReachedInPlace) {
  using shapes::Huge;
  const Kernel append = [](Val<Huge> extra, Global<const Huge> from, Global<Huge> to) {
    const auto before = to[1];
    to[1].bytes[to[1].count++] = cast<std::uint8_t>(from[0].bytes[from[0].count] + extra.bytes[extra.count]);
    to[0].count = before.count + 7;
  };
  Huge source{.count = 19'999, .bytes = {}};
  source.bytes[19'999] = 21;
  const auto to = Buffer<Huge>::zeros(device, 2);
  append.with_threads(1).with_groups(1)(source, Buffer<Huge>(device, std::span(&source, 1)), to);
  const std::vector<Huge> found = to.to_vector();
  EXPECT_THAT((std::array<U32, 3>{found[0].count, found[1].count, found[1].bytes[0]}), ElementsAre(7, 1, 42));

  const Kernel copy_whole = [](Item<const Huge> from, Item<Huge> into) { into = from; };
  EXPECT_TRUE(throws<CompileError>([&] { copy_whole(to.first(1), to.slice(1, 1)); }, {"Huge", "too large"}));
}

TEST_P(Structs, AParameterMayBeLargerThanPushConstants) {
  shapes::Large large{.first = 7, .table = {}};
  for (U32 i = 0; i < large.table.size(); ++i) large.table.at(i) = i * i;
  const Kernel look_up = [](Val<shapes::Large> all, Item<U32> x) { x = all.table[x] + all.first + all.table[299]; };
  const Buffer<U32> x(device, {0, 12, 298});
  look_up(large, x);
  large.first = 0;  // The launch has taken its copy.
  EXPECT_THAT(x.to_vector(), ElementsAre(7 + 89401, 151 + 89401, 88811 + 89401));
}

}  // namespace
}  // namespace weft::test
