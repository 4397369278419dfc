// What all filters share: anchors, borders, alpha, and a pass of its own for a volume's third axis.
#include <fmt/format.h>

#include <cmath>

#include "image/checks.hpp"
#include "image/node.hpp"
#include "weft/error.hpp"
#include "weft/image/custom.hpp"
#include "weft/language.hpp"

namespace weft::image {
namespace {

Size window_of(const Filter& filter) { return {filter.x.size, filter.y.size, filter.z.size}; }

Point anchor_of(const Size& window, const FilterOptions& options) {
  const Point anchor = options.anchor.value_or(Point{window.width / 2, window.height / 2, window.depth / 2});
  if (anchor.x >= window.width || anchor.y >= window.height || anchor.z >= window.depth) {
    throw InvalidArgument(fmt::format("the anchor ({}, {}, {}) is outside the window of {}", anchor.x, anchor.y,
                                      anchor.z, describe(window)));
  }
  return anchor;
}

void apply_options(Filter& filter, const Shape& shape, const FilterOptions& options) {
  const Size window = window_of(filter);
  const Point anchor = anchor_of(window, options);
  if (options.border > Border::crop) {
    throw InvalidArgument(fmt::format("there is no border {}", static_cast<int>(options.border)));
  }
  filter.border = options.border;
  filter.fill.fill(static_cast<float>(options.fill));
  if (!filter.crops()) {
    filter.x.anchor = static_cast<std::uint32_t>(anchor.x);
    filter.y.anchor = static_cast<std::uint32_t>(anchor.y);
    filter.z.anchor = static_cast<std::uint32_t>(anchor.z);
  } else if (window.width > shape.width || window.height > shape.height || window.depth > shape.depth) {
    throw InvalidArgument(fmt::format("crop leaves nothing: the window of {} is larger than the picture of {}",
                                      describe(window), describe(shape.size())));
  }
}

bool changes_nothing(const Axis& axis) { return axis.size == 1 && (axis.weights.empty() || axis.weights[0] == 1); }

bool changes_nothing(const Filter& filter) {
  return filter.form == Filter::separable && changes_nothing(filter.x) && changes_nothing(filter.y) &&
         changes_nothing(filter.z);
}

Chain add_node(const Chain& input, Filter filter, const AnyFunction& function, bool within_bytes) {
  if (changes_nothing(filter)) return input;
  Node node = node_over(Node::window, {input});
  if (filter.crops()) {
    node.shape.width -= filter.x.size - 1;
    node.shape.height -= filter.y.size - 1;
    node.shape.depth -= filter.z.size - 1;
  }
  node.within_bytes = within_bytes;
  node.function = function;
  node.filter = std::make_shared<const Filter>(std::move(filter));
  return as_chain(std::move(node));
}

Chain add_nodes(const Chain& input, Filter filter, const AnyFunction& function, bool within_bytes) {
  if (filter.form != Filter::separable || changes_nothing(filter.z)) {
    return add_node(input, std::move(filter), function, within_bytes);
  }
  const Axis unit = filter.op == Op::add ? Axis{.weights = {1}} : Axis{};
  Filter deep = filter;
  deep.x = deep.y = filter.z = unit;
  deep.fill = fill_after(filter.y, fill_after(filter.x, filter.fill));
  if (deep.z.size == 1) std::swap(deep.x, deep.z);  // It only scales.
  return add_node(add_node(input, std::move(filter), {}, false), std::move(deep), {}, within_bytes);
}

template <class Change>
Chain change_colours(const Chain& input, const Change& change) {
  const std::uint32_t channels = input.shape().channels;
  const Type pixel = Type::array_of(Type::f32, channels);
  const auto body = [&](std::span<const Value> x) {
    std::vector<Value> samples = trace::scalars_of(x[0]);
    for (std::uint32_t i = 0; i + 1 < channels; ++i) {
      samples[i] = untyped(change(Val<float>(samples[i]), Val<float>(samples.back())));
    }
    return trace::compose(pixel, samples);
  };
  return untyped_steps::on_pixels(input, channels, {{pixel}, body, false});
}

}  // namespace

Chain under_anchors(const Chain& input, const Chain& filtered, const FilterOptions& options) {
  const Shape& from = input.shape();
  const Shape& to = filtered.shape();
  if (from == to) return input;
  Node node = node_over(Node::region, {input});
  node.shape = to;
  node.origin = anchor_of({from.width - to.width + 1, from.height - to.height + 1, from.depth - to.depth + 1}, options);
  return as_chain(std::move(node));
}

Chain add_filter(const Chain& input, Filter filter, Alpha alpha, const FilterOptions& options,
                 const AnyFunction& function) {
  apply_options(filter, input.shape(), options);
  if (changes_nothing(filter)) return input;

  if (!input.shape().alpha || alpha == Alpha::filter) {
    // A mean of bytes overshoots by a tenth of a level at most, so a few in a row need no saturating.
    const Node& from = *input.node();
    const bool within_bytes = from.within_bytes && from.steps < 3 && alpha != Alpha::keep && !filter.fills();
    return add_nodes(input, std::move(filter), function, within_bytes);
  }
  if (alpha == Alpha::keep) {
    const Chain filtered = add_nodes(input, std::move(filter), function, false);
    return transform(under_anchors(input, filtered, options), filtered, [](auto, auto colour) { return colour; });
  }
  filter.fill[0] *= filter.fill[1];
  const Chain weighed = change_colours(input, [](auto colour, auto opacity) { return colour * opacity; });
  return change_colours(add_nodes(weighed, std::move(filter), function, false),
                        [](auto colour, auto opacity) { return select(opacity == 0, 0.F, colour / opacity); });
}

}  // namespace weft::image
