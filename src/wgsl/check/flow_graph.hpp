// The graph of the uniformity analysis, for one function. An edge says that a node is uniform only if another is.
#pragma once

#include <vector>

#include "wgsl/tree.hpp"

namespace weft::wgsl {

class FlowGraph {
 public:
  using Node = std::uint32_t;

  /// The first nodes are the function's inputs, in terms of which its callers know it.
  static constexpr Node uniform = 0;
  static constexpr Node varying = 1;
  static constexpr Node start = 2;  ///< The flow at the call.
  static Node parameter(std::size_t i) { return static_cast<Node>(3 + (2 * i)); }
  static Node contents(std::size_t i) { return parameter(i) + 1; }  ///< What a pointer parameter points to.

  explicit FlowGraph(std::size_t parameters) : inputs_(parameter(parameters)), nodes_(inputs_) {}

  Node add(Node a = uniform, Node b = uniform);
  /// A node that is uniform if both are. It may be one of them, so nothing may be linked from it.
  Node join(Node a, Node b);
  /// A varying value, with the expression to blame.
  Node cause(Expression& culprit);
  /// The flow under a condition.
  Node branch(Node value, Expression& condition);
  void link(Node from, Node to);

  /// The inputs that `from` leads to, other than through nodes that a search has reached since `forget`.
  std::vector<Node> search(Node from);
  void forget() { ++round_; }
  std::size_t size() const { return nodes_.size() + edges_.size(); }
  /// Sets `decides_barrier` on the conditions that have been reached.
  void mark_conditions() const;

  /// On the path by which the last search reached `varying`.
  struct Blame {
    const Expression* condition = nullptr;
    const Expression* culprit = nullptr;
  };
  Blame blame() const;

 private:
  struct State {
    std::uint32_t last_edge = 0;
    std::uint32_t reached_in = 0;
    Node reached_from = uniform;
    Expression* condition = nullptr;
    const Expression* culprit = nullptr;
  };
  struct Edge {
    Node to;
    std::uint32_t previous;
  };

  Node inputs_;
  std::vector<State> nodes_;
  std::vector<Edge> edges_ = {Edge{}};
  std::uint32_t round_ = 1;
};

}  // namespace weft::wgsl
