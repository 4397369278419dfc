// Steps a cloud of bodies through time with the kernel of nbody.hpp, and follows along on the host.
#include "nbody.hpp"

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

namespace {

using examples::Body, examples::Float3;
constexpr float time_step = 0.01F;

void step_on_host(std::vector<Body>& bodies, std::vector<Float3>& velocities) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Float3 p = bodies[i].position;
    for (const auto& [q, mass] : bodies) {
      const float distance = std::hypot(q.x - p.x, q.y - p.y, q.z - p.z);
      const float strength = mass * std::pow((distance * distance) + examples::softening, -1.5F);
      for (std::size_t axis = 0; axis < 3; ++axis) velocities[i][axis] += (q[axis] - p[axis]) * strength * time_step;
    }
  }
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) bodies[i].position[axis] += velocities[i][axis] * time_step;
  }
}

}  // namespace

int main() {
  const weft::Kernel advance = [](weft::Item<const Float3> acceleration, weft::Item<Float3> velocity,
                                  weft::Item<Body> body) {
    velocity += acceleration * time_step;
    body.position += velocity * time_step;
  };

  constexpr std::size_t count = 300;
  std::minstd_rand random;
  std::normal_distribution<float> normal;
  std::vector<Body> host_bodies(count);
  std::vector<Float3> host_velocities(count);
  for (Body& body : host_bodies) body = {{normal(random), normal(random), normal(random)}, 10.F / count};

  const weft::Device device = weft::Device::best();
  const weft::Buffer bodies(device, host_bodies);
  const auto velocities = weft::Buffer<Float3>::zeros(device, count);
  const auto accelerations = weft::Buffer<Float3>::uninitialized(device, count);
  for (int step = 0; step < 10; ++step) {
    examples::accelerate(bodies, accelerations);
    advance(accelerations, velocities, bodies);
    step_on_host(host_bodies, host_velocities);
  }

  const std::vector<Body> found = bodies.to_vector();
  std::size_t astray = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Float3 p = found[i].position;
    const Float3 q = host_bodies[i].position;
    astray += std::hypot(q.x - p.x, q.y - p.y, q.z - p.z) < 1e-4F ? 0 : 1;
  }
  std::printf("%zu of %zu bodies went astray\n", astray, count);
  return astray == 0 ? 0 : 1;
}
