// A WGSL shader moves particles, a C++ kernel measures their distances, and a sort orders them: all on the same
// buffers.
#include <algorithm>
#include <cstdio>
#include <vector>
#include <weft/weft.hpp>
#include <weft/wgsl.hpp>

namespace {

using Float3 = weft::Vec<float, 3>;

// WGSL aligns a vec3f to 16 bytes. Without the alignas, the launch would be refused, naming `velocity`.
struct Particle {
  Float3 position;
  alignas(16) Float3 velocity;
  std::uint32_t id;
};
WEFT_STRUCT(Particle, position, velocity, id);

constexpr const char* shader = R"(
  struct Particle { position: vec3f, velocity: vec3f, id: u32 }
  @group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
  @group(0) @binding(1) var<uniform> seconds: f32;

  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&particles) { return; }
    let p = &particles[id.x];
    p.position += p.velocity * seconds;
  })";

}  // namespace

int main() {
  std::vector<Particle> start;
  for (std::uint32_t i = 0; i < 10'000; ++i) {
    const auto whole = [&](std::uint32_t period) { return static_cast<float>(i % period); };
    start.push_back({{whole(101), whole(67), 0}, {-whole(31), 0, whole(13)}, i});
  }
  const weft::Device device = weft::Device::best();
  const weft::Buffer particles(device, start);
  const auto squares = weft::Buffer<float>::uninitialized(device, start.size());

  const weft::WgslKernel advance(shader, {.label = "advance"});
  const weft::Kernel measure = [](weft::Item<const Particle> p, weft::Item<float> square) {
    square = weft::dot(p.position, p.position);
  };
  advance.covering(particles)(particles, 2.F);
  measure(particles, squares);
  weft::sort_by_key(squares, particles);

  std::ranges::stable_sort(start, {}, [](const Particle& p) {
    const float x = p.position.x + (2 * p.velocity.x);
    return (x * x) + (p.position.y * p.position.y) + (4 * p.velocity.z * p.velocity.z);
  });
  const bool is_right = std::ranges::equal(particles.to_vector(), start, {}, &Particle::id, &Particle::id);
  std::printf("%zu particles by distance on %s: %s\n", start.size(), device.info().name.c_str(),
              is_right ? "right" : "wrong");
  return is_right ? 0 : 1;
}
