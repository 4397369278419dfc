// The splats that a camera sees, from back to front.
#pragma once

#include <weft/weft.hpp>

namespace examples {

/// The w that it gives is the distance ahead of the eye.
struct Camera {
  weft::Mat<float, 4, 4> view_projection;
  float nearest;
};
WEFT_STRUCT(Camera, view_projection, nearest);

inline weft::Val<weft::Vec<float, 4>> to_clip(const weft::Val<Camera>& camera,
                                              const weft::Val<weft::Vec<float, 3>>& p) {
  return camera.view_projection * weft::make<weft::Vec<float, 4>>(p.x, p.y, p.z, 1.F);
}

/// Gives the start of `indices`, with its length on the device. A new camera compiles nothing.
inline weft::Slice<std::uint32_t> visible_in_order(const Camera& camera,
                                                   const weft::Slice<const weft::Vec<float, 3>>& centres,
                                                   const weft::Slice<std::uint32_t>& indices) {
  namespace views = weft::views;
  const weft::Device device = centres.device();
  const std::size_t count = centres.size();
  const auto depth_or_zero = [](const weft::Val<Camera>& eye, const weft::Val<weft::Vec<float, 3>>& centre) {
    const auto clip = to_clip(eye, centre);
    const auto is_seen = (clip.w > eye.nearest) & (weft::max(weft::abs(clip.x), weft::abs(clip.y)) < clip.w);
    return weft::select(is_seen, clip.w, 0.F);
  };
  const auto all_depths = views::transform(views::zip(views::repeat(device, count, camera), centres), depth_or_zero);
  const auto [depths, visible] = weft::compact(views::zip(all_depths, views::iota(device, count)),
                                               std::tuple{weft::Buffer<float>::uninitialized(device, count), indices},
                                               [](auto depth, auto /*index*/) { return depth > 0.F; });
  weft::sort_by_key(depths, visible, {.descending = true});
  return visible;
}

}  // namespace examples
