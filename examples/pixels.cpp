// The program's own structs in a buffer and as a parameter. A Pixel is three bytes on the device too.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>
#include <weft/weft.hpp>

namespace {

struct Pixel {
  std::uint8_t r, g, b;
  bool operator==(const Pixel&) const = default;
};
WEFT_STRUCT(Pixel, r, g, b);

struct Grade {
  Pixel lift;
  int gain_percent;
};
WEFT_STRUCT(Grade, lift, gain_percent);

Pixel grade_on_host(const Grade& grade, Pixel pixel) {
  const auto channel = [&](int value, int lift) {
    return static_cast<std::uint8_t>(std::clamp((value * grade.gain_percent / 100) + lift, 0, 255));
  };
  return {channel(pixel.r, grade.lift.r), channel(pixel.g, grade.lift.g), channel(pixel.b, grade.lift.b)};
}

}  // namespace

int main() {
  const weft::Kernel apply = [](weft::Val<Grade> grade, weft::Item<Pixel> pixel) {
    // Bytes promote to int in arithmetic, as in C++, and `saturate` narrows them again.
    const auto channel = [&](weft::Val<int> value, weft::Val<int> lift) {
      return weft::saturate<std::uint8_t>((value * grade.gain_percent / 100) + lift);
    };
    pixel = weft::make<Pixel>({.r = channel(pixel.r, grade.lift.r),
                               .g = channel(pixel.g, grade.lift.g),
                               .b = channel(pixel.b, grade.lift.b)});
  };

  std::minstd_rand random;
  const auto sample = [&] { return static_cast<std::uint8_t>(random()); };
  std::vector<Pixel> picture(std::size_t{640} * 480);
  for (Pixel& pixel : picture) pixel = {sample(), sample(), sample()};

  const Grade warm{.lift = {20, 8, 0}, .gain_percent = 110};
  const weft::Buffer pixels(weft::Device::best(), picture);
  apply(warm, pixels);

  for (Pixel& pixel : picture) pixel = grade_on_host(warm, pixel);
  const bool right = pixels.to_vector() == picture;
  std::printf("%zu pixels in %zu bytes: %s\n", pixels.size(), pixels.size_bytes(), right ? "right" : "wrong");
  return right ? 0 : 1;
}
