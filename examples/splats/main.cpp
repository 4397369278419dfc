// A renderer that owns its Vulkan device, and has Weft cull, sort and project its splats in its own command buffers.
// The count of splats to draw never leaves the device. Usage: example-splats [SPLATS]
#include <algorithm>
#include <cmath>
#include <random>

#include "job.hpp"
#include "order.hpp"
#include "renderer.hpp"

namespace examples {

WEFT_STRUCT(Sprite, centre, radius, opacity, colour);

struct Look {
  weft::f16 radius, opacity;
  Colour colour;
};
WEFT_STRUCT(Look, radius, opacity, colour);

namespace {

using std::uint32_t;
using weft::Global, weft::Item, weft::Val;

constexpr std::size_t frames_in_flight = 3;

struct Scene {
  std::vector<Float3> centres;
  std::vector<Look> looks;
};

/// Coloured clouds all round the camera.
Scene make_clouds(uint32_t count) {
  std::minstd_rand random;
  std::normal_distribution<float> spread(0, 0.2F);
  const weft::f16 radius(4 / std::sqrt(count));
  Scene scene;
  for (uint32_t i = 0; i < count; ++i) {
    const auto cloud = static_cast<float>(i % 97);
    const float range = 2.5F + std::sin(cloud * 5);
    const auto shade = [&](float rate) { return static_cast<std::uint8_t>(150 + (100 * std::sin(cloud * rate))); };
    scene.centres.push_back({(range * std::sin(cloud)) + spread(random), (1.5F * std::sin(cloud * 3)) + spread(random),
                             (range * std::cos(cloud)) + spread(random)});
    scene.looks.push_back({radius, weft::f16(0.6), {shade(7), shade(11), shade(13), 255}});
  }
  return scene;
}

Camera turned_by(float angle) {
  const float c = std::cos(angle);
  const float s = std::sin(angle);
  return {{{{c, 0, 0, s}, {0, 1, 0, 0}, {-s, 0, 0, c}, {0, 0, 0, 0}}}, 0.1F};
}

void project(Val<Camera> camera, Global<const Float3> centres, Global<const Look> looks, Item<const uint32_t> index,
             Item<Sprite> sprite) {
  const auto clip = to_clip(camera, centres[index]);
  const Val<Look> look = looks[index];
  sprite = weft::make<Sprite>({.centre = weft::make<weft::Vec<float, 2>>(clip.x, clip.y) / clip.w,
                               .radius = weft::cast<weft::f16>(weft::cast<float>(look.radius) / clip.w),
                               .opacity = look.opacity,
                               .colour = look.colour});
}

/// Culls, sorts and blends on the host, for some pixels of the middle row. Rounding may swap two splats, or cull
/// another.
void check(const Scene& scene, const Camera& camera, std::span<const Colour> row, uint32_t drawn) {
  struct Seen {
    float x, y, depth;
    Look look;
  };
  std::vector<Seen> seen;
  for (std::size_t i = 0; i < scene.centres.size(); ++i) {
    const auto clip = [&, p = scene.centres[i], m = camera.view_projection](std::size_t axis) {
      return (m[0][axis] * p.x) + (m[1][axis] * p.y) + (m[2][axis] * p.z) + m[3][axis];
    };
    const Seen splat{clip(0) / clip(3), clip(1) / clip(3), clip(3), scene.looks[i]};
    if (splat.depth > camera.nearest && std::abs(splat.x) < 1 && std::abs(splat.y) < 1) seen.push_back(splat);
  }
  std::ranges::stable_sort(seen, std::greater(), &Seen::depth);
  std::printf("%u of them are in view\n", drawn);
  require(std::abs(static_cast<double>(seen.size()) - drawn) <= 8, "the same splats are in view");

  const auto side = static_cast<float>(row.size());
  for (std::size_t x = 0; x < row.size(); x += row.size() / 32) {
    float green = 0;
    for (const Seen& splat : seen) {
      const float offset = std::hypot(((2 * static_cast<float>(x) + 1) / side) - 1 - splat.x, (1 / side) - splat.y);
      const float fade = std::max(1 - std::pow(offset * splat.depth / splat.look.radius, 2.F), 0.F);
      green = std::lerp(green, static_cast<float>(splat.look.colour.y), splat.look.opacity * fade * fade);
    }
    require(std::abs(green - static_cast<float>(row[x].y)) < 8, "the picture is blended from back to front");
  }
}

void render(std::span<char*> arguments) {
  const auto gpu = std::make_shared<Gpu>();
  const weft::Device device = weft::vulkan::adopt(gpu->handles, gpu->created_with, gpu);
  const uint32_t count = job_size(arguments, device, 6'000'000, 20'000);
  const uint32_t side = count < 100'000 ? 256 : 1024;
  std::printf("%u splats, on %s\n", count, device.info().name.c_str());
  const Renderer renderer(*gpu, side);
  const Scene scene = make_clouds(count);

  VkBuffer sprite_buffer = gpu->make_buffer(count * sizeof(Sprite), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle;
  VkBuffer draw_buffer = gpu->make_buffer(sizeof(VkDrawIndirectCommand), VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
  const auto sprites = weft::vulkan::wrap<Sprite>(device, sprite_buffer, 0, count);
  const auto draw = weft::vulkan::wrap<uint32_t>(device, draw_buffer, 0, 4);
  const auto instance_count = draw.slice(1, 1);
  draw.write(std::array{4U, 0U, 0U, 0U});
  const weft::Buffer centres(device, scene.centres);
  const weft::Buffer looks(device, scene.looks);
  const auto indices = weft::Buffer<uint32_t>::uninitialized(device, count);
  const auto picture = weft::Buffer<Colour>::uninitialized(device, std::size_t{side} * side);
  const weft::Kernel project_all(project, {.name = "project"});

  std::array<std::pair<Gpu::Frame, weft::vulkan::Recorded>, frames_in_flight> frames;
  for (auto& [frame, recorded] : frames) frame = gpu->make_frame();
  Camera camera{};
  std::size_t number = 0;
  const auto next_frame = [&](bool keep_picture) {
    auto& [frame, recorded] = frames[++number % frames_in_flight];
    gpu->begin(frame);
    recorded.reset();  // The frame that used its scratch is done, so this one can have it.
    device.check_faults();
    camera = turned_by(static_cast<float>(number) / 100);
    const auto prepare = [&] {
      const weft::Slice<uint32_t> visible = visible_in_order(camera, centres, indices);
      project_all(camera, centres, looks, visible, sprites);
      weft::copy(visible.count(), instance_count);
    };
    constexpr VkPipelineStageFlags readers = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT;
    recorded = weft::vulkan::record(device, frame.commands, prepare, {.before = readers, .after = readers});
    renderer.draw(frame.commands, sprite_buffer, draw_buffer);
    if (keep_picture) renderer.copy_picture(frame.commands, weft::vulkan::range_of(picture));
    gpu->submit(frame);
  };
  const auto finish = [&] { expect(vkQueueWaitIdle(gpu->handles.queue)); };

  time_warm(device, "a whole frame", [&] { next_frame(false); }, finish);
  next_frame(true);
  finish();
  device.check_faults();
  check(scene, camera, picture.slice(std::size_t{side} * side / 2, side).to_vector(), instance_count.to_vector()[0]);
  save_picture(picture, side, side, "splats.png");
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) { return examples::run_job(argc, argv, examples::render); }
