// Runs the tiled matrix multiplication of matmul.hpp, on sizes that are not whole tiles.
#include "matmul.hpp"

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

int main() {
  constexpr std::size_t rows = 150;
  constexpr std::size_t columns = 131;
  constexpr std::size_t depth = 77;
  std::minstd_rand random;
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> a(rows * depth);
  std::vector<float> b(depth * columns);
  for (float& value : a) value = uniform(random);
  for (float& value : b) value = uniform(random);

  const weft::Device device = weft::Device::best();
  const auto product = weft::Buffer<float>::uninitialized(device, rows * columns);
  examples::matmul(rows, columns, depth, weft::Buffer(device, a), weft::Buffer(device, b), product);

  const std::vector<float> c = product.to_vector();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < c.size(); ++i) {
    double sum = 0;
    for (std::size_t k = 0; k < depth; ++k)
      sum += double{a[(i / columns * depth) + k]} * b[(k * columns) + (i % columns)];
    wrong += std::abs(c[i] - sum) < 1e-4 ? 0 : 1;
  }
  std::printf("%zu x %zu x %zu: %zu elements wrong\n", rows, columns, depth, wrong);
  return wrong == 0 ? 0 : 1;
}
