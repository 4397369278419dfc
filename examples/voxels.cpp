// Thins a made-up lidar scan with voxels.hpp. Usage: example-voxels [POINTS]
#include "voxels.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "job.hpp"

namespace {

using namespace examples;

/// Rolling ground, seen most densely near the scanner. One beam in 50 never comes back.
std::vector<Float3> scan_terrain(std::uint32_t count) {
  std::minstd_rand random;
  std::uniform_real_distribution<float> unit;
  std::vector<Float3> cloud(count);
  for (Float3& point : cloud) {
    const float range = std::pow(unit(random), 3.F) * std::sqrt(static_cast<float>(count)) / 40;
    const float angle = unit(random) * 6.2831853F;
    point = {range * std::cos(angle), range * std::sin(angle), std::sin(range) + (unit(random) / 16)};
    if (random() % 50 == 0) point[random() % 3] = random() % 2 == 0 ? NAN : INFINITY;
  }
  return cloud;
}

void check(std::vector<Float3> cloud, const std::vector<Float3>& means) {
  std::erase_if(cloud, [](Float3 p) { return !std::isfinite(p.x + p.y + p.z); });
  Float3 low = Box::empty().low;
  for (const Float3& p : cloud) low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
  const auto voxel_of = [&](const Float3& p) {
    const auto along = [&](std::size_t axis) { return static_cast<int>((p[axis] - low[axis]) * voxels_a_metre); };
    return std::array{along(2), along(1), along(0)};
  };
  std::ranges::sort(cloud, {}, voxel_of);

  std::size_t voxels = 0;
  for (auto first = cloud.begin(); first != cloud.end(); ++voxels) {
    const auto last =
        std::find_if(first, cloud.end(), [&](const Float3& p) { return voxel_of(p) != voxel_of(*first); });
    require(voxels < means.size(), "every voxel has a mean");
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double total = 0;
      for (const Float3& p : std::span(first, last)) total += p[axis];
      require(std::abs(means[voxels][axis] - (total / static_cast<double>(last - first))) < 1e-3, "each mean is right");
    }
    first = last;
  }
  require(voxels == means.size(), "there are no more means than voxels");
}

void thin(std::span<char*> arguments) {
  const weft::Device device = weft::Device::best();
  std::vector<Float3> scan = scan_terrain(job_size(arguments, device, 9'000'000, 50'000));
  const weft::Buffer cloud(device, scan);
  const auto room = weft::Buffer<Float3>::uninitialized(device, cloud.size());

  const std::vector<Float3> means = voxel_means(cloud, room).to_vector();
  std::printf("%zu points in %zu voxels, on %s\n", scan.size(), means.size(), device.info().name.c_str());
  weft::Slice<Float3> again;
  time_warm(device, "the whole chain", [&] { again = voxel_means(cloud, room); });
  require(again.to_vector() == means, "the sums repeat bit for bit");
  check(std::move(scan), means);
}

}  // namespace

int main(int argc, char** argv) { return run_job(argc, argv, thin); }
