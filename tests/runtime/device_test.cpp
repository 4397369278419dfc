#include <algorithm>
#include <cstdlib>

#include "support/devices.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(Devices);

TEST_P(Devices, AreListedBestFirstAndSharedWhenOpenedAgain) {
  const std::vector<DeviceInfo> all = devices();
  EXPECT_TRUE(std::ranges::is_sorted(
      all, {}, [](const DeviceInfo& info) { return std::pair(!info.problem.empty(), info.kind); }));
  const std::string id = device.info().id.substr(0, device.info().id.find(','));
  EXPECT_EQ(std::ranges::count(all, id, &DeviceInfo::id), 1);
  EXPECT_EQ(Device::open(id), Device::open(id));
  EXPECT_GE(device.info().limits.threads, 128U);
  EXPECT_GT(device.info().memory, 0U);
}

TEST_P(Devices, AWrongNameListsTheRightOnes) {
  const std::string id = device.info().id.substr(0, device.info().id.find(','));
  EXPECT_TRUE(throws<InvalidArgument>([] { Device::open("cuda:0"); }, {"\"cuda:0\"", id}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { Device::open(id + ",turbo"); }, {"turbo"}));
}

}  // namespace
}  // namespace weft::test
