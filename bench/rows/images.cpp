// Filters on square images. The size of a row is its count of pixels.
// The peers' arrays are the source, the result, a Gaussian's weights for one axis, and the weights for both.
#include <cmath>
#include <numeric>

#include "harness/row.hpp"
#include "weft/image.hpp"

namespace weft::bench {
namespace {

using image::Border;
using Line = std::vector<double>;
/// An image, a row at a time.
using Lines = std::function<Line(std::size_t y)>;

/// How a row differs from the plainest.
struct Variant {
  std::uint32_t channels = 1;
  Border border = Border::clamp;  ///< Or mirror, or constant.
  std::size_t narrower = 0;       ///< By so many pixels than it is high.
};

/// Filters on the host.
struct Reference {
  image::Shape shape;
  Border border;

  /// The place that is shown `tap - radius` away from `at`; `size` if none is.
  std::size_t shown(std::size_t at, std::size_t tap, std::size_t radius, std::size_t size) const {
    const auto last = static_cast<long>(size - 1);
    const auto place = static_cast<long>(at + tap - radius);
    if (border == Border::mirror) return static_cast<std::size_t>(last - std::abs(last - std::abs(place)));
    const long nearest = std::clamp(place, 0L, last);
    return border == Border::clamp || nearest == place ? static_cast<std::size_t>(nearest) : size;
  }

  void add_across(const Line& line, std::span<const double> weights, Line& sums) const {
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      for (std::size_t x = 0; x < shape.width; ++x) {
        const std::size_t from = shown(x, tap, weights.size() / 2, shape.width);
        for (std::size_t c = 0; from < shape.width && c < shape.channels; ++c) {
          sums[(x * shape.channels) + c] += weights[tap] * line[(from * shape.channels) + c];
        }
      }
    }
  }

  Line line_shown(const Lines& image, std::size_t y, std::size_t tap, std::size_t taps) const {
    const std::size_t from = shown(y, tap, taps / 2, shape.height);
    return from < shape.height ? image(from) : Line(shape.row_samples());
  }

  Line separable(const Lines& image, const Line& across, const Line& down, std::size_t y) const {
    Line vertical(shape.row_samples());
    for (std::size_t tap = 0; tap < down.size(); ++tap) {
      const Line line = line_shown(image, y, tap, down.size());
      for (std::size_t i = 0; i < line.size(); ++i) vertical[i] += down[tap] * line[i];
    }
    Line both(vertical.size());
    add_across(vertical, across, both);
    return both;
  }

  Line dense(const Lines& image, std::span<const double> weights, std::size_t taps, std::size_t y) const {
    Line sums(shape.row_samples());
    for (std::size_t tap = 0; tap < taps; ++tap) {
      add_across(line_shown(image, y, tap, taps), weights.subspan(tap * taps, taps), sums);
    }
    return sums;
  }
};

template <class T>
struct Pictures {
  static constexpr double white = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1;

  Pictures(Run& row, const Variant& variant) : run(row) {
    const std::size_t side = run.make_square();
    host = {{side - variant.narrower, side, variant.channels}, variant.border};
    source = run.input<T>(host.shape.samples(), [](Random random) { return static_cast<T>(random.real() * white); });
    result = run.output<T>(host.shape.samples());
  }

  /// `wanted` makes a row of the result. A whole reference would take seconds, so this checks the rows at the edges and
  /// every 37th between them. That is a prime, and so meets every row of a tile.
  void measure(const std::function<image::Chain(const image::Chain&, const image::FilterOptions&)>& filter,
               const std::function<Line(const Lines&, std::size_t y)>& wanted) const {
    const image::Shape& shape = host.shape;
    const image::Image from(source.device, shape);
    const image::Image to(result.device, shape);
    const std::size_t length = shape.row_samples();
    const Lines lines = [&](std::size_t y) {
      return Line(&source.given[y * length], &source.given[y * length] + length);
    };
    const auto is_right = [&](std::size_t y) {
      if (y >= 4 && y + 4 < shape.height && y % 37 != 0) return true;
      // A peer may truncate to integers after each axis.
      const double tolerance = (1e-5 * white) + (!std::is_integral_v<T> ? 0 : (run.checking_peer ? 2 : 0.5));
      return std::ranges::equal(wanted(lines, y), result.result.subspan(y * length, length),
                                [&](double a, double b) { return std::abs(a - b) <= tolerance; });
    };
    run.measure({[&] { filter(from, {host.border}).eval(to); }, [&] { expect_each(shape.height, is_right); }});
  }

  Run& run;
  Reference host = {};
  Array<T> source, result;
};

double sigma_for(std::size_t taps) { return static_cast<double>(taps - 1) / 8; }

/// Also gives them to the peers.
Line gaussian_weights(Run& run, std::size_t taps) {
  const double sigma = sigma_for(taps);
  Line weights;
  for (double x = -4 * sigma; weights.size() < taps; ++x) weights.push_back(std::exp(-0.5 * x * x / (sigma * sigma)));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  run.input<float>(taps, [&](Random at) { return static_cast<float>(weights[at.index]); });
  run.input<float>(taps * taps,
                   [&](Random at) { return static_cast<float>(weights[at.index / taps] * weights[at.index % taps]); });
  run.numbers.insert({{"taps", taps}, {"sigma", sigma}});
  return weights;
}

template <class T>
void gaussian(Run& run, std::size_t taps, const Variant& variant) {
  const Pictures<T> pictures(run, variant);
  const Line weights = gaussian_weights(run, taps);
  run.result.multiply_adds = static_cast<double>(pictures.host.shape.samples() * 2 * taps);
  pictures.measure([&](auto& input, auto& options) { return image::gaussian_blur(input, sigma_for(taps), options); },
                   [&](auto& lines, auto y) { return pictures.host.separable(lines, weights, weights, y); });
}

void dense(Run& run, std::size_t taps, const Variant& variant) {
  const Pictures<float> pictures(run, variant);
  const auto scale = static_cast<float>(taps);
  // NPP convolves and OpenCV correlates, so the weights are the same when flipped. Weft makes no use of that.
  const auto random = run.input<float>(taps * taps, [&](Random at) {
    return (Random(taps, std::min(at.index, (taps * taps) - 1 - at.index)).real() - 0.5F) / scale;
  });
  const image::Weights weights({taps, taps}, {random.given.begin(), random.given.end()});
  run.numbers.insert({"taps", taps});
  run.result.multiply_adds = static_cast<double>(pictures.host.shape.samples() * taps * taps);
  pictures.measure([&](auto& input, auto& options) { return image::correlate(input, weights, options); },
                   [&](auto& lines, auto y) { return pictures.host.dense(lines, weights.values(), taps, y); });
}

void edges(Run& run, std::size_t taps, const Variant& variant) {
  const Pictures<float> pictures(run, variant);
  const Reference& host = pictures.host;
  const Line weights = gaussian_weights(run, taps);
  run.result.multiply_adds = static_cast<double>(host.shape.samples() * ((2 * taps) + 12));
  const auto filter = [&](const image::Chain& input, const image::FilterOptions& options) {
    const auto [x, y] = gradient(gaussian_blur(input, sigma_for(taps), options), image::Operator::sobel, options);
    return magnitude(x, y);
  };
  pictures.measure(filter, [&](const Lines& lines, std::size_t y) {
    const Lines smooth = [&](std::size_t row) { return host.separable(lines, weights, weights, row); };
    Line lengths = host.separable(smooth, {-1, 0, 1}, {1, 2, 1}, y);
    std::ranges::transform(lengths, host.separable(smooth, {1, 2, 1}, {-1, 0, 1}, y), lengths.begin(),
                           [](double a, double b) { return std::hypot(a, b); });
    return lengths;
  });
}

Row image_row(const char* name, void (*body)(Run&, std::size_t, const Variant&), std::size_t taps, const char* peers,
              const Variant& variant = {}, Timing timing = Timing::back_to_back) {
  const Sizes sizes{.gpu = 8192 * 8192, .cpu = 4096 * 4096, .fixed = timing == Timing::cold};
  return {.name = name,
          .body = [=](Run& run) { body(run, taps, variant); },
          .sizes = sizes,
          .timing = timing,
          .peers = peers};
}

// Those without peers are to be set against the row whose name they extend.
const Rows image_rows{image_row("dense3_f32", dense, 3, "dense_f32"),
                      image_row("dense5_f32", dense, 5, "dense_f32"),
                      image_row("dense7_f32", dense, 7, "dense_f32"),
                      image_row("dense15_f32", dense, 15, "dense_f32"),
                      image_row("gaussian5_f32", gaussian<float>, 5, "gaussian_f32"),
                      image_row("gaussian17_f32", gaussian<float>, 17, "gaussian_f32"),
                      image_row("gaussian65_f32", gaussian<float>, 65, "gaussian_f32"),
                      image_row("gaussian5_rgb8", gaussian<std::uint8_t>, 5, "gaussian_rgb8", {3}),
                      image_row("gaussian17_rgb8", gaussian<std::uint8_t>, 17, "gaussian_rgb8", {3}),
                      image_row("edges_f32", edges, 7, "edges_f32"),
                      image_row("gaussian5_f32_mirror", gaussian<float>, 5, "", {.border = Border::mirror}),
                      image_row("gaussian5_f32_constant", gaussian<float>, 5, "", {.border = Border::constant}),
                      image_row("gaussian5_f32_odd", gaussian<float>, 5, "", {.narrower = 1}),
                      image_row("dense3_f32_odd", dense, 3, "", {.narrower = 1}),
                      image_row("gaussian5_rgb8_odd", gaussian<std::uint8_t>, 5, "", {.channels = 3, .narrower = 1}),
                      image_row("gaussian5_rgb16", gaussian<std::uint16_t>, 5, "", {3}),
                      image_row("cold_gaussian17_f32", gaussian<float>, 17, "gaussian_f32", {}, Timing::cold)};

}  // namespace
}  // namespace weft::bench
