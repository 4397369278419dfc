// Filters on square images with a clamped border. The size of a row is its count of pixels.
#include <cmath>
#include <numeric>

#include "harness/row.hpp"
#include "weft/image.hpp"

namespace weft::bench {
namespace {

std::vector<double> gaussian_weights(double sigma, int taps) {
  std::vector<double> weights;
  for (int i = -taps / 2; i <= taps / 2; ++i) weights.push_back(std::exp(-0.5 * i * i / (sigma * sigma)));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

/// Row `y` of the image, filtered along both axes.
template <class T>
std::vector<double> separable_row(std::span<T> samples, const image::Shape& shape, const std::vector<double>& weights,
                                  std::size_t y) {
  const std::size_t radius = weights.size() / 2;
  const std::size_t length = shape.row_samples();
  const auto clamped = [&](std::size_t i, std::size_t size) {
    return std::clamp(i, radius, size + radius - 1) - radius;
  };
  std::vector<double> vertical(length);
  std::vector<double> both(length);
  for (std::size_t tap = 0; tap < weights.size(); ++tap) {
    const T* row = &samples[clamped(y + tap, shape.height) * length];
    for (std::size_t i = 0; i < length; ++i) vertical[i] += weights[tap] * row[i];
  }
  for (std::size_t tap = 0; tap < weights.size(); ++tap) {
    for (std::size_t x = 0; x < shape.width; ++x) {
      const double* pixel = &vertical[clamped(x + tap, shape.width) * shape.channels];
      for (std::size_t c = 0; c < shape.channels; ++c) both[(x * shape.channels) + c] += weights[tap] * pixel[c];
    }
  }
  return both;
}

/// A whole reference would take seconds, so this compares the rows at the edges and every 37th between them. That is
/// a prime, and so meets every row of a tile.
template <class T, class Reference>
void expect_rows(std::span<T> found, const image::Shape& shape, double tolerance, const Reference& reference) {
  expect_each(shape.height, [&](std::size_t y) {
    if (y >= 4 && y + 4 < shape.height && y % 37 != 0) return true;
    const std::vector<double> wanted = reference(y);
    return std::equal(wanted.begin(), wanted.end(), &found[y * wanted.size()],
                      [&](double a, double b) { return std::abs(a - b) <= tolerance; });
  });
}

/// The peers' arrays are the source, the result, the weights of one axis and those of both.
template <class T, std::uint32_t channels, int taps>
void gaussian(Run& run) {
  constexpr double sigma = (taps - 1) / 8.0;
  constexpr bool is_float = std::is_same_v<T, float>;
  const std::size_t side = run.make_square();
  const image::Shape shape{.width = side, .height = side, .channels = channels};
  const std::vector<double> weights = gaussian_weights(sigma, taps);

  const auto source =
      run.input<T>(shape.samples(), [](Random random) { return static_cast<T>(random.real() * (is_float ? 1 : 256)); });
  const auto blurred = run.output<T>(shape.samples());
  run.input<float>(taps, [&](Random at) { return static_cast<float>(weights[at.index]); });
  run.input<float>(taps * taps,
                   [&](Random at) { return static_cast<float>(weights[at.index / taps] * weights[at.index % taps]); });
  run.numbers.insert({{"taps", taps}, {"sigma", sigma}});
  run.result.multiply_adds = static_cast<double>(shape.samples() * 2 * taps);

  const image::Image from(source.device, shape);
  const image::Image to(blurred.device, shape);
  run.measure({[&] { image::gaussian_blur(from, sigma, {.border = image::Border::clamp}).eval(to); },
               [&] {
                 // A peer may truncate to 8 bits after each axis.
                 const double tolerance = is_float ? 1e-5 : (run.checking_peer ? 2.01 : 0.51);
                 expect_rows(blurred.result, shape, tolerance,
                             [&](std::size_t y) { return separable_row(source.given, shape, weights, y); });
               }});
}

Row image_row(const char* name, void (*body)(Run&), const char* peers, Timing timing = Timing::back_to_back) {
  const Sizes sizes{.gpu = 8192 * 8192, .cpu = 4096 * 4096, .fixed = timing == Timing::cold};
  return {.name = name, .body = body, .sizes = sizes, .timing = timing, .peers = peers};
}

const Rows rows{image_row("gaussian5_f32", gaussian<float, 1, 5>, "gaussian_f32"),
                image_row("gaussian17_f32", gaussian<float, 1, 17>, "gaussian_f32"),
                image_row("gaussian65_f32", gaussian<float, 1, 65>, "gaussian_f32"),
                image_row("gaussian5_rgb8", gaussian<std::uint8_t, 3, 5>, "gaussian_rgb8"),
                image_row("gaussian17_rgb8", gaussian<std::uint8_t, 3, 17>, "gaussian_rgb8"),
                image_row("cold_gaussian17_f32", gaussian<float, 1, 17>, "gaussian_f32", Timing::cold)};

}  // namespace
}  // namespace weft::bench
