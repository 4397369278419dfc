// Thins a point cloud to the mean of the points in each voxel. The counts never leave the device.
#pragma once

#include "box.hpp"

namespace examples {

constexpr float voxels_a_metre = 8;

/// Gives the start of `means`, in the order of the voxels' z, y and x. Points that are not finite are dropped.
inline weft::Slice<weft::Vec<float, 3>> voxel_means(const weft::Slice<const weft::Vec<float, 3>>& cloud,
                                                    const weft::Slice<weft::Vec<float, 3>>& means) {
  using Point = weft::Vec<float, 3>;
  using Total = weft::Vec<float, 4>;
  using std::uint64_t, weft::Buffer, weft::Item, weft::Val;
  static const weft::Kernel find_voxel = [](Val<Box> bounds, Item<const Point> point, Item<uint64_t> key) {
    const auto voxel_of = [&](const Val<Point>& p) {
      return weft::cast<std::uint32_t>((p - bounds.low) * voxels_a_metre);
    };
    const auto last = voxel_of(bounds.high);
    weft::check(weft::all(last < (1U << 21)), "the cloud spans {} voxels, which is too many", last);
    // The keys are no wider than the bounds need, since the sort skips bits that never differ.
    const auto bits = 32U - weft::countl_zero(last);
    const auto voxel = weft::cast<uint64_t>(voxel_of(point));
    key = (((voxel.z << bits.y) | voxel.y) << bits.x) | voxel.x;
  };
  static const weft::Kernel divide = [](Item<const Total> total, Item<Point> mean) {
    mean = weft::make<Point>(total.x, total.y, total.z) / total.w;
  };
  const weft::Device device = cloud.device();
  const std::size_t room = cloud.capacity();

  const auto points = weft::compact(cloud, Buffer<Point>::uninitialized(device, room),
                                    [](const Val<Point>& point) { return weft::all(weft::isfinite(point)); });
  const auto as_box = [](const Val<Point>& point) { return weft::make<Box>({.low = point, .high = point}); };
  const auto bounds = weft::reduce(weft::views::transform(points, as_box), Box::empty(), merge);
  const auto keys = Buffer<uint64_t>::uninitialized(device, room).with_length_of(points);
  find_voxel(bounds, points, keys);
  weft::sort_by_key(keys, points);

  const auto with_count = [](const Val<Point>& point) { return weft::make<Total>(point.x, point.y, point.z, 1.F); };
  const auto voxels = weft::reduce_by_key(keys, weft::views::transform(points, with_count),
                                          Buffer<uint64_t>::uninitialized(device, means.capacity()),
                                          Buffer<Total>::uninitialized(device, means.capacity()));
  divide(voxels.values, means);
  return means.with_length_of(voxels.values);
}

}  // namespace examples
