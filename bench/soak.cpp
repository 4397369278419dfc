// Runs a long mix of launches, allocations, transfers, graphs and faults on the best device, and prints the memory in
// use as it goes. It fails if the second half needs more than the first. Usage: weft-soak [LAUNCHES]
#include <fmt/core.h>
#include <malloc.h>

#include <random>

#include "weft/weft.hpp"

namespace {

using std::uint32_t;
using namespace weft;

class Mix {
 public:
  explicit Mix(const Device& device) : device_(device) {
    for (Slice<uint32_t>& slice : live_) slice = Buffer<uint32_t>::zeros(device, length());
  }

  void step() {
    Slice<uint32_t>& x = live_[random_() % live_.size()];
    const auto number = static_cast<uint32_t>(random_());
    const auto luck = random_() % 1000;
    if (luck < 400) {
      x = Buffer<uint32_t>::filled(device_, length(), number);
    } else if (luck < 900) {
      scramble_(number, x);
    } else if (luck < 930) {
      sum(compact(x, Buffer<uint32_t>::uninitialized(device_, x.size()), [number](auto v) { return v < number; }));
    } else if (luck < 960) {
      x = x.clone();
    } else if (luck < 980) {
      x.write(std::vector(x.size(), number));
    } else if (luck < 990) {
      x.read_async();
    } else if (luck < 998) {
      device_.record([&] { scramble_(number, x); }).run();
    } else {
      fault(x);
    }
  }

 private:
  std::size_t length() { return 1 + (random_() % (std::size_t{2} << random_() % 13)); }

  void fault(const Slice<uint32_t>& x) const {
    overrun_.with_groups(1)(x);
    try {
      device_.wait();
    } catch (const KernelFault&) {
      return;
    }
    throw std::runtime_error("a fault was not reported");
  }

  Device device_;
  std::minstd_rand random_;
  std::array<Slice<uint32_t>, 64> live_;
  Kernel<void(Val<uint32_t>, Item<uint32_t>)> scramble_ = [](Val<uint32_t> by, Item<uint32_t> x) { x = (x * 3) + by; };
  Kernel<void(Thread, Global<uint32_t>)> overrun_ = [](Thread, Global<uint32_t> x) { x[x.size()] = 0; };
};

}  // namespace

int main(int argc, char** argv) try {
  const Device device = Device::best();
  const std::uint64_t launches = argc > 1 ? std::stoull(argv[1]) : 1'000'000;
  constexpr std::uint64_t parts = 10;
  fmt::print("{}\n{:>10} {:>12} {:>12}\n", device.info().name, "launches", "heap, KiB", "device, KiB");
  Mix mix(device);
  std::array<std::uint64_t, 2> most = {};
  for (std::uint64_t part = 0; part < parts; ++part) {
    while (device.counters().launches < launches / parts * (part + 1)) mix.step();
    device.wait();
    const std::uint64_t heap = mallinfo2().uordblks + mallinfo2().hblkhd;
    const Counters counters = device.counters();
    fmt::print("{:10} {:12} {:12}\n", counters.launches, heap >> 10, counters.reserved_bytes >> 10);
    std::uint64_t& half = most[2 * part / parts];
    half = std::max(half, heap + counters.reserved_bytes);
  }
  // The drivers' own heaps move a little, so this allows four bytes a launch.
  if (most[1] > most[0] + (2 * launches)) throw std::runtime_error("memory grew");
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
