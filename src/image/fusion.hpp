// Cuts a graph into passes over memory.
//
// A pass is a pipeline of stages. All the filters of a stage read one field, under one border. Functions of single
// pixels may come before and after any stage, and may read images in memory too. All else is stored between passes.
#pragma once

#include "image/node.hpp"

namespace weft::image {

/// How far around a sample something reads.
struct Reach {
  std::uint32_t left = 0, right = 0, up = 0, down = 0;

  std::uint32_t columns() const { return left + right; }
  std::uint32_t rows() const { return up + down; }
};

struct Stage {
  std::vector<const Node*> filters;

  const Node* field() const { return filters[0]->inputs[0].get(); }
  /// Stands for them all in its border and its fill.
  const Filter& filter() const { return *filters[0]->filter; }
};

struct Output {
  const Node* node;
  std::optional<std::size_t> root;  ///< Which of the roots it is, unless it is for a later pass.
};

struct Pass {
  std::vector<Output> outputs;           ///< Of one shape.
  std::vector<Stage> stages = {};        ///< In the order that they run.
  std::vector<const Node*> nodes = {};   ///< All that it computes, with each before its inputs.
  std::vector<const Node*> images = {};  ///< All that it reads.
  bool fused = true;                     ///< Or else it is one filter whose window is too large for that.

  const Shape& shape() const { return outputs[0].node->shape; }
  bool needs_whole_pixels() const;
  /// Whether the stage is a first one of one separable filter. That can filter downwards as it reads.
  bool is_streamed(std::size_t stage) const;
  /// In pixels. Where the field's border is copied from its inside, this takes in all that could be copied.
  Reach reach(std::size_t stage) const;
  /// Of the stages from `first` on, in columns of which a pixel has `pixel_columns`. Each stage's are rounded up to a
  /// multiple of `unit`.
  Reach margin(std::size_t first, std::uint32_t pixel_columns, std::uint32_t unit) const;
  /// The places in `images` of those that the first field is made from.
  std::vector<std::size_t> first_images() const;
};

/// In the order that they must run.
std::vector<Pass> plan_passes(std::span<const NodePointer> roots);

}  // namespace weft::image
