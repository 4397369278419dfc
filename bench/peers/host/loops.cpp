// The loops that a user would write, spread over the cores by oneTBB and left to the compiler to vectorise.
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cstdint>

#include "peers/peer.hpp"

namespace weft::bench {
namespace {

using std::uint32_t, std::uint8_t;

struct Pixel {
  uint8_t r, g, b;
};

/// Calls `body(i)` for each item, in as many ways as may be the fastest.
template <class Body>
Forms each_item(const std::string& name, std::size_t items, Body body) {
  const auto run = [body](const tbb::blocked_range<std::size_t>& range) {
    const Body local = body;  // So that the compiler can see that no store changes it.
    for (std::size_t i = range.begin(), end = range.end(); i < end; ++i) local(i);
  };
  const tbb::blocked_range<std::size_t> all(0, items, 1024);
  return {{name + ", oneTBB", [=] { tbb::parallel_for(all, run); }},
          {name + ", oneTBB static", [=] { tbb::parallel_for(all, run, tbb::static_partitioner()); }},
          {name + ", one core", [=] { run(all); }}};
}

Forms saxpy(const Job& job) {
  const auto a = job.number<float>("a");
  return each_item("loop", job.size,
                   [a, x = job.array<float>(0), y = job.array<float>(1)](std::size_t i) { y[i] += a * x[i]; });
}

Forms cast_u8_f32(const Job& job) {
  return each_item("loop", job.size,
                   [x = job.array<uint8_t>(0), y = job.array<float>(1)](std::size_t i) { y[i] = x[i]; });
}

Forms pixel_rgb8(const Job& job) {
  const Pixel floor{job.number<uint8_t>("r"), job.number<uint8_t>("g"), job.number<uint8_t>("b")};
  return each_item("loop", job.size, [floor, pixels = job.array<Pixel>(0)](std::size_t i) {
    const Pixel p = pixels[i];
    pixels[i] = {std::max(p.r, floor.r), std::max(p.g, floor.g), std::max(p.b, floor.b)};
  });
}

Forms copy(const Job& job) {
  return each_item("loop", job.size,
                   [from = job.array<uint32_t>(0), to = job.array<uint32_t>(1)](std::size_t i) { to[i] = from[i]; });
}

Forms mandelbrot(const Job& job) {
  const auto left = job.number<float>("left");
  const auto top = job.number<float>("top");
  const auto step = job.number<float>("step");
  const auto side = job.number<uint32_t>("side");
  const auto most = job.number<uint32_t>("most_iterations");
  return each_item("scalar loop", job.size, [=, counts = job.array<uint32_t>(0)](std::size_t i) {
    const float real = left + (static_cast<float>(static_cast<uint32_t>(i) % side) * step);
    const float imaginary = top + (static_cast<float>(static_cast<uint32_t>(i) / side) * step);
    uint32_t count = 0;
    for (float x = 0, y = 0; count < most && (x * x) + (y * y) <= 4; ++count) {
      const float next_x = (x * x) - (y * y) + real;
      y = (2 * x * y) + imaginary;
      x = next_x;
    }
    counts[i] = count;
  });
}

const Peers peers{{"saxpy", saxpy}, {"cast_u8_f32", cast_u8_f32}, {"pixel_rgb8", pixel_rgb8},
                  {"copy", copy},   {"copy_rate", copy},          {"mandelbrot", mandelbrot}};

}  // namespace
}  // namespace weft::bench
