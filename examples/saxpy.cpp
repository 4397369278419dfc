// y = a * x + y, the smallest useful kernel.
#include <cstdio>
#include <numeric>
#include <vector>
#include <weft/weft.hpp>

int main() {
  const weft::Device device = weft::Device::best();
  std::vector<float> counting(100'000);
  std::iota(counting.begin(), counting.end(), 0.F);
  const weft::Buffer x(device, counting);
  const auto y = weft::Buffer<float>::filled(device, x.size(), 1);

  const weft::Kernel saxpy = [](weft::Val<float> a, weft::Item<const float> x, weft::Item<float> y) { y += a * x; };
  saxpy(2, x, y);

  const std::vector<float> result = y.to_vector();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < result.size(); ++i) wrong += result[i] != (2 * counting[i]) + 1 ? 1 : 0;
  std::printf("saxpy on %s: %zu of %zu wrong\n", device.info().name.c_str(), wrong, result.size());
  return wrong == 0 ? 0 : 1;
}
