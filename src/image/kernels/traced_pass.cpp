#include "image/kernels/traced_pass.hpp"

#include <algorithm>

namespace weft::image {
namespace {

std::size_t place_in(const std::vector<const Node*>& nodes, const Node* node) {
  return static_cast<std::size_t>(std::ranges::find(nodes, node) - nodes.begin());
}

/// Reads each sample once.
class CachedRow {
 public:
  explicit CachedRow(Row read) : read_(read) {}

  Val<float> operator()(int sample) {
    const auto found = samples_.find(sample);
    return found != samples_.end() ? found->second : samples_.emplace(sample, read_(sample)).first->second;
  }

 private:
  Row read_;
  std::map<int, Val<float>> samples_;
};

/// Whether the pass reaches less far outside its fields than they are long.
bool stays_near(const Pass& pass) {
  const Reach margin = pass.margin(0, 1, 1);
  return margin.columns() < pass.shape().width && margin.rows() < pass.shape().height;
}

Value array_from(const std::vector<Value>& parts) {
  return trace::compose(Type::array_of(Type::f32, static_cast<std::uint32_t>(parts.size())), parts);
}

}  // namespace

TracedPass::TracedPass(const Job& job, std::uint32_t run) : pass_(job.pass) {
  for (const Image& image : job.inputs) inputs_.emplace_back(Layout::of(image, run), false);
  for (const Image& image : job.outputs) outputs_.emplace_back(Layout::of(image, run), true);
  for (const Stage& stage : pass_.stages) {
    edges_.emplace_back(stage.filter().fills(), stage.field()->shape.alpha, pass_.shape().channels, stays_near(pass_));
  }
  for (const Node* node : pass_.nodes) {
    if (node->filter) {
      filters_.try_emplace(node, *node);
    } else {
      functions_.try_emplace(node, node->function);
    }
  }
}

Arguments TracedPass::arguments(const Job& job, std::uint32_t run) {
  Arguments arguments;
  arguments.add(job.pass.shape().width);
  arguments.add(job.pass.shape().height);
  for (const Image& image : job.inputs) arguments.add_rows(image, Layout::of(image, run));
  for (const Image& image : job.outputs) arguments.add_rows(image, Layout::of(image, run));
  for (const Stage& stage : job.pass.stages) arguments.add_edges(stage.filter(), stage.field()->shape);
  for (const Node* node : job.pass.nodes) {
    if (node->filter) {
      TracedFilter::add_arguments(*node, arguments);
    } else {
      arguments.add(node->function);
    }
  }
  return arguments;
}

std::uint64_t TracedPass::key(const Job& job, std::uint32_t run) {
  const Pass& pass = job.pass;
  ir::Hasher key;
  const auto add_link = [&](const Node* node) { key.add(place_in(pass.nodes, node), place_in(pass.images, node)); };
  key.add(job.inputs.size(), job.outputs.size(), pass.nodes.size(), stays_near(pass));
  for (const Image& image : job.inputs) key.add(Layout::of(image, run).key(), image.channels());
  for (const Image& image : job.outputs) key.add(Layout::of(image, run).key());
  for (const Output& output : pass.outputs) {
    add_link(output.node);
    key.add(output.node->within_bytes);
  }
  for (const Node* node : pass.nodes) {
    key.add(node->kind, node->shape.channels, node->shape.alpha, node->function.key(), node->inputs.size());
    for (const NodePointer& input : node->inputs) add_link(input.get());
    if (node->filter) TracedFilter::add_key(*node, key);
  }
  return key.finish().low;
}

Floats TracedPass::apply(const Node& node, const std::vector<const Floats*>& inputs) const {
  const Callable& function = functions_.at(&node);
  const Floats& first = *inputs[0];
  const std::size_t channels = node.inputs[0]->shape.channels;
  Floats results;
  for (std::size_t i = 0; i < first.size(); i += node.kind == Node::pixels ? channels : 1) {
    std::vector<Value> arguments;
    if (node.kind == Node::pixels) {
      for (std::size_t channel = 0; channel < channels; ++channel) arguments.push_back(untyped(first[i + channel]));
    } else if (node.shape.alpha && i % channels == channels - 1) {
      results.push_back(first[i]);
      continue;
    } else {
      for (const Floats* input : inputs) arguments.push_back(untyped((*input)[i]));
    }
    for (const Value result : trace::scalars_of(function(array_from(arguments)))) results.emplace_back(result);
  }
  return results;
}

const Floats& TracedPass::evaluate(const Node* node, Known& known, Load load) const {
  if (const auto found = known.find(node); found != known.end()) return found->second;
  if (const std::size_t image = place_in(pass_.images, node); image < pass_.images.size()) {
    return known.emplace(node, load(image)).first->second;
  }
  std::vector<const Floats*> inputs;
  for (const NodePointer& input : node->inputs) inputs.push_back(&evaluate(input.get(), known, load));
  return known.emplace(node, apply(*node, inputs)).first->second;
}

const Floats& TracedPass::evaluate_at(const Node* node, Known& filtered, const Spot& spot, const Uint& columns,
                                      const Uint& rows) const {
  const auto samples = static_cast<std::uint32_t>(filtered.begin()->second.size());
  return evaluate(node, filtered, [&](std::size_t image) {
    const Uint first = inputs_[image].index(plane, min(spot.row, rows - 1), spot.column);
    return inputs_[image].load_run(first, spot.column, columns, samples);
  });
}

Floats TracedPass::first_field(Load load, const Spot& spot) const {
  Known known;
  return fill_in(0, evaluate(pass_.stages[0].field(), known, load), spot);
}

Floats TracedPass::later_field(std::size_t stage, Known& filtered, const Spot& spot) const {
  const Edges& edges = edges_[stage];
  return fill_in(stage, evaluate_at(pass_.stages[stage].field(), filtered, spot, edges.columns, edges.height), spot);
}

Floats TracedPass::fill_in(std::size_t stage, const Floats& field, const Spot& spot) const {
  if (!pass_.stages[stage].filter().fills()) return field;
  const Edges& edges = edges_[stage];
  const std::uint32_t channels = pass_.shape().channels;
  Floats filled;
  for (std::uint32_t i = 0; i < field.size(); ++i) {
    const Uint column = spot.column + (i * spot.step);
    const Val<bool> inside = (spot.row < edges.height) & (column < edges.columns);
    filled.push_back(edges.or_fill(field[i], inside, column % channels == channels - 1));
  }
  return filled;
}

Known TracedPass::filter_across(std::uint32_t samples, Row row) const {
  CachedRow cached(row);
  Floats results;
  for (std::uint32_t i = 0; i < samples; ++i) results.push_back(streamed_filter().across(cached, static_cast<int>(i)));
  return {{pass_.stages[0].filters[0], results}};
}

Sums TracedPass::unfinished_sums(std::size_t stage, std::uint32_t samples) const {
  Sums sums;
  for (const Node* node : pass_.stages[stage].filters) {
    for (std::uint32_t result = 0; result < pass_.reach(stage).down + node->filter->y.anchor; ++result) {
      for (std::uint32_t i = 0; i < samples; ++i) sums[{node, result, i}] = trace::variable(untyped(0.F));
    }
  }
  return sums;
}

void TracedPass::filter_block(std::size_t stage, std::uint32_t rows, std::uint32_t samples,
                              FunctionRef<Val<float>(std::uint32_t, int)> field,
                              FunctionRef<void(std::uint32_t, Known&)> done, const Sums& carried) const {
  const Reach reach = pass_.reach(stage);
  const std::vector<const Node*>& nodes = pass_.stages[stage].filters;
  std::map<Sums::key_type, std::vector<Value>> states;
  // In the order of the nodes, not of their addresses, so that every process generates the same code.
  const auto for_each_carried = [&](const auto& visit) {
    for (const Node* node : nodes) {
      for (const auto& [key, sum] : carried) {
        if (std::get<0>(key) == node) std::apply([&](auto... parts) { visit(sum, parts...); }, key);
      }
    }
  };
  for_each_carried([&](Place sum, const Node* node, std::uint32_t result, std::uint32_t i) {
    states[{node, result, i}] = {sum.load()};
  });
  const std::uint32_t skipped = carried.empty() ? 0 : reach.rows();
  for (std::uint32_t row = skipped; row < rows + reach.rows(); ++row) {
    const auto read = [&](int sample) { return field(row - skipped, sample); };
    CachedRow cached(read);
    for (const Node* node : nodes) {
      const TracedFilter& filter = filters_.at(node);
      const Axis& axis = filter.filter().y;
      for (std::uint32_t result = 0; result < rows + skipped; ++result) {
        const std::uint32_t window_row = row - (result + reach.up - axis.anchor);
        for (std::uint32_t i = 0; i < samples && window_row < axis.size; ++i) {
          filter.add_row(states[{node, result, i}], window_row, cached, static_cast<int>(i));
        }
      }
    }
    if (row < reach.rows()) continue;
    const std::uint32_t complete = row - reach.rows();
    Known filtered;
    for (const Node* node : nodes) {
      for (std::uint32_t i = 0; i < samples; ++i) {
        filtered[node].push_back(filters_.at(node).finish(states[{node, complete, i}]));
      }
    }
    done(complete, filtered);
  }
  for_each_carried([&](Place sum, const Node* node, std::uint32_t result, std::uint32_t i) {
    sum.store(states.at({node, rows + result, i})[0]);
  });
}

std::vector<Value> TracedPass::samples_of(std::size_t output, Known& filtered, const Spot& spot) const {
  const Node* node = pass_.outputs[output].node;
  const Floats& values = evaluate_at(node, filtered, spot, width * pass_.shape().channels, height);
  return outputs_[output].to_samples(values, node->within_bytes);
}

void TracedPass::store(Known& filtered, const Spot& spot, const Uint& end, std::uint32_t alignment) const {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Uint first = outputs_[i].index(plane, spot.row, spot.column) / alignment * alignment;
    outputs_[i].store_run(first, spot.column, end, samples_of(i, filtered, spot));
  }
}

}  // namespace weft::image
