// A filter inside a fused kernel, where its window is unrolled and its weights are arguments.
#pragma once

#include "image/kernels/parts.hpp"
#include "ir/hash.hpp"

namespace weft::image {

/// One axis of a separable filter.
struct Taps {
  Op op;
  std::vector<Value> weights;  ///< One for each tap. They are empty unless it sums.

  std::uint32_t size() const { return static_cast<std::uint32_t>(weights.size()); }
  /// Tap 0 ignores `so_far`.
  Value add(std::uint32_t tap, Value so_far, const Val<float>& sample) const {
    return accumulate(op, tap == 0 ? Value() : so_far, weights[tap], sample);
  }
};

/// One row of a field, by how many samples to the right of some first one.
using Row = FunctionRef<Val<float>(int)>;

class TracedFilter {
 public:
  /// Declares the parameters that `add_arguments` gives.
  explicit TracedFilter(const Node& node);
  static void add_arguments(const Node& node, Arguments& arguments);
  static void add_key(const Node& node, ir::Hasher& key);

  const Filter& filter() const { return filter_; }
  /// These two are a separable filter's halves.
  const Taps& down() const { return down_; }
  Val<float> across(Row row, int sample) const;
  /// One term of that.
  Value add_across(Value so_far, std::uint32_t tap, Row row, int sample) const {
    return across_.add(tap, so_far, neighbour(row, sample, tap));
  }

  /// A result takes the rows of its window from the top, and `state` holds what it has so far.
  void add_row(std::vector<Value>& state, std::uint32_t window_row, Row row, int sample) const;
  Val<float> finish(const std::vector<Value>& state) const;

 private:
  Val<float> neighbour(Row row, int sample, std::uint32_t window_column) const;

  const Filter& filter_;
  std::uint32_t channels_;
  Floats numbers_;
  Taps across_;
  Taps down_;
  Callable function_;
};

}  // namespace weft::image
