#include "wgsl/check/flow_graph.hpp"

namespace weft::wgsl {

FlowGraph::Node FlowGraph::add(Node a, Node b) {
  const auto node = static_cast<Node>(nodes_.size());
  nodes_.emplace_back();
  link(node, a);
  link(node, b);
  return node;
}

FlowGraph::Node FlowGraph::join(Node a, Node b) {
  if (a == b || b == uniform) return a;
  return a == uniform ? b : add(a, b);
}

FlowGraph::Node FlowGraph::cause(Expression& culprit) {
  const Node node = add(varying);
  nodes_[node].culprit = &culprit;
  return node;
}

FlowGraph::Node FlowGraph::branch(Node value, Expression& condition) {
  const Node node = add(value);
  nodes_[node].condition = &condition;
  return node;
}

void FlowGraph::link(Node from, Node to) {
  if (to == uniform) return;
  edges_.push_back({to, nodes_[from].last_edge});
  nodes_[from].last_edge = static_cast<std::uint32_t>(edges_.size() - 1);
}

// Breadth first, so that the path to blame is a shortest one.
std::vector<FlowGraph::Node> FlowGraph::search(Node from) {
  std::vector<Node> queue;
  const auto reach = [&](Node node, Node before) {
    if (node == uniform || nodes_[node].reached_in == round_) return;
    nodes_[node].reached_in = round_;
    nodes_[node].reached_from = before;
    queue.push_back(node);
  };
  reach(from, uniform);
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (std::uint32_t edge = nodes_[queue[i]].last_edge; edge != 0; edge = edges_[edge].previous)
      reach(edges_[edge].to, queue[i]);
  }
  std::erase_if(queue, [&](Node node) { return node >= inputs_; });
  return queue;
}

void FlowGraph::mark_conditions() const {
  for (const State& node : nodes_) {
    if (node.reached_in == round_ && node.condition != nullptr) node.condition->decides_barrier = true;
  }
}

FlowGraph::Blame FlowGraph::blame() const {
  Blame found{.culprit = nodes_[nodes_[varying].reached_from].culprit};
  for (Node node = varying; node != uniform && found.condition == nullptr; node = nodes_[node].reached_from) {
    found.condition = nodes_[node].condition;
  }
  return found;
}

}  // namespace weft::wgsl
