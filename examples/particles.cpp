// Particles that push their neighbours away, found through a grid of cells. A step is one recorded graph.
// Usage: example-particles [PARTICLES]
#include <bit>
#include <cmath>
#include <random>

#include "job.hpp"

namespace {

using namespace examples;
using std::uint32_t;
using weft::Global, weft::Item, weft::Val, weft::Var;

/// Lengths are in cells, and a particle's reach is one.
struct Particle {
  Float3 position;
  Float3 velocity;
};
WEFT_STRUCT(Particle, position, velocity);

Val<weft::Vec<uint32_t, 3>> cell_of(const Val<Float3>& position, const Count& side) {
  return weft::min(weft::cast<uint32_t>(position), side - 1);
}

void integrate(Val<float> time_step, Count side, Item<Particle> particle, Item<uint32_t> key) {
  const auto moved = particle.position + (particle.velocity * time_step);
  particle.position = weft::clamp(moved, 0.F, weft::cast<float>(side));
  // What hits a wall bounces back.
  particle.velocity += (particle.position - moved) * (1.5F / time_step);
  const auto cell = cell_of(particle.position, side);
  key = (((cell.z * side) + cell.y) * side) + cell.x;
}

/// The 27 cells are nine rows, and the particles of a row's three cells lie together.
void push(weft::ItemIndex i, Count side, Global<const Particle> sorted, Global<const uint32_t> starts,
          Item<Particle> result, Item<uint32_t> neighbours) {
  const Val<Particle> self = sorted[i.item_id()];
  const auto cell = cell_of(self.position, side);
  const auto low = weft::max(cell, 1U) - 1U;
  const auto high = weft::min(cell + 2U, side);
  Var<Float3> force;
  Var<uint32_t> found;
  weft::for_(low.z, high.z, [&](Count z) {
    weft::for_(low.y, high.y, [&](Count y) {
      const Count row = ((z * side) + y) * side;
      weft::for_(starts[row + low.x], starts[row + high.x], [&](Count other) {
        const auto away = self.position - sorted[other].position;
        const auto overlap = 1.F - weft::dot(away, away);
        weft::if_((overlap > 0.F) & (other != i.item_id()), [&] {
          force += away * overlap;
          ++found;
        });
      });
    });
  });
  result = weft::make<Particle>({.position = self.position, .velocity = (self.velocity * 0.99F) + (force * 0.05F)});
  neighbours = found;
}

/// Compares some particles with all the others. One on the very edge of reach may count either way.
void check(const std::vector<Particle>& particles, const std::vector<uint32_t>& neighbours) {
  for (std::size_t i = 0; i < particles.size(); i += (particles.size() / 50) + 1) {
    const Float3 p = particles[i].position;
    uint32_t surely = 0;
    uint32_t maybe = 0;
    for (const auto& [q, velocity] : particles) {
      const float square = ((p.x - q.x) * (p.x - q.x)) + ((p.y - q.y) * (p.y - q.y)) + ((p.z - q.z) * (p.z - q.z));
      surely += square < 0.99999F ? 1 : 0;
      maybe += square < 1.00001F ? 1 : 0;
    }
    require(surely <= neighbours[i] + 1 && neighbours[i] + 1 <= maybe, "each particle finds its neighbours");
  }
}

void simulate(std::span<char*> arguments) {
  const weft::Device device = weft::Device::best();
  const uint32_t count = job_size(arguments, device, 1U << 23, 20'000);
  const auto side = static_cast<uint32_t>(std::ceil(std::cbrt(count / 4.) - 1e-9));
  const uint32_t cells = side * side * side;
  std::printf("%u particles in %u cells, on %s\n", count, cells, device.info().name.c_str());

  std::minstd_rand random;
  std::uniform_real_distribution<float> place(0, static_cast<float>(side));
  std::vector<Particle> start(count);
  for (Particle& particle : start) particle.position = {place(random), place(random), place(random)};

  const weft::Buffer particles(device, start);
  const auto neighbours = weft::Buffer<uint32_t>::uninitialized(device, count);
  const weft::Scalar<float> time_step(device, 0.1F);
  weft::Scalar<uint32_t> binned;
  const weft::Graph step = device.record([&] {
    const auto keys = weft::Buffer<uint32_t>::uninitialized(device, count);
    const auto order = weft::Buffer<uint32_t>::uninitialized(device, count);
    const auto sorted = weft::Buffer<Particle>::uninitialized(device, count);
    const auto sizes = weft::Buffer<uint32_t>::uninitialized(device, cells + 1);
    const auto starts = weft::Buffer<uint32_t>::uninitialized(device, cells + 1);
    weft::Kernel(integrate, {.name = "integrate"})(time_step, side, particles, keys);
    weft::argsort(keys, order, {.end_bit = std::bit_width(cells)});
    weft::histogram(keys, sizes, 0, cells + 1);
    binned = weft::exclusive_scan(sizes, starts);
    weft::gather(particles, order, sorted);
    weft::Kernel(push, {.name = "push"})(side, sorted, starts, particles, neighbours);
  });

  time_warm(device, "a step", [&] { step.run(); });
  require(binned.get() == count, "every particle is in a cell");
  check(particles.to_vector(), neighbours.to_vector());
}

}  // namespace

int main(int argc, char** argv) { return run_job(argc, argv, simulate); }
