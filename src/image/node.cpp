#include "image/node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "image/checks.hpp"
#include "weft/error.hpp"

namespace weft::image {

std::array<float, 2> fill_after(const Axis& axis, std::array<float, 2> fill) {
  const double gain = axis.weights.empty() ? 1 : std::accumulate(axis.weights.begin(), axis.weights.end(), 0.0);
  return {static_cast<float>(fill[0] * gain), static_cast<float>(fill[1] * gain)};
}

Node node_over(Node::Kind kind, const std::vector<Chain>& inputs) {
  const Node& first = *inputs.at(0).node();
  Node node{kind, first.shape, first.device, first.type, first.metadata};
  for (const Chain& input : inputs) {
    if (input.shape() != first.shape) {
      throw InvalidArgument(
          fmt::format("images of {} and {} cannot be combined", describe(first.shape), describe(input.shape())));
    }
    if (input.device() != first.device) {
      throw InvalidArgument(
          fmt::format("images on {} and {} cannot be combined", first.device.info().id, input.device().info().id));
    }
    node.inputs.push_back(input.node());
    node.steps = std::max(node.steps, input.node()->steps + 1);
  }
  if (node.steps > max_steps) {
    throw InvalidArgument(fmt::format("a chain has at most {} steps; eval() a part of it first", max_steps));
  }
  return node;
}

Chain as_chain(Node node) { return Chain(std::make_shared<const Node>(std::move(node))); }

std::vector<const Node*> in_order(std::span<const NodePointer> roots) {
  std::vector<const Node*> nodes;
  std::unordered_set<const Node*> seen;
  const auto add = [&](std::span<const NodePointer> more) {
    for (const NodePointer& node : more) {
      if (seen.insert(node.get()).second) nodes.push_back(node.get());
    }
  };
  add(roots);
  for (std::size_t i = 0; i < nodes.size(); ++i) add(nodes[i]->inputs);
  std::ranges::stable_sort(nodes, {}, &Node::steps);
  return nodes;
}

std::vector<NodePointer> rebuild(std::span<const NodePointer> roots, FunctionRef<void(const Node&, Node&)> change) {
  std::unordered_map<const Node*, NodePointer> copies;
  for (const Node* node : in_order(roots)) {
    Node copy = *node;
    for (NodePointer& input : copy.inputs) input = copies.at(input.get());
    change(*node, copy);
    copies[node] = std::make_shared<const Node>(std::move(copy));
  }
  std::vector<NodePointer> rebuilt;
  for (const NodePointer& root : roots) rebuilt.push_back(copies.at(root.get()));
  return rebuilt;
}

}  // namespace weft::image
