// A separable filter of any radius. One kernel filters each column and writes it as a row, so that running it twice
// filters both axes and turns the image back, and neighbouring threads always read neighbouring pixels.
#include "api/kernel_cache.hpp"
#include "image/parts.hpp"
#include "image/separable.hpp"

namespace weft::image {
namespace {

constexpr std::uint32_t threads = 128;
constexpr std::uint32_t unrolled_taps = 4;

/// How many pixels of a column one thread makes.
std::uint32_t run_pixels(std::uint32_t channels) { return channels == 1 ? 16 : 8; }

enum class Alpha : std::uint8_t { ignore, weigh, divide };

/// All that the kernel's code depends on.
struct Plan {
  Layout source;
  Layout destination;
  std::uint32_t channels;
  Alpha alpha;
};

void column_kernel(const Plan& plan) {
  const Thread t;
  const Rows source(plan.source, false);
  const Rows destination(plan.destination, true);
  const auto weights = parameter<Global<const float>>();
  const auto width = parameter<Uint>();
  const auto height = parameter<Uint>();
  const auto border = parameter<Uint>();

  const std::uint32_t channels = plan.channels;
  const std::uint32_t pixels = run_pixels(channels);
  const Uint x = t.global_id3().x;
  const Uint top = t.group_id3().y * pixels;
  const Uint radius = weights.size() - 1;
  return_if(x >= width);

  std::vector<Var<float>> window(std::size_t{pixels} * channels);
  std::vector<Var<float>> sums(window.size());
  const auto slide_to = [&](const Uint& last_row) {
    Var<std::uint32_t> row = last_row;
    if_(last_row >= height, [&] { row = fold(cast<std::int32_t>(last_row), height, border); });
    Floats pixel;
    for (std::uint32_t i = 0; i < channels; ++i)
      pixel.push_back(to_float(source.load(source.index(row, x * channels) + i)));
    const Floats entering = plan.alpha == Alpha::weigh ? weigh_by_alpha(pixel, channels) : pixel;
    const std::size_t kept = window.size() - channels;
    for (std::size_t i = 0; i < window.size(); ++i)
      window[i] = i < kept ? Val(window[i + channels]) : entering[i - kept];
  };
  const auto add_tap = [&](const Uint& tap) {
    slide_to(top - radius + tap + (pixels - 1));
    const Val<float> weight = weights.unchecked(max(tap, radius) - min(tap, radius));
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = fma(weight, window[i], sums[i]);
  };

  for_(0, pixels - 1, [&](const Uint& i) { slide_to(top - radius + i); });
  const Uint taps = (2 * radius) + 1;
  const Uint whole = taps - (taps % unrolled_taps);
  for_(0, whole, unrolled_taps, [&](const Uint& tap) {
    for (std::uint32_t i = 0; i < unrolled_taps; ++i) add_tap(tap + i);
  });
  for_(whole, taps, add_tap);

  const Floats run(sums.begin(), sums.end());
  destination.store_run(x, top * channels, height * channels,
                        plan.alpha == Alpha::divide ? divide_by_alpha(run, channels) : run, false);
}

const AnyKernel& kernel_for(const Plan& plan) {
  const auto& [source, destination, channels, alpha] = plan;
  return cached_kernel(KernelKind::group, "filter_columns_into_rows",
                       {source.key(), destination.key(), channels, static_cast<std::uint64_t>(alpha)},
                       [&] { column_kernel(plan); });
}

void filter_columns_into_rows(const Image& source, const Image& destination, const Slice<float>& weights, Border border,
                              Alpha alpha) {
  const std::uint32_t channels = source.channels();
  const Plan plan{.source = Layout::of(source, channels),
                  .destination = Layout::of(destination, 8),
                  .channels = channels,
                  .alpha = source.shape().alpha ? alpha : Alpha::ignore};
  const Grid grid{
      .threads = {{threads, 1, 1}, 2},
      .groups = {{divide_up(source.width(), threads), divide_up(source.height(), run_pixels(channels)), 1}, 2}};
  kernel_for(plan).launch(
      grid, {source.samples(), plan.source.pitch_argument(source), destination.samples(),
             plan.destination.pitch_argument(destination), weights, static_cast<std::uint32_t>(source.width()),
             static_cast<std::uint32_t>(source.height()), static_cast<std::uint32_t>(border)});
}

}  // namespace

void filter_in_two_passes(const Step& step, const Image& source, const Image& destination) {
  Shape turned = source.shape();
  std::swap(turned.width, turned.height);
  const Image between = Image::uninitialized(source.device(), Type::f32, turned);
  const Buffer<float> weights(source.device(), step.weights);
  filter_columns_into_rows(source, between, weights, step.border, Alpha::weigh);
  filter_columns_into_rows(between, destination, weights, step.border, Alpha::divide);
}

}  // namespace weft::image
