// The examples' kernels, bounds checks and all. Their references cost as much as they do, so a check takes a
// spread of the results.
#include <array>
#include <cmath>
#include <complex>

#include "harness/row.hpp"
#include "mandelbrot.hpp"
#include "matmul.hpp"
#include "nbody.hpp"

namespace weft::bench {
namespace {

/// Calls `right` on about 4096 indices, the last included.
template <class Right>
void expect_spread(std::size_t size, const Right& right) {
  const std::size_t stride = (size / 4099) | 1;
  expect_each(((size - 1) / stride) + 1, [&](std::size_t i) { return right(size - 1 - (i * stride)); });
}

void matmul(Run& run) {
  const auto side = static_cast<std::uint32_t>(run.make_square());
  const auto a = run.input<float>(run.size, random_exact);
  const auto b = run.input<float>(run.size, random_exact);
  const auto c = run.output<float>(run.size);
  run.result.multiply_adds = static_cast<double>(run.size * side);
  const auto right = [&](std::size_t i) {
    float wanted = 0;
    for (std::size_t k = 0; k < side; ++k) wanted += a.given[(i / side * side) + k] * b.given[(k * side) + (i % side)];
    return c.result[i] == wanted;
  };
  run.measure({[&] { examples::matmul(side, side, side, a.device, b.device, c.device); },
               [&] { expect_spread(run.size, right); }});
}

void nbody(Run& run) {
  const auto bodies = run.input<examples::Body>(run.size, [](Random random) {
    return examples::Body{{random.real(), random.real(), random.real()}, random.real()};
  });
  const auto accelerations = run.output<examples::Float3>(run.size);
  run.numbers["softening"] = examples::softening;
  // For each pair: three differences, their squares and the softening, the pull, and three sums.
  run.result.multiply_adds = 13 * static_cast<double>(run.size * run.size);
  const auto right = [&](std::size_t i) {
    const examples::Float3 self = bodies.given[i].position;
    std::array<double, 3> error = {};
    double scale = 0;
    for (const examples::Body& other : bodies.given) {
      const std::array<double, 3> to = {other.position.x - self.x, other.position.y - self.y,
                                        other.position.z - self.z};
      const double square = (to[0] * to[0]) + (to[1] * to[1]) + (to[2] * to[2]) + examples::softening;
      const double pull = other.mass / (square * std::sqrt(square));
      for (std::size_t axis = 0; axis < 3; ++axis) error[axis] += to[axis] * pull;
      scale += other.mass / square;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) error[axis] -= accelerations.result[i][axis];
    return std::hypot(error[0], error[1], error[2]) <= 1e-4 * scale;
  };
  run.measure(
      {[&] { examples::accelerate(bodies.device, accelerations.device); }, [&] { expect_spread(run.size, right); }});
}

void mandelbrot(Run& run) {
  const auto side = static_cast<std::uint32_t>(run.make_square());
  const examples::Viewport view{-2.25F, -1.5F, 3.F / static_cast<float>(side), side, 256};
  const auto counts = run.output<std::uint32_t>(run.size);
  run.numbers.insert(
      {{"left", view.left}, {"top", view.top}, {"step", view.step}, {"most_iterations", view.most_iterations}});
  run.result.bytes = 0;
  // Rounding decides the count of a point on the set's edge, so this compares only those that escape early or lie in
  // the main disc.
  const auto right = [&](std::size_t i) {
    const std::size_t row = i / side;
    const std::complex<double> point(view.left + (static_cast<double>(i % side) * view.step),
                                     view.top + (static_cast<double>(row) * view.step));
    if (std::abs(point + 0.25) < 0.45) return counts.result[i] == view.most_iterations;
    std::complex<double> z;
    for (std::uint32_t count = 0; count < 8 && std::abs(std::norm(z) - 4) > 0.01; ++count, z = z * z + point) {
      if (std::norm(z) > 4) return counts.result[i] == count;
      if (counts.result[i] == count) return false;
    }
    return counts.result[i] <= view.most_iterations;
  };
  run.measure({[&] { examples::mandelbrot(view, counts.device); }, [&] { expect_spread(run.size, right); }});
}

const Rows example_rows{{"mandelbrot", mandelbrot, {.gpu = 1 << 26, .cpu = 1 << 20}},
                        {"matmul", matmul, {.gpu = 1 << 24, .cpu = 1 << 20, .most = 1 << 26}},
                        {"nbody", nbody, {.gpu = 1 << 17, .cpu = 1 << 13, .most = 1 << 18}}};

}  // namespace
}  // namespace weft::bench
