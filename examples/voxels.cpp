// Thins a made-up lidar scan with voxels.hpp. Usage: example-voxels [POINTS]
#include <random>

#include "job.hpp"
#include "voxels_on_host.hpp"

namespace {

using namespace examples;

void thin(std::span<char*> arguments) {
  const weft::Device device = weft::Device::best();
  std::vector<Float3> scan(job_size(arguments, device, 9'000'000, 50'000));
  std::minstd_rand random;
  std::uniform_real_distribution<float> unit;
  const float range = std::sqrt(static_cast<float>(scan.size())) / 40;
  for (Float3& point : scan) point = scanned_point(range, [&] { return unit(random); });

  const weft::Buffer cloud(device, scan);
  const auto room = weft::Buffer<Float3>::uninitialized(device, cloud.size());
  const std::vector<Float3> means = voxel_means(cloud, room).to_vector();
  std::printf("%zu points in %zu voxels, on %s\n", scan.size(), means.size(), device.info().name.c_str());

  weft::Slice<Float3> again;
  time_warm(device, "the whole chain", [&] { again = voxel_means(cloud, room); });
  require(again.to_vector() == means, "the sums repeat bit for bit");
  require(std::ranges::equal(means, voxel_means_on_host(scan), are_close), "each voxel has its mean");
}

}  // namespace

int main(int argc, char** argv) { return run_job(argc, argv, thin); }
