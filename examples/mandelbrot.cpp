// Draws the Mandelbrot set as text, with the kernel of mandelbrot.hpp.
#include "mandelbrot.hpp"

#include <complex>
#include <cstdio>
#include <string_view>
#include <vector>

namespace {

constexpr examples::Viewport view{.left = -2.125F, .top = -1.25F, .step = 1.F / 32, .width = 96, .most_iterations = 64};
constexpr std::uint32_t height = 80;

std::uint32_t iterations_on_host(std::uint32_t x, std::uint32_t y) {
  const std::complex<double> point(view.left + (x * double{view.step}), view.top + (y * double{view.step}));
  std::uint32_t count = 0;
  for (std::complex<double> z; count < view.most_iterations && std::norm(z) <= 4; z = (z * z) + point) ++count;
  return count;
}

}  // namespace

int main() {
  const auto buffer =
      weft::Buffer<std::uint32_t>::uninitialized(weft::Device::best(), std::size_t{view.width} * height);
  examples::mandelbrot(view, buffer);
  const std::vector<std::uint32_t> iterations = buffer.to_vector();

  constexpr std::string_view shades = " .:-=+*#@";
  std::size_t different = 0;
  for (std::uint32_t y = 0; y < height; ++y) {
    const bool drawn = y % 2 == 0;  // A character is twice as tall as it is wide.
    for (std::uint32_t x = 0; x < view.width; ++x) {
      const std::uint32_t count = iterations[(y * view.width) + x];
      different += count != iterations_on_host(x, y) ? 1 : 0;
      if (drawn) std::putchar(shades[count * (shades.size() - 1) / view.most_iterations]);
    }
    if (drawn) std::putchar('\n');
  }
  // On the set's very edge, rounding decides when a point escapes.
  std::printf("%zu of %zu points differ from the host's doubles\n", different, iterations.size());
  return different <= iterations.size() / 500 ? 0 : 1;
}
