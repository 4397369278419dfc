// Finds the bright spots in a made-up 16-bit microscope stack, which stays in host memory and goes through the device
// in strips. Usage: example-microscopy [WIDTH]
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "job.hpp"

namespace {

using namespace examples;
namespace img = weft::image;
using std::uint16_t, std::uint32_t, weft::Buffer, weft::Slice;

constexpr img::Sigmas sigmas{1.5, 1.5, 0.75};
constexpr uint32_t levels = 256;

struct Stack {
  img::Shape shape;
  std::vector<uint16_t> samples;
  std::vector<uint32_t> spots;  ///< Their centres, in order.

  long row() const { return static_cast<long>(shape.width); }
  long plane() const { return static_cast<long>(shape.width * shape.height); }
};

/// Noise, and a spot in each block of 16 x 16 x 8, further from its edges than the blur reaches.
Stack photograph(std::size_t width) {
  Stack stack{{.width = width, .height = width + 4, .depth = std::min<std::size_t>(163, width / 4)}, {}, {}};
  std::minstd_rand random;
  stack.samples.resize(stack.shape.samples());
  for (uint16_t& sample : stack.samples) sample = static_cast<uint16_t>(1000 + (random() % 256));
  for (std::size_t z = 3; z + 5 <= stack.shape.depth; z += 8) {
    for (std::size_t y = 6; y + 10 <= stack.shape.height; y += 16) {
      for (std::size_t x = 6; x + 10 <= width; x += 16) {
        const std::size_t row = ((z + (random() % 2)) * stack.shape.height) + y + (random() % 4);
        stack.spots.push_back(static_cast<uint32_t>((row * width) + x + (random() % 4)));
        stack.samples[stack.spots.back()] = static_cast<uint16_t>(50'000 + (random() % 15'000));
      }
    }
  }
  std::ranges::sort(stack.spots);
  return stack;
}

struct Peaks {
  Slice<uint32_t> places;
  Slice<float> heights;
};

/// Every local maximum of the blurred stack, in order.
Peaks find_peaks(const weft::Device& device, const Stack& stack, const Peaks& room) {
  const auto plane = static_cast<std::size_t>(stack.plane());
  const auto read = [&](std::size_t first, const img::Image& strip) {
    strip.samples().as<uint16_t>().write(std::span(stack.samples).subspan(first * plane, strip.shape().samples()));
  };
  const img::Chain smooth = gaussian_blur(img::stream(device, weft::Type::u16, stack.shape, read), sigmas);
  const auto if_highest = [](auto own, auto most) { return weft::select(own == most, own, 0.F); };
  img::Strips strips(transform(smooth, maximum_filter(smooth, 3), if_highest), weft::Type::f32);

  std::size_t found = 0;
  while (const auto strip = strips.next()) {
    const Slice<float> heights = strip->image.samples().as<float>();
    const auto start = static_cast<uint32_t>(strip->first * plane);
    const auto places = weft::views::transform(weft::views::iota(device, heights.size()),  //
                                               [start](auto i) { return start + i; });
    const auto is_peak = weft::views::transform(heights, [](auto height) { return height > 0.F; });
    const std::size_t left = room.places.size() - found;
    const auto kept = std::tuple(room.places.slice(found, left), room.heights.slice(found, left));
    found += std::get<0>(weft::compact(weft::views::zip(places, heights), kept, is_peak)).size();
  }
  return {room.places.first(found), room.heights.first(found)};
}

/// The peaks above Otsu's threshold. The range, the histogram and the threshold never leave the device.
Slice<uint32_t> bright_places(const Peaks& peaks) {
  using weft::Item, weft::Val;
  static const weft::Kernel weigh = [](weft::ItemIndex level, Item<const uint32_t> count,
                                       Item<weft::Vec<float, 2>> sums) {
    sums[0] = weft::cast<float>(count);
    sums[1] = weft::cast<float>(count) * weft::cast<float>(level.item_id());
  };
  static const weft::Kernel split = [](weft::Global<const weft::Vec<float, 2>> all,
                                       Item<const weft::Vec<float, 2>> below, Item<float> variance) {
    const auto above = all[levels - 1] - below;
    const auto gap = (above[1] / above[0]) - (below[1] / below[0]);
    variance = weft::select(above[0] > 0.F, below[0] * above[0] * gap * gap, 0.F);
  };
  static const weft::Kernel mark = [](Val<float> least, Val<float> most, Count level, Item<const float> height,
                                      Item<bool> is_bright) {
    is_bright = height >= least + ((most - least) * weft::cast<float>(level + 1) / +levels);
  };
  const weft::Device device = peaks.heights.device();
  const auto counts = Buffer<uint32_t>::uninitialized(device, levels);
  const auto sums = Buffer<weft::Vec<float, 2>>::uninitialized(device, levels);
  const auto variances = Buffer<float>::uninitialized(device, levels);
  const auto flags = Buffer<bool>::uninitialized(device, peaks.places.size());

  const auto range = weft::minmax(peaks.heights);
  weft::histogram(peaks.heights, counts, range);
  weigh(counts, sums);
  weft::inclusive_scan(sums, sums);
  split(sums, sums, variances);
  mark(range.minimum(), range.maximum(), weft::argmax(variances).index(), peaks.heights, flags);
  return weft::compact(peaks.places, Buffer<uint32_t>::uninitialized(device, flags.size()), flags);
}

double blurred_on_host(const Stack& stack, uint32_t place) {
  const auto bell = [](double offset, double sigma) { return std::exp(-offset * offset / (2 * sigma * sigma)); };
  double sum = 0;
  double total = 0;
  for (int z = -3; z <= 3; ++z) {
    for (int y = -6; y <= 6; ++y) {
      for (int x = -6; x <= 6; ++x) {
        const double weight = bell(x, sigmas.x) * bell(y, sigmas.y) * bell(z, sigmas.z);
        sum += weight * stack.samples[static_cast<std::size_t>(place + (z * stack.plane()) + (y * stack.row()) + x)];
        total += weight;
      }
    }
  }
  return sum / total;
}

void count_spots(std::span<char*> arguments) {
  const weft::Device device = weft::Device::best();
  const uint32_t width = job_size(arguments, device, 2359, 96);
  require(width >= 32 && width <= 5000, "the width is from 32 to 5000");
  const Stack stack = photograph(width);
  // No two peaks touch, so there is at most one in a block of 2 x 2 x 2. Blurred noise has far fewer.
  const std::size_t most = stack.samples.size() / 8;
  const Peaks room{Buffer<uint32_t>::uninitialized(device, most), Buffer<float>::uninitialized(device, most)};

  Peaks peaks;
  std::vector<uint32_t> spots;
  for (const char* run : {"with compiling", "the whole chain"}) {
    const auto start = std::chrono::steady_clock::now();
    peaks = find_peaks(device, stack, room);
    spots = bright_places(peaks).to_vector();
    std::printf("%-24s %10.3f ms\n", run, milliseconds_since(start));
  }
  std::printf("%zu spots among %zu peaks in %zu x %zu x %zu samples, on %s\n", spots.size(), peaks.places.size(),
              stack.shape.width, stack.shape.height, stack.shape.depth, device.info().name.c_str());

  require(spots == stack.spots, "the bright peaks are the spots that were planted");
  const std::vector<uint32_t> places = peaks.places.to_vector();
  const std::vector<float> heights = peaks.heights.to_vector();
  for (std::size_t i = 0; i < spots.size(); i += 1 + (spots.size() / 1000)) {
    const float height = heights[static_cast<std::size_t>(std::ranges::lower_bound(places, spots[i]) - places.begin())];
    require(std::abs(height - blurred_on_host(stack, spots[i])) < 0.1, "a spot has the height of the host's blur");
  }
}

}  // namespace

int main(int argc, char** argv) { return run_job(argc, argv, count_spots); }
