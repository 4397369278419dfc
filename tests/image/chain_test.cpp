// Fusion, users' own steps, and strips.
#include <gmock/gmock.h>

#include <cmath>

#include "check.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;
/// From one row up to another.
using Range = std::pair<std::size_t, std::size_t>;

WEFT_DEVICE_SUITE(Chains);

Chain edges(const Chain& input, const FilterOptions& blur, const FilterOptions& sobel) {
  const auto [x, y] = gradient(gaussian_blur(input, 0.8, blur), image::Operator::sobel, sobel);
  return magnitude(x, y);
}

Picture edges(const Picture& input, const FilterOptions& blur, const FilterOptions& sobel) {
  const Picture smooth = reference::gaussian_blur(input, {0.8, 0.8}, blur);
  return reference::transform(reference::correlate_separable(smooth, {{-1, 0, 1}, {1, 2, 1}}, sobel),
                              reference::correlate_separable(smooth, {{1, 2, 1}, {-1, 0, 1}}, sobel),
                              [](double x, double y) { return std::hypot(x, y); });
}

TEST_P(Chains, ApplyEachStepsOwnBorderInOnePass) {
  for (const Shape shape : {Shape{4, 1}, {4, 2}, {496, 9}, {500, 70}, {2052, 14}}) {
    const auto [image, picture] = random_input(device, shape);
    for (const Border border : folding_borders) {
      const FilterOptions blur{borders[(static_cast<int>(border) + 1) % 4]};
      EXPECT_TRUE(gives(edges(image, blur, {border}), edges(picture, blur, {border}))) << static_cast<int>(border);
    }
    EXPECT_TRUE(gives(edges(image, {}, {Border::constant, 9}), edges(picture, {}, {Border::constant, 9})));
  }
  const Chain chain = edges(random_input(device, {512, 8}).image, {}, {});
  EXPECT_EQ(launches_in(device, [&] { chain.eval(); }), 1);
}

TEST_P(Chains, GiveSeveralOutputsFromOnePass) {
  const image::Gradient both = gradient(random_input(device, {64, 8}, {Type::u8}).image);
  EXPECT_EQ(launches_in(device, [&] { image::eval({both.x, both.y}, Type::f32); }), 1);
  const Image result = Image::uninitialized(device, Type::f32, {64, 8});
  EXPECT_TRUE(throws<InvalidArgument>([&] { image::eval({both.x, both.y}, {result, result}); }, {"overlap"}));
}

TEST_P(Chains, RoundOnlyAtTheirEnd) {
  const auto [image, picture] = random_input(device, {64, 20}, {Type::u8});
  const Picture first = reference::gaussian_blur(picture, {0.3, 0.3}, {Border::wrap});
  EXPECT_TRUE(gives(gaussian_blur(gaussian_blur(image, 0.3, {Border::wrap}), 0.3),
                    reference::gaussian_blur(first, {0.3, 0.3}), {Type::u8}));
}

TEST_P(Chains, ReadTheirSourceWhenEvaluatedAndMayOverwriteARegionOfIt) {
  const auto buffer = Buffer<float>::zeros(device, 640 * 60);
  const Image region = Image(buffer, {640, 60}).region({16, 3}, {600, 50});
  const Chain chain = gaussian_blur(region, 2);
  buffer.write(random_input(device, {640, 60}).image.to_vector<float>());
  const Picture before{region.shape(), samples_of(region)};
  EXPECT_EQ(before.samples[0], buffer.to_vector()[(3 * 640) + 16]);
  chain.eval(region);
  EXPECT_TRUE(matches(region, reference::gaussian_blur(before, {2, 2})));
  EXPECT_TRUE(throws<InvalidArgument>([&] { return region.region({1, 0}, {600, 1}); }, {"does not lie inside"}));
}

TEST_P(Chains, CanBeRecorded) {
  const auto [source, picture] = random_input(device, {64, 20});
  const image::Weights weights = random_weights({10, 6});
  const Image result = Image::uninitialized(device, Type::f32, source.shape());
  const Graph graph = device.record([&] { convolve(gaussian_blur(source, 2), weights).eval(result); });
  graph.run();
  EXPECT_TRUE(matches(result, reference::convolve(reference::gaussian_blur(picture, {2, 2}), weights)));
}

TEST_P(Chains, TakeAUsersSteps) {
  const auto [source, picture] = random_input(device, {150, 9, 3}, {Type::u8});
  Picture grey{{150, 9}, {}};
  for (std::size_t i = 0; i < picture.samples.size(); i += 3) {
    grey.samples.push_back((picture.samples[i] + picture.samples[i + 2]) / 2);
  }
  const Chain mixed = image::transform_pixels<3>(source, [](auto pixel) { return (pixel.x + pixel.z) / 2; });
  for (const float limit : {20.F, 90.F}) {
    const Chain rise = image::neighbourhood(mixed, {3, 2}, [](auto at) { return at(1, 0) - at(-1, -1); });
    const Picture wanted = reference::neighbourhood(grey, {3, 2}, [](auto x) { return x[5] - x[0]; }, {});
    EXPECT_TRUE(gives(image::transform(rise, [limit](auto x) { return min(x, limit); }),
                      reference::transform(wanted, wanted, [&](double x, double) { return std::fmin(x, limit); })));
  }
  const auto refused = throws<InvalidArgument>;
  EXPECT_TRUE(refused([&] { image::neighbourhood(mixed, {3, 2}, [](auto at) { return at(0, 1); }); }, {"(0, 1)"}));
  EXPECT_TRUE(refused([&] { image::transform_pixels<3>(mixed, [](auto pixel) { return pixel; }); }, {"3 channels"}));
}

/// A source that notes which rows it is asked for.
Chain logged(const Image& source, std::vector<Range>& log) {
  return image::stream(source.device(), source.type(), source.shape(), [&](std::size_t first, const Image& strip) {
    log.push_back({first, first + strip.height()});
    Chain(source.region({0, first}, strip.shape().size())).eval(strip);
  });
}

std::vector<double> samples_in_strips(const Chain& chain, std::size_t length) {
  std::vector<double> samples;
  for (image::Strips strips(chain, Type::f32, length); const auto strip = strips.next();) {
    samples.append_range(samples_of(strip->image));
  }
  return samples;
}

TEST_P(Chains, GiveTheSameInStrips) {
  const auto [source, picture] = random_input(device, {32, 41});
  for (const Border border : borders) {
    std::vector<Range> log;
    const FilterOptions blur{border == Border::constant ? Border::wrap : border};
    const Picture wanted = edges(picture, blur, {border});
    const Chain chain = edges(logged(source, log), blur, {border});
    for (const std::size_t length : {1U, 7U, 0U}) {
      const Picture found{wanted.shape, samples_in_strips(chain, length)};
      EXPECT_TRUE(matches(upload(device, found).image, wanted)) << static_cast<int>(border) << " by " << length;
    }
    EXPECT_TRUE(matches(chain.eval(), wanted));
  }
}

TEST_P(Chains, ReadEachRowOnceAndTheFarEndsIfTheyWrap) {
  const Image source = random_input(device, {32, 100}).image;
  std::vector<Range> log;
  samples_in_strips(gaussian_blur(logged(source, log), 2), 40);
  EXPECT_THAT(std::exchange(log, {}), ElementsAre(Range{0, 48}, Range{48, 88}, Range{88, 100}));
  samples_in_strips(gaussian_blur(logged(source, log), 2, {Border::wrap}), 50);
  EXPECT_THAT(log, ElementsAre(Range{92, 100}, Range{0, 58}, Range{58, 100}, Range{0, 8}));
}

TEST_P(Chains, StreamFromAndToAnotherDevice) {
  const Device other = open_device(devices().front().id);
  const auto [source, picture] = random_input(other, {32, 41});
  const Image result = Image::uninitialized(other, Type::f32, source.shape());
  gaussian_blur(stream(device, source), 2).eval(result);
  EXPECT_TRUE(matches(result, reference::gaussian_blur(picture, {2, 2})));
}

}  // namespace
}  // namespace weft::test
