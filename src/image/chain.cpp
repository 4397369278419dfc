#include "weft/image/chain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "image/checks.hpp"
#include "image/run.hpp"
#include "weft/error.hpp"

namespace weft::image {
namespace {

Node source_node(const Device& device, Type type, const Shape& shape, Metadata metadata) {
  return {.kind = Node::source,
          .shape = shape,
          .device = device,
          .type = type,
          .metadata = std::make_shared<const Metadata>(std::move(metadata)),
          .within_bytes = type == Type::u8};
}

bool overlap(const Image& first, const Image& second) {
  const AnySlice& a = first.samples();
  const AnySlice& b = second.samples();
  return !a.empty() && !b.empty() && &a.allocation() == &b.allocation() &&
         a.byte_offset() < b.byte_offset() + b.size_bytes() && b.byte_offset() < a.byte_offset() + a.size_bytes();
}

void check_destinations(const std::vector<Chain>& chains, const std::vector<Image>& destinations) {
  if (chains.size() != destinations.size()) {
    throw InvalidArgument(fmt::format("{} chains are given {} destinations", chains.size(), destinations.size()));
  }
  for (std::size_t i = 0; i < chains.size(); ++i) {
    const Image& destination = destinations[i];
    if (destination.shape() != chains[i].shape()) {
      throw InvalidArgument(fmt::format("the result is {}, but its destination is {}", describe(chains[i].shape()),
                                        describe(destination.shape())));
    }
    if (chains[i].device() != chains[0].device()) {
      throw InvalidArgument(fmt::format("chains on {} and {} cannot run together", chains[0].device().info().id,
                                        chains[i].device().info().id));
    }
    destination.samples().require(destination.type(), true);
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (!overlap(destinations[earlier], destination)) continue;
      throw InvalidArgument(fmt::format("destinations {} and {} overlap", earlier + 1, i + 1));
    }
  }
}

/// Has the graph read a copy of each source that a destination overlaps.
std::vector<NodePointer> out_of_place(const std::vector<NodePointer>& roots, std::span<const Node* const> nodes,
                                      const std::vector<Image>& destinations) {
  const auto is_overwritten = [&](const Node* node) {
    return std::ranges::any_of(destinations, [&](const Image& image) { return overlap(node->image, image); });
  };
  if (std::ranges::none_of(nodes, is_overwritten)) return roots;
  return rebuild(roots, [&](const Node& node, Node& copy) {
    const Image& image = node.image;
    if (is_overwritten(&node))
      copy.image = Image(image.samples().clone(), node.shape, image.pitch(), image.plane_rows());
  });
}

bool is_resident(std::span<const Node* const> nodes, const std::vector<Image>& destinations) {
  const Device& device = nodes[0]->device;
  const auto is_streamed = [&](const Node* node) {
    return node->kind == Node::source && (node->reader || node->image.device() != device);
  };
  return std::ranges::none_of(nodes, is_streamed) &&
         std::ranges::all_of(destinations, [&](const Image& image) { return image.device() == device; });
}

bool has_room(const Device& device, const Scratch& scratch) {
  if (scratch.peak == 0) return true;
  const DeviceInfo& info = device.info();
  return scratch.largest <= info.limits.allocation_bytes && scratch.largest / sizeof(float) <= UINT32_MAX &&
         device.counters().used_bytes + scratch.peak <= info.memory / 4 * 3;
}

void eval_in_strips(const Chain& chain, const Image& destination) {
  Strips strips(chain, destination.type());
  while (const auto strip = strips.next()) {
    const Point origin = destination.depth() > 1 ? Point{0, 0, strip->first} : Point{0, strip->first};
    copy_image(strip->image, destination.region(origin, strip->image.shape().size()));
  }
}

}  // namespace

Chain::Chain(const Image& source) : Chain(stream(source.device(), source)) {}

Chain stream(const Device& device, const Image& source) {
  Node node = source_node(device, source.type(), source.shape(), source.metadata());
  node.image = source;
  return as_chain(std::move(node));
}

Chain stream(const Device& device, Type type, const Shape& shape, Reader reader, Metadata metadata) {
  check_shape(type, shape);
  if (!reader) throw InvalidArgument("the reader is empty");
  if (shape.depth != 0 && shape.row_samples() * shape.height > max_streamed_samples / shape.depth) {
    throw InvalidArgument(fmt::format("a picture cannot be {}: it has at most 2^36 samples", describe(shape)));
  }
  Node node = source_node(device, type, shape, checked_metadata(std::move(metadata), type, shape));
  node.reader = std::make_shared<const Reader>(std::move(reader));
  return as_chain(std::move(node));
}

const std::shared_ptr<const Node>& Chain::node() const {
  if (!node_) throw InvalidArgument("the chain is empty: it was moved from");
  return node_;
}

Device Chain::device() const { return node()->device; }
const Shape& Chain::shape() const { return node()->shape; }
Type Chain::type() const { return node()->type; }
const Metadata& Chain::metadata() const { return *node()->metadata; }

Image Chain::eval(Type type) const { return image::eval({*this}, type)[0]; }

void Chain::eval(const Image& destination) const { image::eval({*this}, {destination}); }

std::vector<Image> eval(const std::vector<Chain>& chains, Type type) {
  std::vector<Image> results;
  for (const Chain& chain : chains) {
    results.push_back(Image::uninitialized(chain.device(), type, chain.shape()).with_metadata(chain.metadata()));
  }
  eval(chains, results);
  return results;
}

void eval(const std::vector<Chain>& chains, const std::vector<Image>& destinations) {
  check_destinations(chains, destinations);
  if (chains.empty()) return;
  std::vector<NodePointer> roots;
  for (const Chain& chain : chains) roots.push_back(chain.node());
  const std::vector<const Node*> nodes = in_order(roots);
  roots = out_of_place(roots, nodes, destinations);

  if (is_resident(nodes, destinations)) {
    const std::vector<Pass> passes = plan_passes(roots);
    if (has_room(roots[0]->device, scratch_of(passes))) {
      run_passes(passes, destinations);
      return;
    }
  }
  for (std::size_t i = 0; i < roots.size(); ++i) eval_in_strips(Chain(roots[i]), destinations[i]);
}

}  // namespace weft::image
