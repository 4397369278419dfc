#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "weft/error.hpp"

namespace weft::cli {
namespace {

void print(const DeviceInfo& device) {
  constexpr double gibibyte = 1 << 30;
  fmt::print("{:<10} {}\n", device.id, device.name);
  if (!device.problem.empty()) {
    fmt::print("{:<10} cannot be used: {}\n", "", device.problem);
    return;
  }
  fmt::print("{:<10} {}, {:.1f} GiB, subgroups of {}, {}\n", "", to_string(device.kind),
             static_cast<double>(device.memory) / gibibyte, device.subgroup_size, device.driver);
}

}  // namespace

Device open_device(const std::string& id) { return id.empty() ? Device::best() : Device::open(id); }

void note_if_software(const Device& device) {
  if (device.info().kind != DeviceKind::software) return;
  std::fflush(stdout);  // So that the note comes last in a log of both streams.
  fmt::print(stderr, "weft: note: {} is a software driver. It runs on the CPU, far slower than a GPU.\n",
             device.info().name);
}

void list_devices(const std::string& id) {
  const std::vector<DeviceInfo> found = id.empty() ? devices() : std::vector{Device::open(id).info()};
  std::ranges::for_each(found, print);
  if (found.empty() || !found.front().problem.empty()) Device::best();  // It throws, and says what is missing.
}

}  // namespace weft::cli
