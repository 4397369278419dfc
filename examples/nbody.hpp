// Gravity between all pairs of bodies. A group walks through the bodies a tile at a time, in group memory.
#pragma once

#include <cstdint>
#include <weft/weft.hpp>

namespace examples {

using Float3 = weft::Vec<float, 3>;

struct alignas(16) Body {
  Float3 position;
  float mass;
};
WEFT_STRUCT(Body, position, mass);

/// Added to every squared distance, so that a body exerts no force on itself.
constexpr float softening = 0.01F;

namespace nbody_detail {

using weft::Global, weft::Val, weft::Var;
using Count = Val<std::uint32_t>;

constexpr std::uint32_t tile = 128;
constexpr std::uint32_t unroll = 16;

inline Val<Float3> pull(const Val<Float3>& position, const Val<Body>& other) {
  const auto offset = other.position - position;
  const auto inverse = weft::rsqrt(weft::dot(offset, offset) + softening);
  return offset * (other.mass * inverse * inverse * inverse);
}

inline void kernel(weft::Thread t, Global<const Body> bodies, Global<Float3> accelerations) {
  const auto nearby = weft::Shared<Body>::uninitialized(tile);
  // Past the end stand bodies of no mass.
  const auto body_at = [&](const Count& i) {
    Var<Body> body;
    weft::if_(i < bodies.size(), [&] { body = bodies[i]; });
    return Val<Body>(body);
  };

  const Val<Body> self = body_at(t.global_id());
  Var<Float3> acceleration;
  weft::for_(0, bodies.size(), tile, [&](Count first) {
    nearby[t.thread_id()] = body_at(first + t.thread_id());
    weft::barrier();
    weft::for_(0, tile / unroll, [&](Count batch) {
      for (std::uint32_t i = 0; i < unroll; ++i) acceleration += pull(self.position, nearby[(batch * unroll) + i]);
    });
    weft::barrier();
  });
  weft::if_(t.global_id() < bodies.size(), [&] { accelerations[t.global_id()] = acceleration; });
}

}  // namespace nbody_detail

/// The acceleration of each body, with a gravitational constant of 1.
inline void accelerate(const weft::Slice<const Body>& bodies, const weft::Slice<Float3>& accelerations) {
  static const auto kernel = weft::Kernel(nbody_detail::kernel, {.name = "nbody"}).with_threads(nbody_detail::tile);
  kernel.with_global_threads(bodies.size())(bodies, accelerations);
}

}  // namespace examples
