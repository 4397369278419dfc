#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "check.hpp"

namespace weft::test {
namespace {

using image::Operator;
using image::Point;
using image::Size;
using image::Weights;

WEFT_DEVICE_SUITE(Filters);

void check_dense(const Input& input, const Size& size, const FilterOptions& options, const Format& format = {}) {
  const Weights weights = random_weights(size);
  EXPECT_TRUE(
      gives(convolve(input.image, weights, options), reference::convolve(input.picture, weights, options), format))
      << size.width << " x " << size.height << ", border " << static_cast<int>(options.border);
}

// Up to 50 weights are unrolled. More go in blocks of 16 x 16.
TEST_P(Filters, AnchorAnEvenKernelAlikeOnEveryPath) {
  const Input input = random_input(device, {532, 37});
  for (const Border border : borders) {
    for (const Size size : {Size{4, 2}, {10, 6}}) check_dense(input, size, {border, 9});
  }
  check_dense(input, {7, 7}, {});
  check_dense(input, {18, 17}, {.anchor = Point{17, 2}});
  check_dense(random_input(device, {150, 19, 3}, {Type::u8, true}), {3, 2}, {.anchor = Point{0, 1}}, {Type::u8, true});
  check_dense(random_input(device, {150, 19, 3}, {Type::u16}), {10, 6}, {}, {Type::u16});
}

TEST_P(Filters, FoldBordersWhenADenseKernelOutgrowsTheImage) {
  for (const Border border : folding_borders) {
    for (const Shape shape : {Shape{4, 1}, {4, 3}, {8, 9}}) check_dense(random_input(device, shape), {7, 7}, {border});
    for (const Shape shape : {Shape{1, 1}, {1, 5}, {3, 2}, {9, 6}, {10, 6}})
      check_dense(random_input(device, shape), {10, 6}, {border});
  }
}

TEST_P(Filters, ConvolveAPointIntoTheirWeights) {
  const Image point = upload(device, {{4, 2}, {0, 0, 0, 0, 0, 0, 1, 0}}).image;
  const Weights weights{{1, 2, 3, 4}, {5, 6, 7, 9}};
  EXPECT_EQ(samples_of(convolve(point, weights, {Border::constant}).eval()), weights.values());
}

TEST_P(Filters, TakeSeparableWeightsOfAnyLength) {
  const auto [image, picture] = random_input(device, {300, 30});
  for (const Size size : {Size{4, 3}, {2, 300}}) {
    const image::Separable weights{random_weights({size.width}).values(), random_weights({size.height}).values()};
    const FilterOptions options{Border::constant, 7, Point{0, 2}};
    EXPECT_TRUE(
        gives(correlate_separable(image, weights, options), reference::correlate_separable(picture, weights, options)));
  }
  const Weights product{{1, 2, 4}, {-3, -6, -12}};
  const Picture wanted = reference::convolve(picture, product);
  EXPECT_TRUE(gives(convolve(image, product), wanted));
  EXPECT_TRUE(gives(convolve_separable(image, {{1, 2, 4}, {1, -3}}), wanted));
}

TEST_P(Filters, GiveTheGradientOfEachOperator) {
  constexpr double root = std::numbers::sqrt2;
  const std::tuple<Operator, Weights, Weights> operators[] = {
      {Operator::roberts, {{1, 0}, {0, -1}}, {{0, 1}, {-1, 0}}},
      {Operator::desolneux, {{-0.5, 0.5}, {-0.5, 0.5}}, {{-0.5, -0.5}, {0.5, 0.5}}},
      {Operator::sobel, {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}, {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}}},
      {Operator::freichen, {{-1, 0, 1}, {-root, 0, root}, {-1, 0, 1}}, {{-1, -root, -1}, {0, 0, 0}, {1, root, 1}}},
      {Operator::prewitt, {{-1, 0, 1}, {-1, 0, 1}, {-1, 0, 1}}, {{-1, -1, -1}, {0, 0, 0}, {1, 1, 1}}},
      {Operator::scharr, {{-3, 0, 3}, {-10, 0, 10}, {-3, 0, 3}}, {{-3, -10, -3}, {0, 0, 0}, {3, 10, 3}}}};
  const auto [image, picture] = random_input(device, {40, 13}, {Type::u8});
  for (const auto& [kind, x, y] : operators) {
    const auto [gx, gy] = gradient(image, kind);
    EXPECT_TRUE(give({gx, gy}, {reference::correlate(picture, x), reference::correlate(picture, y)}));
  }
}

TEST_P(Filters, GiveMagnitudesAndAngles) {
  constexpr double pi = std::numbers::pi;
  const Image x = upload(device, {{6, 1}, {3, -1, -1, -0.0, 0, -2}}).image;
  const Image y = upload(device, {{6, 1}, {3, 0, -0.0, 0, 5, -2}}).image;
  const Picture lengths{{6, 1}, {std::sqrt(18), 1, 1, 0, 5, std::sqrt(8)}, 5};
  const Picture angles{{6, 1}, {pi / 4, pi, pi, 0, pi / 2, -3 * pi / 4}, pi};
  EXPECT_TRUE(give({magnitude(x, y), angle(x, y)}, {lengths, angles}));
}

TEST_P(Filters, BoxSharpenAndTakeTheLaplacian) {
  const auto [image, picture] = random_input(device, {70, 21, 2, true}, {Type::u8});
  EXPECT_TRUE(gives(box_blur(image, 2), reference::correlate(picture, {{0.25, 0.25}, {0.25, 0.25}})));
  EXPECT_TRUE(gives(laplacian(image), reference::correlate(picture, {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}})));
  EXPECT_TRUE(gives(sharpen(image, 0.5, 3, {Border::crop}), reference::sharpen(picture, {0.5, 0.5}, 3, {Border::crop}),
                    {Type::u8}));
}

TEST_P(Filters, FindExtremesPastANan) {
  Picture picture = random_input(device, {300, 20}).picture;
  for (std::size_t i = 0; i < picture.samples.size(); i += 37) picture.samples[i] = std::nan("");
  const Image image = upload(device, picture).image;
  EXPECT_TRUE(gives(minimum_filter(image, 3), reference::minimum_filter(picture, {3, 3})));
  const FilterOptions options{Border::constant, 254};
  EXPECT_TRUE(gives(maximum_filter(image, {2, 260}, options), reference::maximum_filter(picture, {2, 260}, options)));
}

TEST_P(Filters, WorkOnVolumes) {
  const Input input = random_input(device, {36, 11, 1, false, 19}, {Type::u16});
  for (const Border border : {Border::mirror, Border::wrap, Border::crop}) {
    const image::Sigmas sigmas{0.5, 0.3, 1.2};
    EXPECT_TRUE(gives(gaussian_blur(input.image, sigmas, {border}),
                      reference::gaussian_blur(input.picture, sigmas, {border}), {Type::u16}));
  }
  EXPECT_TRUE(gives(maximum_filter(input.image, 3), reference::maximum_filter(input.picture, {3, 3, 3})));
  check_dense(input, {3, 2, 4}, {Border::reflect});
  const std::vector<double> faces{0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 1, -6, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0};
  EXPECT_TRUE(gives(laplacian(input.image), reference::correlate(input.picture, {Size{3, 3, 3}, faces})));
}

TEST_P(Filters, RefuseWhatIsOutOfRange) {
  const Image image = Image::uninitialized(device, Type::u8, {4, 4});
  const auto refused = throws<InvalidArgument>;
  EXPECT_TRUE(refused([&] { box_blur(image, 5, {Border::crop}); }, {"5 x 5", "4 x 4"}));
  EXPECT_TRUE(refused([&] { box_blur(image, 0); }, {"0 x 0"}));
  EXPECT_TRUE(refused([&] { maximum_filter(image, std::size_t{1} << 40); }, {"8191"}));
  EXPECT_TRUE(refused([&] { convolve(image, {{1, 2}}, {.anchor = Point{2, 0}}); }, {"(2, 0, 0)", "2 x 1"}));
  EXPECT_TRUE(refused([&] { correlate_separable(image, {{1, HUGE_VAL}}); }, {"finite"}));
  EXPECT_TRUE(refused([&] { sharpen(image, 1, std::nan("")); }, {"amount"}));
  EXPECT_TRUE(refused([&] { magnitude(image, box_blur(image, 2, {Border::crop})); }, {"4 x 4", "3 x 3"}));
}

}  // namespace
}  // namespace weft::test
