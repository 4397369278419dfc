#include "image/kernels/traced_filter.hpp"

#include <algorithm>

namespace weft::image {
namespace {

// Only some 60 words of arguments are read as fast as constants, so a separable filter passes one half of a symmetric
// axis, and one of two equal axes.

bool is_symmetric(const Axis& axis) {
  return std::equal(axis.weights.begin(), axis.weights.end(), axis.weights.rbegin());
}
bool has_equal_axes(const Filter& filter) { return filter.x.weights == filter.y.weights; }

std::span<const float> passed_weights(const Axis& axis) {
  return std::span(axis.weights).first(is_symmetric(axis) ? (axis.weights.size() + 1) / 2 : axis.weights.size());
}

std::vector<float> passed_weights(const Filter& filter) {
  std::vector<float> numbers = filter.weights;
  numbers.append_range(passed_weights(filter.x));
  if (!has_equal_axes(filter)) numbers.append_range(passed_weights(filter.y));
  return numbers;
}

Taps taps_of(Op op, const Axis& axis, const Floats& numbers, std::size_t first) {
  Taps taps{op, std::vector<Value>(axis.size)};
  const std::size_t passed = passed_weights(axis).size();
  for (std::size_t i = 0; i < axis.weights.size(); ++i) {
    taps.weights[i] = untyped(numbers[first + (i < passed ? i : axis.size - 1 - i)]);
  }
  return taps;
}

}  // namespace

TracedFilter::TracedFilter(const Node& node)
    : filter_(*node.filter),
      channels_(node.shape.channels),
      numbers_(float_parameters(static_cast<std::uint32_t>(passed_weights(filter_).size()))),
      across_(taps_of(filter_.op, filter_.x, numbers_, 0)),
      down_(taps_of(filter_.op, filter_.y, numbers_, has_equal_axes(filter_) ? 0 : passed_weights(filter_.x).size())),
      function_(node.function) {}

void TracedFilter::add_arguments(const Node& node, Arguments& arguments) {
  arguments.add(passed_weights(*node.filter));
  arguments.add(node.function);
}

void TracedFilter::add_key(const Node& node, ir::Hasher& key) {
  const Filter& filter = *node.filter;
  key.add(filter.form, filter.op, filter.fills(), filter.crops(), has_equal_axes(filter));
  for (const Axis* axis : {&filter.x, &filter.y}) key.add(axis->size, axis->anchor, is_symmetric(*axis));
}

Val<float> TracedFilter::neighbour(Row row, int sample, std::uint32_t window_column) const {
  return row(sample + static_cast<int>((window_column - filter_.x.anchor) * channels_));
}

Val<float> TracedFilter::across(Row row, int sample) const {
  Value result;
  for (std::uint32_t tap = 0; tap < across_.size(); ++tap) result = add_across(result, tap, row, sample);
  return Val<float>(result);
}

void TracedFilter::add_row(std::vector<Value>& state, std::uint32_t window_row, Row row, int sample) const {
  const std::uint32_t width = filter_.x.size;
  if (filter_.form == Filter::custom) {
    for (std::uint32_t i = 0; i < width; ++i) state.push_back(untyped(neighbour(row, sample, i)));
    return;
  }
  Value& sum = state.empty() ? state.emplace_back() : state[0];
  if (filter_.form == Filter::separable) {
    // The tracer merges equal computations, so the results that share this row also share its sum.
    sum = down_.add(window_row, sum, across(row, sample));
    return;
  }
  for (std::uint32_t i = 0; i < width; ++i) {
    sum = accumulate(Op::add, sum, untyped(numbers_[(window_row * width) + i]), neighbour(row, sample, i));
  }
}

Val<float> TracedFilter::finish(const std::vector<Value>& state) const {
  if (filter_.form != Filter::custom) return Val<float>(state[0]);
  return Val<float>(function_(trace::compose(Type::array_of(Type::f32, filter_.x.size * filter_.y.size), state)));
}

}  // namespace weft::image
