// A made-up lidar scan, and what voxels.hpp should give for it.
#pragma once

#include <algorithm>
#include <cmath>

#include "voxels.hpp"

namespace examples {

/// Rolling ground, seen most densely near the scanner. One beam in 50 never comes back. `random` is in [0, 1).
inline weft::Vec<float, 3> scanned_point(float range, weft::FunctionRef<float()> random) {
  const float distance = std::pow(random(), 3.F) * range;
  const float angle = random() * 6.2831853F;
  const float luck = random();
  const float height = luck < 0.01F ? INFINITY : std::sin(distance) + (random() / 16);
  return {luck > 0.99F ? NAN : distance * std::cos(angle), distance * std::sin(angle), height};
}

inline std::vector<weft::Vec<float, 3>> voxel_means_on_host(std::span<const weft::Vec<float, 3>> all) {
  using Point = weft::Vec<float, 3>;
  std::vector<std::pair<std::uint64_t, Point>> cloud;
  Point low = Box::empty().low;
  for (const Point& p : all) {
    if (!std::isfinite(p.x + p.y + p.z)) continue;
    cloud.emplace_back(0, p);
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
  }
  for (auto& [voxel, p] : cloud) {
    for (const std::size_t axis : {2U, 1U, 0U})
      voxel = (voxel << 21) | static_cast<std::uint32_t>((p[axis] - low[axis]) * voxels_a_metre);
  }
  std::ranges::sort(cloud, [](const auto& a, const auto& b) { return a.first < b.first; });

  std::vector<Point> means;
  for (std::size_t first = 0, last = 0; first < cloud.size(); first = last) {
    std::array<double, 3> total = {};
    for (; last < cloud.size() && cloud[last].first == cloud[first].first; ++last) {
      for (std::size_t axis = 0; axis < 3; ++axis) total[axis] += cloud[last].second[axis];
    }
    const auto mean = [&](std::size_t axis) {
      return static_cast<float>(total[axis] / static_cast<double>(last - first));
    };
    means.push_back({mean(0), mean(1), mean(2)});
  }
  return means;
}

inline bool are_close(const weft::Vec<float, 3>& a, const weft::Vec<float, 3>& b) {
  return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z) < 1e-3F;
}

}  // namespace examples
