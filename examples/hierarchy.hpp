// A bounding-volume hierarchy over triangles, in the order of a Morton curve (Karras, "Maximizing Parallelism in the
// Construction of BVHs, Octrees, and k-d Trees", 2012), and a ray's walk through it.
#pragma once

#include "box.hpp"
#include "job.hpp"

namespace examples {

struct Triangle {
  Float3 a, b, c;
};
WEFT_STRUCT(Triangle, a, b, c);

/// Of n triangles, the n - 1 inner nodes come first, with the root at 0. A leaf's `left` is its triangle.
struct Node {
  Box box;
  std::uint32_t left, right, parent;
};
WEFT_STRUCT(Node, box, left, right, parent);

namespace hierarchy {

using std::uint32_t, weft::Global, weft::Item, weft::Val, weft::Var;

inline Val<Box> box_of(const Val<Triangle>& t) {
  return weft::make<Box>({.low = weft::min(weft::min(t.a, t.b), t.c), .high = weft::max(weft::max(t.a, t.b), t.c)});
}

inline void encode(Val<Box> scene, Item<const Triangle> triangle, Item<uint32_t> code) {
  const Val<Box> box = box_of(triangle);
  const auto place = (((box.low + box.high) * 0.5F) - scene.low) / (scene.high - scene.low);
  const auto cell = weft::min(weft::cast<uint32_t>(place * 1024.F), 1023U);
  code = 0;
  for (uint32_t bit = 0; bit < 30; ++bit) code |= ((cell[bit % 3] >> (bit / 3)) & 1) << bit;
}

/// Inner node i covers a range of leaves that has i at one end, and splits it at the highest bit that differs.
inline void link(weft::ItemIndex index, Global<const uint32_t> codes, Global<Node> nodes) {
  const auto i = weft::cast<int>(index.item_id());
  // Positions tell equal codes apart.
  const auto common_bits = [&](const Val<int>& other) {
    const auto j = weft::cast<uint32_t>(other);
    Var<int> bits = -1;
    weft::if_(j < codes.size(), [&] {
      const Count difference = codes[index.item_id()] ^ codes[j];
      bits = weft::cast<int>(
          weft::select(difference != 0, weft::countl_zero(difference), 32 + weft::countl_zero(index.item_id() ^ j)));
    });
    return Val<int>(bits);
  };
  const auto direction = weft::sign(common_bits(i + 1) - common_bits(i - 1));
  const auto farthest_with_more_than = [&](const Val<int>& bits) {
    Var<int> step = 1;
    weft::while_([&] { return common_bits(i + (2 * step * direction)) > bits; }, [&] { step *= 2; });
    Var<int> reach;
    weft::while_([&] { return step != 0; },
                 [&] {
                   weft::if_(common_bits(i + ((reach + step) * direction)) > bits, [&] { reach += step; });
                   step /= 2;
                 });
    return i + (reach * direction);
  };
  const auto end = farthest_with_more_than(common_bits(i - direction));
  const auto split = farthest_with_more_than(common_bits(end)) + weft::min(direction, 0);

  const auto child = [&](const Val<int>& at, const Val<int>& edge) {
    const Count node = weft::cast<uint32_t>(at) + weft::select(at == edge, index.items(), 0U);
    nodes[node].parent = index.item_id();
    return node;
  };
  nodes[index.item_id()].left = child(split, weft::min(i, end));
  nodes[index.item_id()].right = child(split + 1, weft::max(i, end));
}

/// Each leaf climbs. The second to reach a node sees the first's box, and goes on.
inline void refit(weft::ItemIndex leaf, Item<const uint32_t> order, Global<const Triangle> triangles,
                  Global<Node> nodes, Global<uint32_t> visits) {
  Var<uint32_t> node = leaf.items() - 1 + leaf.item_id();
  nodes[node].box = box_of(triangles[order]);
  nodes[node].left = order;
  weft::while_([&] { return node != 0; },
               [&] {
                 node = nodes[node].parent;
                 weft::return_if(weft::atomic_add(visits[node], 1, weft::MemoryOrder::acquire_release) == 0);
                 nodes[node].box = merge(nodes[nodes[node].left].box, nodes[nodes[node].right].box);
               });
}

/// Takes two or more triangles, and one node fewer than twice as many.
inline void build(const weft::Slice<const Triangle>& triangles, const weft::Slice<Node>& nodes) {
  static const weft::Kernel encode_all(encode, {.name = "encode"});
  static const weft::Kernel link_all(link, {.name = "link"});
  static const weft::Kernel refit_all(refit, {.name = "refit"});
  const weft::Device device = triangles.device();
  const std::size_t count = triangles.size();
  const auto codes = weft::Buffer<uint32_t>::uninitialized(device, count);
  const auto order = weft::Buffer<uint32_t>::uninitialized(device, count);

  encode_all(weft::reduce(weft::views::transform(triangles, box_of), Box::empty(), merge), triangles, codes);
  weft::store(weft::views::iota(device, count), order);
  weft::sort_by_key(codes, order, {.end_bit = 30});
  link_all.with_global_threads(count - 1)(codes, nodes);
  refit_all(order, triangles, nodes, weft::Buffer<uint32_t>::zeros(device, count - 1));
}

constexpr float no_hit = 1e30F;

inline Val<float> distance_to(const Val<Triangle>& t, const Val<Float3>& origin, const Val<Float3>& direction) {
  const auto normal = weft::cross(t.b - t.a, t.c - t.a);
  const auto distance = weft::dot(t.a - origin, normal) / weft::dot(direction, normal);
  const auto point = origin + (direction * distance);
  const auto is_inside = [&](const Val<Float3>& from, const Val<Float3>& to) {
    return weft::dot(weft::cross(to - from, point - from), normal) >= 0.F;
  };
  return weft::select((distance > 0.F) & is_inside(t.a, t.b) & is_inside(t.b, t.c) & is_inside(t.c, t.a), distance,
                      no_hit);
}

/// How far along a ray the first triangle is.
inline Val<float> trace(const Global<const Node>& nodes, const Global<const Triangle>& triangles,
                        const Val<Float3>& origin, const Val<Float3>& direction) {
  Var<float> nearest = no_hit;
  weft::Array<uint32_t, 64> stack;
  Var<uint32_t> waiting = 1;
  weft::while_([&] { return waiting != 0; },
               [&] {
                 const Count number = stack[--waiting];
                 const Val<Node> node = nodes[number];
                 const auto to_low = (node.box.low - origin) / direction;
                 const auto to_high = (node.box.high - origin) / direction;
                 const auto in = weft::min(to_low, to_high);
                 const auto out = weft::max(to_low, to_high);
                 weft::continue_if(weft::max(weft::max(in.x, in.y), weft::max(in.z, 0.F)) >
                                   weft::min(weft::min(out.x, out.y), weft::min(out.z, nearest)));
                 weft::if_(number >= triangles.size() - 1, [&] {
                   nearest = weft::min(nearest, distance_to(triangles[node.left], origin, direction));
                 }).else_([&] {
                   stack[waiting++] = node.right;
                   stack[waiting++] = node.left;
                 });
               });
  return nearest;
}

}  // namespace hierarchy
}  // namespace examples
