#include <weft/weft.hpp>

using weft::Global, weft::Item, weft::Val, weft::Var;

struct Pixel {
  std::uint8_t r, g, b;
  bool operator==(const Pixel&) const = default;
};
WEFT_STRUCT(Pixel, r, g, b);

int main() {
  const weft::Kernel saxpy = [](Val<float> a, Item<const float> x, Item<float> y) { y += a * x; };
  const weft::Kernel tint = [](Val<Pixel> floor, Item<Pixel> p) { p.r = weft::max(p.r, floor.r); };
  const weft::Kernel group_sum = [](weft::Thread t, Global<const float> x, Global<float> sums) {
    weft::Shared<float> tile(t.threads());
    weft::if_(t.global_id() < x.size(), [&] { tile[t.thread_id()] = x[t.global_id()]; });
    weft::barrier();
    weft::return_if(t.thread_id() != 0);
    Var<float> total = 0.F;
    weft::for_(0, t.threads(), [&](Val<std::uint32_t> i) { total += tile[i]; });
    sums[t.group_id()] = total;
  };

  const weft::Device device = weft::Device::best();
  const auto x = weft::Buffer<float>::filled(device, 100, 3.F);
  const auto y = weft::Buffer<float>::filled(device, 100, 1.F);
  const auto sums = weft::Buffer<float>::zeros(device, 2);
  const weft::Buffer<Pixel> pixels(device, std::vector<Pixel>{{1, 2, 3}, {200, 5, 6}});
  saxpy(2.F, x, y);
  group_sum.with_threads(64).with_groups(sums.size())(y, sums);
  tint(Pixel{100, 100, 100}, pixels);

  const bool right = sums.to_vector() == std::vector{64 * 7.F, 36 * 7.F} &&
                     pixels.to_vector() == std::vector<Pixel>{{100, 2, 3}, {200, 5, 6}};
  return right ? 0 : 1;
}
