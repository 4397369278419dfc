// Whole chains of the examples, with their counts on the device.
#include <cmath>

#include "harness/row.hpp"
#include "splats/order.hpp"
#include "voxels_on_host.hpp"

namespace weft::bench {
namespace {

using std::uint32_t;
using Point = Vec<float, 3>;

/// Two splats in five are in view. The camera looks along z, so that no depth is rounded.
void splat_chain(Run& run) {
  const auto centres = run.input<Point>(run.size, [](Random random) {
    return Point{(2 * random.real()) - 1, (2 * random.real()) - 1, (2 * random.real()) - 0.5F};
  });
  const auto looking_ahead = [](Random) {
    return examples::Camera{{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}, {}}}, 0.1F};
  };
  const auto camera = run.input<examples::Camera>(1, looking_ahead, Memory::ordinary);
  const auto indices = run.output<uint32_t>(run.size);
  const auto count = run.output<uint32_t>(1);

  const auto is_seen = [&](const Point& p) {
    return p.z > camera.given[0].nearest && std::max(std::abs(p.x), std::abs(p.y)) < p.z;
  };
  const auto place = [&](std::size_t i) { return std::pair(-centres.given[indices.result[i]].z, indices.result[i]); };
  const auto check = [&] {
    expect(count.result[0] == std::ranges::count_if(centres.given, is_seen), "count");
    expect_each(count.result[0], [&](std::size_t i) { return indices.result[i] < run.size; });
    expect_each(count.result[0], [&](std::size_t i) {
      return is_seen(centres.given[indices.result[i]]) && (i == 0 || place(i - 1) < place(i));
    });
  };
  Slice<uint32_t> visible;
  run.measure({[&] { visible = examples::visible_in_order(camera.given[0], centres.device, indices.device); }, check,
               [&] { copy(visible.count(), count.device); }});
}

void voxel_chain(Run& run) {
  const float range = std::sqrt(static_cast<float>(run.size)) / 40;
  const auto cloud = run.input<Point>(
      run.size, [&](Random random) { return examples::scanned_point(range, [&] { return random.real(); }); });
  const auto means = run.output<Point>(run.size);
  const auto count = run.output<uint32_t>(1);
  run.numbers["voxels_a_metre"] = examples::voxels_a_metre;

  const std::vector<Point> wanted = examples::voxel_means_on_host(cloud.given);
  const auto check = [&] {
    expect(count.result[0] == wanted.size(), "count");
    expect_each(wanted.size(), [&](std::size_t i) { return examples::are_close(means.result[i], wanted[i]); });
  };
  Slice<Point> found;
  run.measure({[&] { found = examples::voxel_means(cloud.device, means.device); }, check,
               [&] { copy(found.count(), count.device); }});
}

const Rows chain_rows{{"splat_chain", splat_chain, {.gpu = 6'000'000, .cpu = 6'000'000}},
                      {"voxel_chain", voxel_chain, {.gpu = 9'000'000, .cpu = 9'000'000, .most = 1 << 27}}};

}  // namespace
}  // namespace weft::bench
