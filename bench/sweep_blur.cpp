// Times the one-pass blur in every tile shape, to find the winners that src/image/tuning.cpp lists.
//   weft-sweep-blur f32|u8 CHANNELS SIGMA [SIDE]
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <random>
#include <thread>
#include <utility>

#include "image/separable.hpp"
#include "weft/weft.hpp"

namespace weft::image {
namespace {

struct Job {
  Image source;
  Image destination;
  Step step;

  void run(const StripTuning& tuning) const { filter_in_strips(step, source, destination, tuning); }
};

struct Timing {
  StripTuning tuning;
  double microseconds;
};

Image random_image(const Device& device, Type type, const Shape& shape) {
  std::vector<std::uint8_t> bytes(shape.samples());
  std::ranges::generate(bytes, [random = std::minstd_rand()]() mutable { return static_cast<std::uint8_t>(random()); });
  return {cast(Buffer(device, bytes).untyped(), type), shape};
}

/// Leaves out what has never come near winning, since each shape must be compiled.
bool is_promising(const TileShape& tile, const Job& job) {
  const std::uint32_t radius = job.step.radius();
  const std::size_t sample_bytes = job.source.type().size();
  const std::size_t bytes_in_flight = sample_bytes * tile.columns * tile.round_rows();
  const bool long_halo = radius * job.source.channels() > 16;
  const bool suits_radius =
      radius > 16 ? tile.columns <= 2 && tile.ahead == 1 : tile.columns * sample_bytes >= 4 && tile.columns >= 2;
  const bool suits_halo = long_halo ? tile.run >= 8 || sample_bytes == 4 : tile.run * sample_bytes <= 16;
  return suits_radius && suits_halo && tile.shared_floats() <= 4400 && bytes_in_flight >= 8 * sample_bytes &&
         bytes_in_flight <= 128 && tile.round_rows() <= 16;
}

std::vector<TileShape> tile_shapes(const Job& job) {
  std::vector<TileShape> tiles(1);
  const auto vary = [&](std::uint32_t TileShape::* member, std::initializer_list<std::uint32_t> values) {
    for (TileShape tile : std::exchange(tiles, {})) {
      for (const std::uint32_t value : values) {
        tile.*member = value;
        tiles.push_back(tile);
      }
    }
  };
  vary(&TileShape::threads, {64, 128, 256, 512});
  vary(&TileShape::columns, {1, 2, 4});
  vary(&TileShape::run, {4, 8, 16});
  vary(&TileShape::rows, {2, 4, 8, 16});
  vary(&TileShape::ahead, {1, 2, 4});

  const Limits limits = job.source.device().info().limits;
  std::erase_if(tiles, [&](const TileShape& tile) {
    return tile.threads > limits.threads || tile.shared_floats() * sizeof(float) > limits.shared_bytes ||
           tile.run > tile.rows * tile.columns ||
           4 * halo_samples(job.step.radius(), job.source.channels()) > tile.span() || !is_promising(tile, job);
  });
  return tiles;
}

void compile_on_every_core(const Job& job, const std::vector<TileShape>& tiles) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() < std::max(1U, std::thread::hardware_concurrency())) {
    workers.emplace_back([&] {
      for (std::size_t i = next++; i < tiles.size(); i = next++) job.run({tiles[i], 64, 32});
    });
  }
}

double microseconds(const Job& job, const StripTuning& tuning, int calls) {
  job.source.device().wait();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) job.run(tuning);
  job.source.device().wait();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
}

/// A brief look at each strip height, then a longer one at the best, with each alignment.
Timing best_strips(const Job& job, const TileShape& tile) {
  const auto samples_in = [&](std::size_t bytes) {
    return std::max(tile.run, static_cast<std::uint32_t>(bytes / job.source.type().size()));
  };
  std::vector<Timing> timings;
  for (const std::uint32_t rows : {12U, 28U, 44U, 60U, 88U, 120U, 176U, 272U}) {
    const StripTuning tuning{tile, rows, samples_in(32)};
    if (rows > 2 * job.step.radius()) timings.push_back({tuning, microseconds(job, tuning, 5)});
  }
  const std::uint32_t rows = std::ranges::min(timings, {}, &Timing::microseconds).tuning.rows;
  timings.clear();
  for (const std::uint32_t alignment : {samples_in(32), std::min(samples_in(128), 64U)}) {
    const StripTuning tuning{tile, rows, alignment};
    timings.push_back({tuning, microseconds(job, tuning, 20)});
  }
  return std::ranges::min(timings, {}, &Timing::microseconds);
}

void sweep(Type type, const Shape& shape, double sigma) {
  const Device device = Device::best();
  const Job job{random_image(device, type, shape), Image::uninitialized(device, type, shape),
                gaussian_step(sigma, Border::clamp)};
  const std::vector<TileShape> tiles = tile_shapes(job);
  if (tiles.empty()) throw InvalidArgument("no tile suits so large a sigma");
  compile_on_every_core(job, tiles);
  for (double warm = 0; warm < 400'000;) warm += 10 * microseconds(job, {tiles[0], 64, 32}, 10);

  std::vector<Timing> timings;
  for (const TileShape& tile : tiles) timings.push_back(best_strips(job, tile));
  std::ranges::sort(timings, {}, &Timing::microseconds);
  fmt::print("{} x {}, radius {}, on {}\n", type.name(), shape.channels, job.step.radius(), device.info().name);
  for (const auto& [tuning, time] : timings) {
    const TileShape& tile = tuning.tile;
    fmt::print("{:9.1f} us  {{{{{}, {}, {}, {}, {}}}, {}, {}}}\n", time, tile.threads, tile.columns, tile.run,
               tile.rows, tile.ahead, tuning.rows, tuning.alignment);
  }
}

}  // namespace
}  // namespace weft::image

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() < 3 || (arguments[0] != "f32" && arguments[0] != "u8")) {
    fmt::print(stderr, "usage: weft-sweep-blur f32|u8 CHANNELS SIGMA [SIDE]\n");
    return 2;
  }
  try {
    const std::size_t side = arguments.size() > 3 ? std::stoul(arguments[3]) : 8192;
    weft::image::sweep(arguments[0] == "u8" ? weft::Type::u8 : weft::Type::f32,
                       {side, side, static_cast<std::uint32_t>(std::stoul(arguments[1]))}, std::stod(arguments[2]));
  } catch (const std::exception& error) {
    fmt::print(stderr, "weft-sweep-blur: {}\n", error.what());
    return 1;
  }
}
