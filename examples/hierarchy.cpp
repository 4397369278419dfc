// Builds the hierarchy of hierarchy.hpp over a twisted ring, and draws its depth. Usage: example-hierarchy [TRIANGLES]
#include "hierarchy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace {

using namespace examples;
using std::uint32_t;
using weft::Global, weft::Item;

constexpr Float3 eye{0.1F, 0.2F, -3.5F};

std::vector<Triangle> twisted_ring(uint32_t count) {
  const auto side = static_cast<uint32_t>(std::ceil(std::sqrt(count / 2.)));
  const auto corner = [&](uint32_t i, uint32_t j) {
    const float u = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / static_cast<float>(side);
    const float v = 2 * std::numbers::pi_v<float> * static_cast<float>(j) / static_cast<float>(side);
    const float thickness = 0.35F + (0.08F * std::sin((4 * v) + (6 * u)));
    const float radius = 1 + (thickness * std::cos(v));
    return Float3{radius * std::cos(u), radius * std::sin(u), (thickness * std::sin(v)) + (std::sin(u) / 2)};
  };
  std::vector<Triangle> triangles;
  for (uint32_t k = 0; k < count; ++k) {
    const uint32_t i = k / 2 / side;
    const uint32_t j = k / 2 % side;
    triangles.push_back({corner(i + (k % 2), j + (k % 2)), corner(i + 1, j), corner(i, j + 1)});
  }
  return triangles;
}

/// Solves eye + distance * ray = a + u (b - a) + v (c - a) for every triangle, by Cramer's rule.
double nearest_on_host(const std::vector<Triangle>& triangles, const Float3& ray) {
  using Column = std::array<double, 3>;
  const auto from = [](const Float3& p, const Float3& q) { return Column{q.x - p.x, q.y - p.y, q.z - p.z}; };
  const auto volume = [](const Column& p, const Column& q, const Column& r) {
    return (p[0] * (q[1] * r[2] - q[2] * r[1])) + (p[1] * (q[2] * r[0] - q[0] * r[2])) +
           (p[2] * (q[0] * r[1] - q[1] * r[0]));
  };
  double nearest = hierarchy::no_hit;
  const Column back = from(ray, {});
  for (const auto& [a, b, c] : triangles) {
    const double whole = volume(back, from(a, b), from(a, c));
    const double distance = volume(from(a, eye), from(a, b), from(a, c)) / whole;
    const double u = volume(back, from(a, eye), from(a, c)) / whole;
    const double v = volume(back, from(a, b), from(a, eye)) / whole;
    if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0) nearest = std::min(nearest, distance);
  }
  return nearest;
}

void draw(std::span<char*> arguments) {
  const weft::Device device = weft::Device::best();
  const std::vector<Triangle> mesh = twisted_ring(job_size(arguments, device, 200'000, 5'000));
  const uint32_t side = device.info().kind == weft::DeviceKind::discrete ? 1024 : 128;
  std::printf("%zu triangles and %u x %u rays, on %s\n", mesh.size(), side, side, device.info().name.c_str());
  std::vector<Float3> directions;
  const auto across = [&](uint32_t i) { return ((static_cast<float>(i) + 0.5F) / static_cast<float>(side)) - 0.5F; };
  for (uint32_t i = 0; i < side * side; ++i) directions.push_back({across(i % side), across(i / side), 1});

  const weft::Buffer triangles(device, mesh);
  const weft::Buffer rays(device, directions);
  const auto nodes = weft::Buffer<Node>::uninitialized(device, (2 * mesh.size()) - 1);
  const auto depths = weft::Buffer<float>::uninitialized(device, rays.size());
  const weft::Kernel trace = [](Global<const Node> tree, Global<const Triangle> all, Item<const Float3> ray,
                                Item<float> depth) { depth = hierarchy::trace(tree, all, eye, ray); };
  const weft::Graph build = device.record([&] { hierarchy::build(triangles, nodes); });
  time_warm(device, "build", [&] { build.run(); });
  time_warm(device, "trace", [&] { trace(nodes, triangles, rays, depths); });

  // A ray that grazes an edge may slip past it in one precision and not the other.
  const std::vector<float> found = depths.to_vector();
  std::size_t different = 0;
  for (std::size_t i = 0; i < found.size(); i += (found.size() / 300) | 1)
    different += std::abs(found[i] - nearest_on_host(mesh, directions[i])) < 1e-3 ? 0U : 1U;
  require(different <= 1, "the rays hit what they do on the host");

  const auto shades = weft::Buffer<std::uint8_t>::uninitialized(device, rays.size());
  weft::store(weft::views::transform(depths, [](auto d) { return weft::cast<std::uint8_t>((4.6F - d) * 120.F); }),
              shades);
  save_picture(shades, side, side, "hierarchy.png");
}

}  // namespace

int main(int argc, char** argv) { return run_job(argc, argv, draw); }
