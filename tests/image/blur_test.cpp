#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "check.hpp"

namespace weft::test {
namespace {

using image::gaussian_blur;

WEFT_DEVICE_SUITE(Blur);

const Format floats{Type::f32};
const Format bytes{Type::u8};
/// Too large for one pass on a GPU.
constexpr double two_pass_sigma = 9;

void check(const Device& device, const Shape& shape, double sigma, Border border, const Format& format) {
  const auto [image, picture] = random_input(device, shape, format);
  EXPECT_TRUE(gives(gaussian_blur(image, sigma, {border, 40}),
                    reference::gaussian_blur(picture, {sigma, sigma}, {border, 40}), format))
      << "sigma " << sigma << ", border " << static_cast<int>(border);
}

TEST_P(Blur, FoldsEveryBorderWhenTheKernelOutgrowsTheImage) {
  for (const Border border : folding_borders) {
    for (const auto& [width, height] : {std::pair{1U, 1U}, {1, 7}, {7, 1}, {2, 2}, {3, 5}, {9, 8}, {23, 19}}) {
      check(device, {width, height}, 2, border, floats);
      check(device, {4 * width, height}, 2, border, floats);
      check(device, {4 * width, height, 3}, 2, border, bytes);
      check(device, {width, height, 3}, 0.5, border, {Type::u8, true});
      check(device, {width, height}, two_pass_sigma, border, floats);
    }
  }
}

TEST_P(Blur, HandlesSizesOnEachSideOfARibbon) {
  for (std::size_t width = 440; width <= 520; ++width) {
    check(device, {width, 3}, 2, borders[width / 4 % 4], floats);
    check(device, {width, 3}, 0.5, Border::mirror, bytes);
  }
  for (std::size_t width = 140; width <= 340; width += 4) {
    for (const Border border : folding_borders) check(device, {width, 2, 3}, 2, border, bytes);
    check(device, {width + (width / 4 % 4), 3, 3}, 0.5, Border::mirror, {Type::u8, true});
  }
  for (std::size_t height = 1; height <= 50; ++height) {
    check(device, {6, height}, 2, Border::clamp, floats);
    check(device, {6, height}, 0.5, Border::reflect, bytes);
  }
  check(device, {1100, 100}, 2, Border::mirror, floats);
}

TEST_P(Blur, FoldsEveryBorderOnEachSideOfTheKernelsSize) {
  for (const Border border : folding_borders) {
    for (const std::size_t side : {16U, 17U, 18U}) {
      check(device, {side, side}, 2, border, floats);
      check(device, {20, side, 3}, 2, border, bytes);
    }
  }
}

TEST_P(Blur, HandlesNarrowSamplesWhoseRowsStartAnywhere) {
  for (std::size_t width = 150; width <= 340; width += 5) {
    const Border border = borders[width % 4];
    check(device, {width, 19, 3}, 0.5, border, {.type = Type::u8, .skew = 7});
    check(device, {width, 9, 4, true}, 0.5, border, {.type = Type::u8, .skew = 4});
  }
  check(device, {700, 19, 2}, 0.5, Border::constant, {.type = Type::u16, .skew = 3});
}

TEST_P(Blur, HandlesSizesOnEachSideOfABand) {
  for (const Border border : folding_borders) {
    for (const std::size_t width : {2047U, 2048U, 2049U, 2055U}) check(device, {width, 5}, 2, border, floats);
    check(device, {1368, 5, 3}, 2, border, bytes);
    check(device, {2049, 5, 4, true}, 0.5, border, bytes);
  }
}

TEST_P(Blur, HandlesEverySampleTypeAndChannelCount) {
  check(device, {400, 37, 3}, 2, Border::mirror, bytes);
  check(device, {301, 21, 4}, 0.3, Border::crop, bytes);
  check(device, {302, 21, 2}, 0.8, Border::constant, {Type::u16});
  check(device, {601, 21, 1}, 0.5, Border::wrap, {Type::f16, true});
  check(device, {201, 21, 3}, 1.3, Border::mirror, {Type::f32, true});
  check(device, {141, 37, 3}, two_pass_sigma, Border::constant, {Type::u8, true});
}

TEST_P(Blur, AgreesOnEachSideOfASwitchOver) {
  for (const double radius : {4, 5, 9, 16, 17, 32, 33, 128, 129}) {
    check(device, {530, 40}, radius / 4, Border::mirror, floats);
  }
  check(device, {200, 40, 3}, 17.0 / 4, Border::mirror, bytes);
}

TEST_P(Blur, WeighsColourByAlpha) {
  check(device, {150, 20, 4, true}, 0.5, Border::mirror, bytes);
  check(device, {300, 20, 2, true}, 0.8, Border::constant, {Type::f32, true});
  check(device, {30, 20, 4, true}, 5, Border::wrap, {Type::u16});
}

TEST_P(Blur, KeepsTransparentPixelsFromBleeding) {
  Picture picture{{8, 1, 4, true}, {255, 0, 0, 255}};
  while (picture.samples.size() < 32) picture.samples.insert(picture.samples.end(), {0, 255, 0, 0});
  const Image image = upload(device, picture, bytes).image;
  const std::vector<double> blurred = samples_of(gaussian_blur(image, 0.5).eval());
  EXPECT_THAT(std::span(blurred).first(16),
              testing::ElementsAre(255, 0, 0, 201, 255, 0, 0, 27, 255, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(samples_of(gaussian_blur(image, 0).eval()), picture.samples);
}

TEST_P(Blur, LeavesAConstantImageAlone) {
  for (const double sigma : {0.5, image::max_sigma}) {
    for (const auto& [type, level] : {std::pair{Type::u8, 255.0}, {Type::u16, 65534}}) {
      const auto [image, picture] = upload(device, {{32, 32}, std::vector(1024, level)}, {type});
      EXPECT_EQ(samples_of(gaussian_blur(image, sigma).eval()), picture.samples) << sigma;
    }
  }
}

TEST_P(Blur, SpreadsANanNoFurtherThanItsRadius) {
  Picture picture = random_input(device, {96, 96}).picture;
  picture.samples[(40 * 96) + 45] = std::nan("");
  for (const double sigma : {2.0, two_pass_sigma}) {
    const Chain blurred = gaussian_blur(upload(device, picture).image, sigma);
    EXPECT_TRUE(gives(blurred, reference::gaussian_blur(picture, {sigma, sigma})));
  }
}

TEST_P(Blur, CompilesNothingForAnotherSigmaBorderOrSize) {
  const auto zeros = Buffer<float>::zeros(device, 1 << 16);
  gaussian_blur(Image(zeros, {64, 64}), 2).eval();
  const Counters before = device.counters();
  gaussian_blur(Image(zeros, {640, 100}), 1.9, {Border::clamp}).eval();
  const Counters after = device.counters();
  EXPECT_EQ(after.compilations + after.disk_cache_hits, before.compilations + before.disk_cache_hits);
  EXPECT_EQ(after.launches, before.launches + 1);
}

TEST_P(Blur, GivesAnEmptyImageForAnEmptyOne) {
  for (const Shape shape : {Shape{0, 5}, Shape{5, 0}}) {
    const Image blurred = gaussian_blur(Image::uninitialized(device, Type::u8, shape), 2).eval();
    EXPECT_EQ(blurred.shape(), shape);
    EXPECT_TRUE(samples_of(blurred).empty());
  }
}

TEST_P(Blur, RefusesABadSigma) {
  const Image image = Image::uninitialized(device, Type::u8, {4, 4});
  for (const double sigma : {-0.1, 1000.5, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
    EXPECT_TRUE(throws<InvalidArgument>([&] { gaussian_blur(image, sigma); }, {"sigma", fmt::format("not {}", sigma)}));
  }
}

}  // namespace
}  // namespace weft::test
