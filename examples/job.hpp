// What the larger examples share: their size, a stopwatch, and their verdict.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <weft/weft.hpp>

#ifdef EXAMPLES_SAVE_PICTURES
#include <weft/image_io.hpp>
#endif

namespace examples {

using Float3 = weft::Vec<float, 3>;
using Count = weft::Val<std::uint32_t>;

/// The program's first argument; else the size of the real job on a discrete GPU, and a small one elsewhere.
inline std::uint32_t job_size(std::span<char*> arguments, const weft::Device& device, std::uint32_t real,
                              std::uint32_t small) {
  if (arguments.size() < 2) return device.info().kind == weft::DeviceKind::discrete ? real : small;
  char* end = nullptr;
  const unsigned long long size = std::strtoull(arguments[1], &end, 10);
  if (*end != '\0' || size < 2 || size > INT32_MAX) throw std::invalid_argument("the size must be from 2 to 2^31 - 1");
  return static_cast<std::uint32_t>(size);
}

inline void require(bool holds, const char* claim) {
  if (!holds) throw std::runtime_error(std::string("it is not true that ") + claim);
}

inline double milliseconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Prints the time of one `step`, once it has compiled and a GPU has raised its clock. A warm step must neither
/// compile nor allocate. `finish` waits for the steps so far.
inline void time_warm(const weft::Device& device, const char* name, weft::FunctionRef<void()> step,
                      weft::FunctionRef<void()> finish) {
  const bool is_gpu = device.info().kind == weft::DeviceKind::discrete;
  const int steps = is_gpu ? 20 : 3;
  const auto run = [&] {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < steps; ++i) step();
    finish();
    return milliseconds_since(start);
  };
  run();
  for (double warm = 0; is_gpu && warm < 400;) warm += run();
  const weft::Counters before = device.counters();
  std::printf("%-24s %10.3f ms\n", name, run() / steps);
  const weft::Counters after = device.counters();
  require(after.compilations + after.disk_cache_hits == before.compilations + before.disk_cache_hits &&
              after.allocations == before.allocations,
          "a warm step neither compiles nor allocates");
}
inline void time_warm(const weft::Device& device, const char* name, weft::FunctionRef<void()> step) {
  time_warm(device, name, step, [&] { device.wait(); });
}

/// Writes 8-bit samples to a file, if Weft was built with image files.
inline void save_picture([[maybe_unused]] const weft::AnySlice& samples, [[maybe_unused]] std::size_t width,
                         [[maybe_unused]] std::size_t height, [[maybe_unused]] const char* file) {
#ifdef EXAMPLES_SAVE_PICTURES
  const weft::AnySlice bytes = samples.bitcast(weft::Type::u8);
  const auto channels = static_cast<std::uint32_t>(bytes.size() / (width * height));
  const weft::image::Shape shape{.width = width, .height = height, .channels = channels, .alpha = channels == 4};
  weft::image::save(weft::image::Image(bytes, shape), file);
  std::printf("wrote %s\n", file);
#endif
}

/// A whole `main`.
inline int run_job(int argc, char** argv, void (*job)(std::span<char*>)) try {
  job({argv, argv + argc});
  std::puts("the result agrees with the host's");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace examples
