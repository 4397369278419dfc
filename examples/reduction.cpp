// A sum written as a group kernel: each thread strides over the input, the group combines its threads' sums, and one
// thread adds that to the total.
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>
#include <weft/weft.hpp>

int main() {
  using weft::Global, weft::Val;
  const weft::Kernel sum = [](weft::Thread t, Global<const std::uint32_t> values, Global<std::uint32_t> total) {
    weft::Var<std::uint32_t> mine = 0;
    weft::for_(t.global_id(), values.size(), t.global_threads(), [&](Val<std::uint32_t> i) { mine += values[i]; });
    const auto ours = weft::group_reduce(mine);
    weft::if_(t.thread_id() == 0, [&] { weft::atomic_add(total[0], ours); });
  };

  std::minstd_rand random;
  std::vector<std::uint32_t> values(1'000'003);
  for (std::uint32_t& value : values) value = static_cast<std::uint32_t>(random() % 1000);

  const weft::Device device = weft::Device::best();
  const weft::Scalar<std::uint32_t> total(device);
  sum.with_groups(64)(weft::Buffer(device, values), total.slice());

  const std::uint32_t found = total.get();
  const std::uint32_t wanted = std::accumulate(values.begin(), values.end(), std::uint32_t{0});
  std::printf("the device says %u, the host says %u\n", found, wanted);
  return found == wanted ? 0 : 1;
}
