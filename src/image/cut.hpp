// A part of a graph's result is the same graph over sources from which most rows have been cut away. The cuts spoil
// only the rows within the graph's reach of them. A graph that wraps keeps the far end of its sources, past the cut.
#pragma once

#include "image/node.hpp"

namespace weft::image {

/// The axis that is cut. What is said of rows here holds for planes too.
struct Direction {
  bool planes;

  std::size_t length(const Shape& shape) const { return planes ? shape.depth : shape.height; }
  Shape with_length(Shape shape, std::size_t length) const {
    (planes ? shape.depth : shape.height) = length;
    return shape;
  }
  Image part(const Image& image, std::size_t first, std::size_t length) const {
    return image.region({0, planes ? 0 : first, planes ? first : 0}, with_length(image.shape(), length).size());
  }
};

/// The rows that are left of a node.
struct Cut {
  std::size_t begin;
  std::size_t end;
  std::size_t head;  ///< So many of its first rows come before.
  std::size_t tail;  ///< And so many of its last come after.

  std::size_t length() const { return head + end - begin + tail; }
  /// Where a row from `begin` to `end` has gone.
  std::size_t place_of(std::size_t row) const { return head + row - begin; }
};

class Cutter {
 public:
  Cutter(NodePointer root, Direction direction);

  const NodePointer& root() const { return root_; }
  Direction direction() const { return direction_; }
  /// The result's rows.
  std::size_t total() const { return direction_.length(root_->shape); }
  /// How far up or down a row of the result looks, in filters that do not crop.
  std::size_t reach() const { return reach_; }
  /// How much longer than the result the longest source is.
  std::size_t cropped() const { return cropped_; }
  /// Whether the graph wraps so far that there is nothing to gain from cutting it.
  bool needs_all() const { return wraps_ && reach_ + cropped_ >= total(); }

  /// The cut of the result that leaves the rows from `first` up to `end` unspoilt.
  Cut around(std::size_t first, std::size_t end) const;
  /// The same cut of a node that a crop may yet shorten.
  Cut of(const Node& node, Cut cut) const;
  /// The graph with the result's cut. `rows_of` gives what is left of each source, on the graph's device.
  NodePointer apply(const Cut& cut, FunctionRef<Image(const Node& source, const Cut& own)> rows_of) const;

 private:
  NodePointer root_;
  Direction direction_;
  std::size_t reach_ = 0;
  std::size_t cropped_ = 0;
  bool wraps_ = false;
};

}  // namespace weft::image
