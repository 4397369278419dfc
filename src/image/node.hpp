// A chain is a graph of immutable nodes, each of which stands for a whole image of floats.
#pragma once

#include <array>
#include <unordered_map>

#include "weft/function.hpp"
#include "weft/image/filters.hpp"

namespace weft::image {

/// A window along one axis.
struct Axis {
  std::uint32_t size = 1;
  /// 0 if the filter crops, so that its result has the same origin as its input, and is only smaller.
  std::uint32_t anchor = 0;
  std::vector<float> weights = {};  ///< Of a separable sum.

  std::uint32_t after() const { return size - 1 - anchor; }
  std::uint32_t radius() const { return std::max(anchor, after()); }
};

/// A function of the window around each sample.
struct Filter {
  enum Form : std::uint8_t {
    separable,  ///< Along x and y, or else only along z.
    dense,
    custom  ///< The node's function.
  };

  Form form = separable;
  Op op = Op::add;  ///< Or min or max, if it is separable.
  Axis x = {}, y = {}, z = {};
  std::vector<float> weights = {};  ///< Of a dense sum.
  Border border = Border::mirror;
  std::array<float, 2> fill = {};  ///< For colour and for alpha.

  bool fills() const { return border == Border::constant; }
  bool crops() const { return border == Border::crop; }
  /// Whether what lies past the edge is a copy of something inside.
  bool folds() const { return !fills() && !crops(); }
};

/// The fill for the next axis of a separable sum, once it has been filtered along this one.
std::array<float, 2> fill_after(const Axis& axis, std::array<float, 2> fill);

using NodePointer = std::shared_ptr<const Node>;

struct Node {
  enum Kind : std::uint8_t {
    source,   ///< `image`, or else `reader`.
    region,   ///< Of its input, at `origin`.
    samples,  ///< `function` of a sample of each input. Alpha is the first input's.
    pixels,   ///< `function` of a pixel.
    window    ///< `filter`.
  };

  Kind kind;
  Shape shape;
  Device device;
  Type type;
  std::shared_ptr<const Metadata> metadata;
  std::vector<NodePointer> inputs = {};
  std::size_t steps = 0;      ///< On the longest way from a source.
  bool within_bytes = false;  ///< Every value is known to round to 0 to 255.

  Image image = {};
  std::shared_ptr<const Reader> reader = {};
  Point origin = {};
  AnyFunction function = {};
  std::shared_ptr<const Filter> filter = {};

  bool is_view() const { return kind == source || kind == region; }
  bool needs_whole_pixels() const { return kind == pixels || (kind == samples && shape.alpha); }
};

/// A node with these inputs, which takes all else from the first. Throws InvalidArgument if they do not go together.
Node node_over(Node::Kind kind, const std::vector<Chain>& inputs);
Chain as_chain(Node node);

/// Every node that the roots depend on, with each after its inputs.
std::vector<const Node*> in_order(std::span<const NodePointer> roots);

/// A copy of the graph, in which `change` has been given each node's original and its copy, inputs first.
std::vector<NodePointer> rebuild(std::span<const NodePointer> roots, FunctionRef<void(const Node&, Node&)> change);

/// What a filter does with alpha.
enum class Alpha : std::uint8_t { weigh, filter, keep };

/// Adds a filter, of which only the form, the operation, the sizes and the weights have been set. One that weighs by
/// alpha is a mean.
Chain add_filter(const Chain& input, Filter filter, Alpha alpha, const FilterOptions& options,
                 const AnyFunction& function = {});
/// The part of `input` on which the anchors of the filter that made `filtered` lay.
Chain under_anchors(const Chain& input, const Chain& filtered, const FilterOptions& options);

/// Nothing unless the weights are separable.
std::optional<Separable> factors_of(const Weights& weights);

}  // namespace weft::image
