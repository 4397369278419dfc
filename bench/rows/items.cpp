// Item kernels as a user would write them, against the copy rate.
#include <array>

#include "harness/row.hpp"
#include "weft/weft.hpp"

namespace weft::bench {
namespace {

struct Pixel {
  std::uint8_t r, g, b;
  bool operator==(const Pixel&) const = default;
};
WEFT_STRUCT(Pixel, r, g, b);

template <std::size_t words>
struct Record {
  std::uint32_t key;
  std::array<std::uint32_t, words - 1> fields;
};
using Record12 = Record<3>;
using Record16 = Record<4>;
using Record36 = Record<9>;
WEFT_STRUCT(Record12, key, fields);
WEFT_STRUCT(Record16, key, fields);
WEFT_STRUCT(Record36, key, fields);

void saxpy(Run& run) {
  const Kernel kernel = [](Val<float> a, Item<const float> x, Item<float> y) { y += a * x; };
  const auto x = run.input<float>(run.size, random_real);
  const auto y = run.in_place<float>(run.size, random_real);
  // Doubling is exact, so it does not matter whether the addition is fused with it.
  const float a = 2;
  run.numbers["a"] = a;
  const auto right = [&](std::size_t i) { return y.result[i] == y.given[i] + (a * x.given[i]); };
  run.measure({[&] { kernel(a, x.device, y.device); }, [&] { expect_each(run.size, right); }});
}

void cast_u8_f32(Run& run) {
  const Kernel kernel = [](Item<const std::uint8_t> x, Item<float> y) { y = cast<float>(x); };
  const auto x = run.input<std::uint8_t>(run.size);
  const auto y = run.output<float>(run.size);
  const auto right = [&](std::size_t i) { return y.result[i] == static_cast<float>(x.given[i]); };
  run.measure({[&] { kernel(x.device, y.device); }, [&] { expect_each(run.size, right); }});
}

void pixel_rgb8(Run& run) {
  const Kernel tint = [](Val<Pixel> floor, Item<Pixel> p) {
    p.r = max(p.r, floor.r);
    p.g = max(p.g, floor.g);
    p.b = max(p.b, floor.b);
  };
  const auto pixels = run.in_place<Pixel>(run.size);
  const Pixel floor{40, 90, 160};
  run.numbers = {{"r", floor.r}, {"g", floor.g}, {"b", floor.b}};
  const auto right = [&](std::size_t i) {
    const Pixel p = pixels.given[i];
    return pixels.result[i] == Pixel{std::max(p.r, floor.r), std::max(p.g, floor.g), std::max(p.b, floor.b)};
  };
  run.measure({[&] { tint(floor, pixels.device); }, [&] { expect_each(run.size, right); }});
}

void rewrite_pixels(Run& run) {
  const Kernel rotate = [](Item<Pixel> p) { p = make<Pixel>({.r = p.g, .g = p.b, .b = p.r}); };
  const auto pixels = run.in_place<Pixel>(run.size);
  const auto right = [&](std::size_t i) {
    const Pixel p = pixels.given[i];
    return pixels.result[i] == Pixel{p.g, p.b, p.r};
  };
  run.measure({[&] { rotate(pixels.device); }, [&] { expect_each(run.size, right); }});
}

template <class T>
void rewrite_records(Run& run) {
  const auto rewrite = [](auto& record) {
    for (std::uint32_t i = 0; i < record.fields.size(); ++i) record.fields[i] += record.key;
    record.key += 1U;
  };
  const Kernel kernel = [&](Item<T> record) { rewrite(record); };
  const auto records = run.in_place<T>(run.size);
  const auto right = [&](std::size_t i) {
    T wanted = records.given[i];
    rewrite(wanted);
    return records.result[i].key == wanted.key && records.result[i].fields == wanted.fields;
  };
  run.measure({[&] { kernel(records.device); }, [&] { expect_each(run.size, right); }});
}

/// `shift` halves the item count that many times, to keep large elements near 1 GiB in all.
Row item_row(const char* name, void (*body)(Run&), int shift = 0, std::size_t offset = 0) {
  const Sizes sizes{.gpu = Sizes{}.gpu >> shift, .cpu = Sizes{}.cpu >> shift};
  return {.name = name, .body = body, .sizes = sizes, .offset = offset, .against_copy_rate = true};
}

const Rows item_rows{item_row("saxpy", saxpy),
                     {.name = "cached_saxpy", .body = saxpy, .sizes = only(1000), .timing = Timing::host_only},
                     item_row("cast_u8_f32", cast_u8_f32),
                     item_row("pixel_rgb8", pixel_rgb8),
                     item_row("struct3", rewrite_pixels),
                     item_row("struct3_from1", rewrite_pixels, 0, 1),
                     item_row("struct12", rewrite_records<Record12>, 2),
                     item_row("struct12_from1", rewrite_records<Record12>, 2, 1),
                     item_row("struct16", rewrite_records<Record16>, 2),
                     item_row("struct16_from1", rewrite_records<Record16>, 2, 1),
                     item_row("struct36", rewrite_records<Record36>, 4),
                     item_row("struct36_from1", rewrite_records<Record36>, 4, 1)};

}  // namespace
}  // namespace weft::bench
