#include "image/fusion.hpp"

#include <algorithm>
#include <set>

#include "image/kernels/kernels.hpp"

namespace weft::image {
namespace {

// These bound a kernel's length and its parameters.
constexpr std::size_t max_nodes = 24;
constexpr std::size_t max_outputs = 8;

/// Where a node's value is needed.
struct Site {
  static constexpr std::size_t memory = SIZE_MAX;

  std::size_t pass = memory;
  std::size_t later_stages = 0;  ///< That have yet to run there.

  friend auto operator<=>(const Site&, const Site&) = default;
};

bool is_valid(const Pass& pass) {
  if (pass.nodes.size() > max_nodes) return false;
  if (pass.stages.empty()) return true;
  // Threads hold 2 or 4 samples, which are never whole pixels of 3.
  const std::uint32_t channels = pass.shape().channels;
  if (channels == 3 && pass.needs_whole_pixels()) return false;
  for (const Node* node : pass.nodes) {
    if (node->inputs[0]->shape.channels != channels) return false;
  }
  for (const Stage& stage : pass.stages) {
    const Filter& first = stage.filter();
    // A group holds nothing of a computed field's far side.
    if (&stage != pass.stages.data() && first.border == Border::wrap) return false;
    for (const Node* node : stage.filters) {
      const Filter& filter = *node->filter;
      if (node->inputs[0].get() != stage.field() || filter.z.size > 1) return false;
      if (filter.border != first.border || (filter.fills() && filter.fill != first.fill)) return false;
    }
  }
  return pays_to_fuse(pass.nodes[0]->device.info(), pass);
}

/// Goes from the roots to the sources. A node joins the one place that needs it, if it can, and else starts a pass.
class Planner {
 public:
  explicit Planner(std::span<const NodePointer> roots) {
    for (std::size_t i = 0; i < roots.size(); ++i) add_root(roots[i].get(), i);
    const std::vector<const Node*> nodes = in_order(roots);
    std::for_each(nodes.rbegin(), nodes.rend(), [&](const Node* node) { place(node); });
  }

  std::vector<Pass> passes() && {
    std::erase_if(passes_, [](const Pass& pass) { return pass.outputs.empty(); });
    std::ranges::reverse(passes_);
    return std::move(passes_);
  }

 private:
  void add_root(const Node* node, std::size_t root) {
    auto pass = std::ranges::find_if(
        passes_, [&](const Pass& other) { return other.shape() == node->shape && other.outputs.size() < max_outputs; });
    if (pass == passes_.end()) pass = passes_.insert(pass, Pass{});
    pass->outputs.push_back({node, root});
    needs_[node].push_back({static_cast<std::size_t>(pass - passes_.begin())});
  }

  void place(const Node* node) {
    const std::vector<Site> needs = std::move(needs_[node]);
    const std::set<Site> sites(needs.begin(), needs.end());
    if (!node->is_view() && sites.size() == 1 && join(node, needs[0])) return;

    const std::optional<std::size_t> root =
        node->is_view() || needs.size() > 1 ? std::nullopt : take_root(node, needs[0]);
    for (const Site& site : sites) {
      if (root || site.pass == Site::memory) continue;
      std::vector<const Node*>& images = passes_[site.pass].images;
      if (!std::ranges::contains(images, node)) images.push_back(node);
    }
    if (node->kind == Node::region) needs_[node->inputs[0].get()].emplace_back();
    if (!node->is_view()) start_pass({node, root});
  }

  /// A root that nothing else needs can go straight to its destination.
  std::optional<std::size_t> take_root(const Node* node, const Site& site) {
    if (site.pass == Site::memory) return std::nullopt;
    std::vector<Output>& outputs = passes_[site.pass].outputs;
    const auto found = std::ranges::find(outputs, node, &Output::node);
    if (found == outputs.end()) return std::nullopt;
    const std::optional<std::size_t> root = found->root;
    outputs.erase(found);
    return root;
  }

  void start_pass(const Output& output) {
    passes_.push_back({{output}});
    if (join(output.node, {passes_.size() - 1})) return;
    const Node* input = output.node->inputs[0].get();
    passes_.back() = {.outputs = {output}, .nodes = {output.node}, .images = {input}, .fused = false};
    needs_[input].emplace_back();
  }

  bool join(const Node* node, Site site) {
    if (site.pass == Site::memory) return false;
    Pass pass = passes_[site.pass];
    pass.nodes.push_back(node);
    if (node->kind == Node::window) {
      if (site.later_stages == pass.stages.size()) pass.stages.emplace(pass.stages.begin());
      pass.stages[pass.stages.size() - ++site.later_stages].filters.push_back(node);
    }
    if (!is_valid(pass)) return false;
    passes_[site.pass] = std::move(pass);
    for (const NodePointer& input : node->inputs) needs_[input.get()].push_back(site);
    return true;
  }

  std::vector<Pass> passes_;
  std::unordered_map<const Node*, std::vector<Site>> needs_;
};

}  // namespace

bool Pass::needs_whole_pixels() const { return std::ranges::any_of(nodes, &Node::needs_whole_pixels); }

bool Pass::is_streamed(std::size_t stage) const {
  return stage == 0 && stages[0].filters.size() == 1 && stages[0].filter().form == Filter::separable;
}

Reach Pass::reach(std::size_t stage) const {
  Reach reach;
  for (const Node* node : stages[stage].filters) {
    const Filter& filter = *node->filter;
    // Folding brings a position no further from any pixel inside than it was. The first field's rows are folded as
    // they are read.
    const bool folds_rows = filter.folds() && stage > 0;
    reach.left = std::max(reach.left, filter.folds() ? filter.x.radius() : filter.x.anchor);
    reach.right = std::max(reach.right, filter.folds() ? filter.x.radius() : filter.x.after());
    reach.up = std::max(reach.up, folds_rows ? filter.y.radius() : filter.y.anchor);
    reach.down = std::max(reach.down, folds_rows ? filter.y.radius() : filter.y.after());
  }
  return reach;
}

Reach Pass::margin(std::size_t first, std::uint32_t pixel_columns, std::uint32_t unit) const {
  Reach total;
  for (std::size_t stage = first; stage < stages.size(); ++stage) {
    const Reach own = reach(stage);
    total.left += divide_up(own.left * pixel_columns, unit) * unit;
    total.right += divide_up(own.right * pixel_columns, unit) * unit;
    total.up += own.up;
    total.down += own.down;
  }
  return total;
}

std::vector<std::size_t> Pass::first_images() const {
  std::vector<const Node*> needed{stages[0].field()};
  for (const Node* node : nodes) {
    if (!std::ranges::contains(needed, node)) continue;
    for (const NodePointer& input : node->inputs) needed.push_back(input.get());
  }
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (std::ranges::contains(needed, images[i])) places.push_back(i);
  }
  return places;
}

std::vector<Pass> plan_passes(std::span<const NodePointer> roots) { return Planner(roots).passes(); }

}  // namespace weft::image
