// Many threads on one device, whose faults are whose, and objects that die in any order.
#include <algorithm>
#include <future>
#include <memory>
#include <numeric>

#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

WEFT_DEVICE_SUITE(Threads);

const Kernel poke = [](Thread, Val<uint32_t> at, Global<uint32_t> x) { x[at] = 1; };

template <class F>
auto on_another_thread(const F& work) {
  return std::async(std::launch::async, work).get();
}

TEST_P(Threads, EightShareADevice) {
  const auto work = [&](uint32_t seed) {
    const Kernel add = [](Val<uint32_t> addend, Item<uint32_t> x) { x += addend; };
    for (uint32_t round = 0; round < 12; ++round) {
      const auto values = random_bits<std::uint16_t>(1 + (((seed * 7919) + (round * 4099)) % 30'000), seed);
      const auto x = cast<uint32_t>(Buffer(device, values));
      for (int i = 0; i < 5; ++i) add(seed, x);
      EXPECT_EQ(sum(x).get(), std::accumulate(values.begin(), values.end(), std::uint64_t{5} * seed * values.size()));
      if (round % 4 != seed % 4) continue;
      poke.with_groups(1)(100'000 + seed, x);
      EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"index " + std::to_string(100'000 + seed)}));
    }
  };
  std::vector<std::future<void>> threads;
  for (uint32_t seed = 0; seed < 8; ++seed) threads.push_back(std::async(std::launch::async, work, seed));
  for (std::future<void>& thread : threads) thread.get();
}

TEST_P(Threads, AFaultBelongsToItsLauncherAndTaintsWhatItWrote) {
  const Guarded written(device, std::vector<uint32_t>(4), 4);
  const auto unrelated = Buffer<uint32_t>::zeros(device, 4);
  poke.with_groups(1)(4, written.slice());
  on_another_thread([&] {
    device.wait();
    EXPECT_EQ(unrelated.to_vector(), std::vector<uint32_t>(4));
    EXPECT_TRUE(throws<KernelFault>([&] { written.slice().to_vector(); }, {"index 4"}));
    EXPECT_TRUE(throws<KernelFault>([&] { written.slice().read_async().get(); }, {"index 4"}));
  });
  EXPECT_TRUE(throws<KernelFault>([&] { unrelated.to_vector(); }, {"thread_test.cpp", "index 4"}));
  EXPECT_EQ(on_another_thread([&] { return written.to_vector(); }), std::vector<uint32_t>(4));
}

TEST_P(Threads, AFaultOutlivesItsLauncherUntilItIsThrown) {
  const auto x = Buffer<uint32_t>::zeros(device, 4);
  std::thread([&] { poke.with_groups(1)(4, x); }).join();
  device.wait();
  EXPECT_TRUE(throws<KernelFault>([&] { x.to_vector(); }, {"index 4"}));
  EXPECT_EQ(x.to_vector(), std::vector<uint32_t>(4));
}

TEST_P(Threads, ManyFaultsAreThrownOnce) {
  const auto x = Buffer<uint32_t>::zeros(device, 4);
  for (uint32_t i = 0; i < 3000; ++i) poke.with_threads(1).with_groups(1)(7 + i, x);
  EXPECT_TRUE(throws<KernelFault>([&] { device.wait(); }, {"index 7 ", "2999 later"}));
  device.wait();
}

TEST_P(Threads, ObjectsDieInAnyOrderWithWorkInFlight) {
  // An option given twice names a device that no other test has open.
  const std::string id =
      device.info().id + (device.info().id.starts_with("host") ? ",threads=2,threads=2" : ",minimal,minimal");
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    std::vector<std::shared_ptr<const void>> objects;
    const auto keep = [&](auto object) {
      return *std::static_pointer_cast<const decltype(object)>(
          objects.emplace_back(std::make_shared<decltype(object)>(object)));
    };
    {
      const Device own = keep(Device::open(id));
      const auto add = keep(Kernel([](Item<uint32_t> x) { x += 1; }));
      const auto x = keep(Buffer<uint32_t>::zeros(own, 100'000));
      add(keep(x.slice(4, 50'000)));
      keep(own.record([&] { add(x); })).run();
      keep(x.read_async());
      add(x);
      if (seed == 0) {
        EXPECT_EQ(x.slice(4, 1).to_vector()[0], 3U);
      }
    }
    std::shuffle(objects.begin(), objects.end(), std::mt19937_64(seed));
    while (!objects.empty()) objects.pop_back();
    EXPECT_EQ(Device::open(id).counters().launches, 0U) << "the device was closed with its last object";
  }
}

}  // namespace
}  // namespace weft::test
