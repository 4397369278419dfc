#include "image/cut.hpp"

#include <algorithm>

namespace weft::image {

Cutter::Cutter(NodePointer root, Direction direction) : root_(std::move(root)), direction_(direction) {
  std::unordered_map<const Node*, std::size_t> reaches;
  for (const Node* node : in_order({&root_, 1})) {
    std::size_t reach = 0;
    for (const NodePointer& input : node->inputs) reach = std::max(reach, reaches[input.get()]);
    if (node->filter && !node->filter->crops()) {
      const std::uint32_t radius = (direction.planes ? node->filter->z : node->filter->y).radius();
      reach += radius;
      wraps_ = wraps_ || (radius != 0 && node->filter->border == Border::wrap);
    }
    reaches[node] = reach;
    cropped_ = std::max(cropped_, direction.length(node->shape) - total());
  }
  reach_ = reaches[root_.get()];
}

Cut Cutter::around(std::size_t first, std::size_t end) const {
  if (needs_all()) return {0, total(), 0, 0};
  Cut cut{first - std::min(first, reach_), std::min(end + reach_, total()), 0, 0};
  const bool has_start = cut.begin == 0;
  if (wraps_ && has_start != (cut.end == total())) (has_start ? cut.tail : cut.head) = reach_ + cropped_;
  return cut;
}

Cut Cutter::of(const Node& node, Cut cut) const {
  cut.end += direction_.length(node.shape) - total();
  return cut;
}

NodePointer Cutter::apply(const Cut& cut, FunctionRef<Image(const Node&, const Cut&)> rows_of) const {
  return rebuild({&root_, 1}, [&](const Node& node, Node& copy) {
    copy.shape = direction_.with_length(node.shape, of(node, cut).length());
    copy.reader = nullptr;
    if (node.kind == Node::source) copy.image = rows_of(node, of(node, cut));
  })[0];
}

}  // namespace weft::image
