// The Mandelbrot set: an item kernel in which every thread loops for as long as its own point needs.
#pragma once

#include <cstdint>
#include <weft/weft.hpp>

namespace examples {

/// Pixel (x, y) is the point (left + x * step, top + y * step).
struct Viewport {
  float left, top, step;
  std::uint32_t width;
  std::uint32_t most_iterations;
};
WEFT_STRUCT(Viewport, left, top, step, width, most_iterations);

/// For each pixel, row by row, the iterations that its point takes to escape.
inline void mandelbrot(const Viewport& viewport, const weft::Slice<std::uint32_t>& iterations) {
  using weft::Val, weft::Var;
  static const weft::Kernel kernel(
      [](weft::ItemIndex index, Val<Viewport> view, weft::Item<std::uint32_t> result) {
        const auto real = view.left + (weft::cast<float>(index.item_id() % view.width) * view.step);
        const auto imaginary = view.top + (weft::cast<float>(index.item_id() / view.width) * view.step);
        Var<float> x = 0;
        Var<float> y = 0;
        Var<std::uint32_t> count = 0;
        weft::while_([&] { return count < view.most_iterations && (x * x) + (y * y) <= 4; },
                     [&] {
                       const auto next_x = (x * x) - (y * y) + real;
                       y = (2 * x * y) + imaginary;
                       x = next_x;
                       ++count;
                     });
        result = count;
      },
      {.name = "mandelbrot"});
  kernel(viewport, iterations);
}

}  // namespace examples
