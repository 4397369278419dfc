#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <limits>

#include "reference.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using image::Border;
using image::gaussian_blur;
using image::Image;
using image::Shape;
using std::uint16_t;
using std::uint8_t;

WEFT_DEVICE_SUITE(Blur);

constexpr Border borders[] = {Border::mirror, Border::reflect, Border::clamp, Border::wrap};
constexpr double two_pass_sigma = 9;

TEST(BlurReference, AgreesWithScipy) {
  struct Known {
    Border border;
    double sigma;
    std::vector<double> result;  // Of scipy.ndimage.gaussian_filter.
  };
  const Known known[] = {
      {Border::mirror, 0.62, {70.70913580, 110.16558043, 115.69852831, 65.61086973, 87.20853733, 138.23323064}},
      {Border::mirror, 1.4, {94.00604688, 98.12676281, 102.24651221, 94.00217998, 98.12371756, 102.24430019}},
      {Border::reflect, 0.62, {49.55979722, 122.21175457, 87.35213981, 68.95378456, 75.10932634, 181.81319751}},
      {Border::reflect, 1.4, {81.16546786, 96.11703570, 110.54000595, 82.22077082, 98.95089695, 116.00582272}},
      {Border::clamp, 0.62, {48.95694603, 122.47372410, 86.49406756, 69.20305673, 74.84735681, 182.97181191}},
      {Border::clamp, 1.4, {68.27228597, 89.90227099, 104.60606417, 79.10120832, 104.73492444, 136.33239957}},
      {Border::wrap, 0.62, {67.07284655, 109.76544543, 99.92405937, 83.82661618, 87.55563548, 136.85539700}},
      {Border::wrap, 1.4, {96.85235900, 97.53192909, 98.10898671, 96.85692079, 97.53600356, 98.11380086}},
  };
  for (const auto& [border, sigma, result] : known) {
    EXPECT_THAT(reference_blur({10, 200, 30, 90, 0, 255}, {3, 2}, sigma, border),
                testing::Pointwise(testing::DoubleNear(1e-7), result));
  }
}

template <class T>
constexpr double white = std::is_same_v<T, uint16_t> ? 65535 : 255;

/// Whether each sample is the wanted one, rounded, but for what float arithmetic may lose.
template <class T>
testing::AssertionResult near(const std::vector<T>& found, const std::vector<double>& wanted) {
  if (found.size() != wanted.size()) return testing::AssertionFailure() << found.size() << " samples";
  const double rounding = std::is_integral_v<T> ? 0.5 : (std::is_same_v<T, f16> ? 0.0625 : 0);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto sample = static_cast<double>(found[i]);
    if (std::isnan(wanted[i]) ? std::isnan(sample) : std::abs(sample - wanted[i]) <= rounding + (1e-5 * white<T>))
      continue;
    return testing::AssertionFailure() << "sample " << i << " is " << sample << ", not " << wanted[i];
  }
  return testing::AssertionSuccess();
}

template <class T>
Image upload(const Device& device, const std::vector<T>& samples, const Shape& shape) {
  return {Buffer<T>(device, samples), shape};
}

enum class Memory : uint8_t { aligned, odd };

/// Blurs random samples between two views with gaps and guards, none of which may change.
template <class T>
void check(const Device& device, const Shape& shape, double sigma, Border border, Memory memory) {
  SCOPED_TRACE(fmt::format("{} x {} x {} of {}, alpha {}, sigma {}, border {}", shape.width, shape.height,
                           shape.channels, type_of<T>().name(), shape.alpha, sigma, static_cast<int>(border)));
  const std::size_t odd = memory == Memory::odd ? 1 : 0;
  const std::size_t pitch = ((shape.row_samples() + 31) / 32 * 32) + odd;
  const std::size_t span = (pitch * (shape.height - 1)) + shape.row_samples();
  const std::vector<T> before = random_reals<T>(span, 0, white<T>, shape.samples());
  const Guarded<T> source(device, before, 16 + odd);
  const Guarded<T> destination(device, before, 16 + odd);
  const Image input(Slice<const T>(source.slice()), shape, pitch);
  const Image output(destination.slice(), shape, pitch);

  gaussian_blur(input, sigma, {border}).eval(output);

  const std::vector<T> samples = input.to_vector<T>();
  EXPECT_TRUE(near(output.to_vector<T>(), reference_blur({samples.begin(), samples.end()}, shape, sigma, border)));
  std::vector<T> gaps = destination.to_vector();
  for (std::size_t row = 0; row < span; row += pitch) std::copy_n(&before[row], shape.row_samples(), &gaps[row]);
  EXPECT_TRUE(same_bytes(gaps, before));
}

TEST_P(Blur, FoldsEveryBorderWhenTheKernelOutgrowsTheImage) {
  for (const Border border : borders) {
    for (const auto& [width, height] : {std::pair{1U, 1U}, {1, 7}, {7, 1}, {2, 2}, {3, 5}, {9, 8}, {23, 19}}) {
      check<float>(device, {width, height}, 2, border, Memory::aligned);
      check<float>(device, {4 * width, height}, 2, border, Memory::aligned);
      check<uint8_t>(device, {4 * width, height, 3}, 2, border, Memory::aligned);
      check<uint8_t>(device, {width, height, 3}, 0.5, border, Memory::odd);
      check<float>(device, {width, height}, two_pass_sigma, border, Memory::aligned);
    }
  }
}

TEST_P(Blur, HandlesSizesOnEachSideOfAStrip) {
  for (std::size_t width = 440; width <= 520; ++width) {
    check<float>(device, {width, 3}, 2, borders[width / 4 % 4], Memory::aligned);
    check<uint8_t>(device, {width, 3}, 0.5, Border::mirror, Memory::aligned);
  }
  for (std::size_t width = 140; width <= 500; width += 4) {
    for (const Border border : borders) check<uint8_t>(device, {width, 2, 3}, 2, border, Memory::aligned);
  }
  for (std::size_t height = 1; height <= 50; ++height) {
    check<float>(device, {6, height}, 2, Border::clamp, Memory::aligned);
    check<uint8_t>(device, {6, height}, 0.5, Border::reflect, Memory::aligned);
  }
  check<float>(device, {1100, 300}, 2, Border::mirror, Memory::aligned);
}

TEST_P(Blur, HandlesSizesOnEachSideOfABand) {
  for (const Border border : borders) {
    for (const std::size_t width : {2047U, 2048U, 2049U, 2055U})
      check<float>(device, {width, 9}, 2, border, Memory::aligned);
    check<uint8_t>(device, {1366, 9, 3}, 2, border, Memory::aligned);
    check<uint8_t>(device, {2049, 5, 4, true}, 0.5, border, Memory::aligned);
  }
}

TEST_P(Blur, HandlesEverySampleTypeAndChannelCount) {
  check<uint8_t>(device, {400, 37, 3}, 2, Border::mirror, Memory::aligned);
  check<uint8_t>(device, {301, 21, 4}, 0.3, Border::clamp, Memory::aligned);
  check<uint16_t>(device, {302, 21, 2}, 0.8, Border::reflect, Memory::aligned);
  check<f16>(device, {601, 21, 1}, 0.5, Border::wrap, Memory::odd);
  check<float>(device, {201, 21, 3}, 1.3, Border::mirror, Memory::odd);
  check<uint8_t>(device, {141, 37, 3}, two_pass_sigma, Border::clamp, Memory::odd);
}

TEST_P(Blur, AgreesOnEachSideOfASwitchOver) {
  for (const double radius : {4, 5, 9, 16, 17, 32, 33, 128, 129})
    check<float>(device, {530, 70}, radius / 4, Border::mirror, Memory::aligned);
  check<uint8_t>(device, {200, 40, 3}, 17.0 / 4, Border::mirror, Memory::aligned);
}

TEST_P(Blur, WeighsColourByAlpha) {
  check<uint8_t>(device, {150, 20, 4, true}, 0.5, Border::mirror, Memory::aligned);
  check<float>(device, {300, 20, 2, true}, 0.8, Border::clamp, Memory::odd);
  check<uint16_t>(device, {30, 20, 4, true}, 5, Border::wrap, Memory::aligned);
}

TEST_P(Blur, KeepsTransparentPixelsFromBleeding) {
  const Shape shape{8, 1, 4, true};
  std::vector<uint8_t> samples = {255, 0, 0, 255};
  while (samples.size() < shape.samples()) samples.insert(samples.end(), {0, 255, 0, 0});
  const auto blurred = gaussian_blur(upload(device, samples, shape), 0.5).eval().to_vector<uint8_t>();
  EXPECT_THAT(std::span(blurred).first(16),
              testing::ElementsAre(255, 0, 0, 201, 255, 0, 0, 27, 255, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(gaussian_blur(upload(device, samples, shape), 0).eval().to_vector<uint8_t>(), samples);
}

TEST_P(Blur, LeavesAConstantImageAlone) {
  const Shape shape{32, 32};
  for (const double sigma : {0.5, two_pass_sigma, image::max_sigma}) {
    const std::vector<uint8_t> bytes(shape.samples(), 255);
    EXPECT_EQ(gaussian_blur(upload(device, bytes, shape), sigma).eval().to_vector<uint8_t>(), bytes) << sigma;
    const std::vector<uint16_t> words(shape.samples(), 65534);
    EXPECT_EQ(gaussian_blur(upload(device, words, shape), sigma).eval().to_vector<uint16_t>(), words) << sigma;
  }
}

TEST_P(Blur, SpreadsANanNoFurtherThanItsRadius) {
  const Shape shape{96, 96};
  auto samples = random_reals<float>(shape.samples(), 0, 255);
  samples[(40 * 96) + 45] = std::numeric_limits<float>::quiet_NaN();
  for (const double sigma : {2.0, two_pass_sigma}) {
    const Image blurred = gaussian_blur(upload(device, samples, shape), sigma).eval();
    EXPECT_TRUE(near(blurred.to_vector<float>(), reference_blur({samples.begin(), samples.end()}, shape, sigma)));
  }
}

TEST_P(Blur, RoundsAChainOnlyAtItsEnd) {
  const Shape shape{64, 20};
  const auto samples = random_bits<uint8_t>(shape.samples());
  const auto chain = gaussian_blur(gaussian_blur(upload(device, samples, shape), 0.5, {Border::wrap}), 0.4);
  const auto first = reference_blur({samples.begin(), samples.end()}, shape, 0.5, Border::wrap);
  EXPECT_TRUE(near(chain.eval().to_vector<uint8_t>(), reference_blur(first, shape, 0.4)));
}

TEST_P(Blur, ReadsItsSourceWhenItIsEvaluatedAndMayOverwriteIt) {
  const Shape shape{640, 60};
  const auto buffer = Buffer<float>::zeros(device, shape.samples());
  const Image image(buffer, shape);
  const auto chain = gaussian_blur(image, 2);
  const auto samples = random_reals<float>(shape.samples(), 0, 255);
  buffer.write(samples);
  chain.eval(image);
  EXPECT_TRUE(near(buffer.to_vector(), reference_blur({samples.begin(), samples.end()}, shape, 2)));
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
    EXPECT_TRUE(blurred.to_vector<uint8_t>().empty());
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
