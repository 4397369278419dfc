// What a fused pass computes, apart from how a kernel walks over the image and where it keeps its fields.
#pragma once

#include <map>

#include "image/kernels/traced_filter.hpp"

namespace weft::image {

/// The values of some nodes at one run of samples.
using Known = std::map<const Node*, Floats>;
/// Gives that run of one of the pass's images, by its place among them.
using Load = FunctionRef<Floats(std::size_t)>;

/// By filter, row of results and sample.
using Sums = std::map<std::tuple<const Node*, std::uint32_t, std::uint32_t>, Place>;

/// Where a run of samples is, in the plane that a group works on. It may be outside the image.
struct Spot {
  Uint row;
  Uint column;             ///< In samples.
  std::uint32_t step = 1;  ///< From one sample to the next. Only a first field may skip any.
};

class TracedPass {
 public:
  /// Declares the parameters that `arguments` gives. Runs start at multiples of `run` samples.
  TracedPass(const Job& job, std::uint32_t run);
  static Arguments arguments(const Job& job, std::uint32_t run);
  static std::uint64_t key(const Job& job, std::uint32_t run);

  const Rows& input(std::size_t i) const { return inputs_[i]; }
  const Rows& output(std::size_t i) const { return outputs_[i]; }
  /// Of a stage's field, in columns of one sample.
  const Edges& edges(std::size_t stage) const { return edges_[stage]; }
  const TracedFilter& streamed_filter() const { return filters_.at(pass_.stages[0].filters[0]); }

  /// A node, from what is known and what can be loaded.
  const Floats& evaluate(const Node* node, Known& known, Load load) const;
  /// A run of a stage's field, with a constant border filled in. A later one is made from the stage before.
  Floats first_field(Load load, const Spot& spot) const;
  Floats later_field(std::size_t stage, Known& filtered, const Spot& spot) const;

  /// The streamed stage's results for a run, from a row that has been filtered downwards.
  Known filter_across(std::uint32_t samples, Row row) const;
  /// Any other stage's, for a block. Its field's rows count from `reach.up` above the block's first. Each row of
  /// results goes to `done` as soon as it is complete, so that few values are held at once. With `carried` sums, the
  /// first `reach.rows()` of the field are not read but taken from those, and the rest count from 0.
  void filter_block(std::size_t stage, std::uint32_t rows, std::uint32_t samples,
                    FunctionRef<Val<float>(std::uint32_t row, int sample)> field,
                    FunctionRef<void(std::uint32_t row, Known& filtered)> done, const Sums& carried = {}) const;
  /// Makes room for those that a block leaves for the next one below it. No filter of the stage may be custom.
  Sums unfinished_sums(std::size_t stage, std::uint32_t samples) const;

  /// Stores all the outputs, up to the column `end`. The run's index in each is a multiple of `alignment`.
  void store(Known& filtered, const Spot& spot, const Uint& end, std::uint32_t alignment = 1) const;

  const Uint plane = Thread().group_id3().z;
  /// Of the result.
  const Uint width = parameter<Uint>();
  const Uint height = parameter<Uint>();

 private:
  Floats apply(const Node& node, const std::vector<const Floats*>& inputs) const;
  /// Reads what it lacks from images of that size.
  const Floats& evaluate_at(const Node* node, Known& filtered, const Spot& spot, const Uint& columns,
                            const Uint& rows) const;
  /// An output's samples, from the results of the last stage's filters.
  std::vector<Value> samples_of(std::size_t output, Known& filtered, const Spot& spot) const;
  Floats fill_in(std::size_t stage, const Floats& field, const Spot& spot) const;

  const Pass& pass_;
  std::vector<Rows> inputs_;
  std::vector<Rows> outputs_;
  std::vector<Edges> edges_;
  std::map<const Node*, TracedFilter> filters_;
  std::map<const Node*, Callable> functions_;
};

}  // namespace weft::image
