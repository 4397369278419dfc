// A tour that needs no input: a kernel over a struct, an image filter and two algorithms, each checked on the CPU.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>

#include "commands.hpp"
#include "weft/image_io.hpp"
#include "weft/weft.hpp"

namespace weft::cli {
namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr int thread_width = 60;  // Of the cloth, in pixels.
constexpr double sigma = 2;
constexpr std::size_t number_count = 1 << 22;

struct Pixel {
  std::uint8_t r, g, b;
};
WEFT_STRUCT(Pixel, r, g, b);

/// A twill: each weft thread passes over two warp threads, then under two.
void weave(ItemIndex index, Item<Pixel> pixel) {
  const auto x = index.item_id() % width;
  const auto y = index.item_id() / width;
  const auto weft_on_top = (x / thread_width + y / thread_width) % 4 < 2;
  const auto across = cast<float>(select(weft_on_top, y, x) % thread_width) / thread_width;
  const auto light = sqrt(4 * across * (1 - across)) * (0.85F + 0.15F * cos(across * 44));
  const auto hue = cast<float>(y / thread_width) * 0.2F;
  const auto shade = [&](float phase, float warp) {
    return cast<std::uint8_t>(light * select(weft_on_top, 150 + 100 * cos(hue + phase), warp));
  };
  pixel = make<Pixel>({.r = shade(0, 235), .g = shade(-2, 225), .b = shade(2, 205)});
}

/// Prints how long `work` takes the first time, when it compiles its kernels, and the best of a few times after that.
void timed(const Device& device, const std::string& label, FunctionRef<void()> work) {
  const auto milliseconds = [&] {
    const auto start = std::chrono::steady_clock::now();
    work();
    device.wait();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  const double first = milliseconds();
  fmt::print("{:<26} {:>10.1f} {:>10.3f}\n", label, first, std::min({milliseconds(), milliseconds(), milliseconds()}));
}

void expect(bool right, std::string_view what) {
  if (!right) throw Error(fmt::format("the device's {} differs from the CPU's", what));
}

/// One sample of the blur, straight from its definition.
double blurred_sample(const std::uint8_t* sharp, int x, int y, int channel) {
  const auto mirror = [](int i, int size) { return size - 1 - std::abs(size - 1 - std::abs(i)); };
  const auto radius = static_cast<int>(4 * sigma);
  double sum = 0;
  double total = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const double weight = std::exp(-(dx * dx + dy * dy) / (2 * sigma * sigma));
      sum += weight * sharp[(mirror(y + dy, height) * width + mirror(x + dx, width)) * 3 + channel];
      total += weight;
    }
  }
  return sum / total;
}

image::Image draw_and_blur(const Device& device) {
  const auto cloth = Buffer<Pixel>::uninitialized(device, std::size_t{width} * height);
  const Kernel draw = weave;
  timed(device, fmt::format("draw {} x {}", width, height), [&] { draw(cloth); });

  const image::Image sharp(cloth.bitcast<std::uint8_t>(), {.width = width, .height = height, .channels = 3});
  image::Image blurred;
  timed(device, fmt::format("blur it, sigma {}", sigma), [&] { blurred = image::gaussian_blur(sharp, sigma).eval(); });

  const auto before = sharp.to_vector<std::uint8_t>();
  const auto after = blurred.to_vector<std::uint8_t>();
  for (int i = 0; i < width * height * 3; i += 1009) {
    expect(std::abs(after[static_cast<std::size_t>(i)] -
                    blurred_sample(before.data(), i / 3 % width, i / 3 / width, i % 3)) < 0.51,
           "blur");
  }
  return blurred;
}

void scan_and_sum(const Device& device) {
  std::vector<std::uint32_t> numbers(number_count);
  std::minstd_rand random;
  for (std::uint32_t& number : numbers) number = static_cast<std::uint32_t>(random() % 1000);
  const Buffer<std::uint32_t> input(device, numbers);

  const auto scanned = Buffer<std::uint32_t>::uninitialized(device, number_count);
  timed(device, fmt::format("scan {} numbers", number_count), [&] { inclusive_scan(input, scanned); });
  Scalar<std::uint64_t> total;
  timed(device, "sum them", [&] { total = sum(input); });

  expect(total.get() == std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0}), "sum");
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  expect(scanned.to_vector() == numbers, "scan");
}

}  // namespace

void demo(const Device& device, const std::filesystem::path& output) {
  const DeviceInfo& info = device.info();
  fmt::print("{} ({}, {})\n\n{:<26} {:>10} {:>10}\n", info.name, info.id, to_string(info.kind), "", "first, ms",
             "again, ms");
  const image::Image picture = draw_and_blur(device);
  scan_and_sum(device);
  image::save(picture, output);
  fmt::print("\nThe blur, the scan and the sum agree with the CPU. The picture is in {}.\n", output.string());
}

}  // namespace weft::cli
