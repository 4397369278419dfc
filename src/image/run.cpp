#include "image/run.hpp"

#include "image/kernels/kernels.hpp"

namespace weft::image {
namespace {

const Node* stored_under(const Node* node) {
  return node->kind == Node::region ? stored_under(node->inputs[0].get()) : node;
}

/// For each pass, the results of earlier ones that no later one reads.
std::vector<std::vector<const Node*>> last_reads(const std::vector<Pass>& passes) {
  std::unordered_map<const Node*, std::size_t> last;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    for (const Node* image : passes[i].images) last[stored_under(image)] = i;
  }
  std::vector<std::vector<const Node*>> reads(passes.size());
  for (const auto& [node, pass] : last) {
    if (node->kind != Node::source) reads[pass].push_back(node);
  }
  return reads;
}

using Stored = std::unordered_map<const Node*, Image>;

Image image_of(const Node* node, const Stored& stored) {
  if (node->kind == Node::source) return node->image;
  if (node->kind == Node::region)
    return image_of(node->inputs[0].get(), stored).region(node->origin, node->shape.size());
  return stored.at(node);
}

void run_job(const Job& job) {
  const Device owner = job.outputs[0].device();
  const DeviceInfo& device = owner.info();
  const Pass& pass = job.pass;
  if (!pass.fused) {
    const Filter& filter = *pass.nodes[0]->filter;
    if (filter.form == Filter::dense) {
      filter_in_tiles(filter, job.inputs[0], job.outputs[0], dense_tuning(device));
    } else {
      filter_in_columns(filter, job.inputs[0], job.outputs[0]);
    }
  } else if (pass.stages.empty()) {
    map_points(job);
  } else if (device.kind == DeviceKind::host) {
    filter_in_bands(job, band_tuning(device, pass));
  } else {
    filter_in_ribbons(job, ribbon_tuning(device, job));
  }
}

}  // namespace

void run_passes(const std::vector<Pass>& passes, std::span<const Image> destinations) {
  const auto finished = last_reads(passes);
  Stored stored;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    Job job{passes[i]};
    for (const Node* image : job.pass.images) job.inputs.push_back(image_of(image, stored));
    for (const auto& [node, root] : job.pass.outputs) {
      job.outputs.push_back(root ? destinations[*root]
                                 : stored[node] = Image::uninitialized(node->device, Type::f32, node->shape));
    }
    if (job.pass.shape().samples() != 0) run_job(job);
    for (const Node* node : finished[i]) stored.erase(node);
  }
}

Scratch scratch_of(const std::vector<Pass>& passes) {
  const auto finished = last_reads(passes);
  const auto bytes_of = [](const Node* node) { return node->shape.samples() * sizeof(float); };
  Scratch scratch;
  std::size_t held = 0;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const Pass& pass = passes[i];
    const bool turns = !pass.fused && pass.nodes[0]->filter->form == Filter::separable;
    const std::size_t turned = turns ? bytes_of(pass.images[0]) : 0;
    const std::size_t made = pass.outputs[0].root ? 0 : bytes_of(pass.outputs[0].node);
    held += made;
    scratch = {std::max({scratch.largest, turned, made}), std::max(scratch.peak, held + turned)};
    for (const Node* node : finished[i]) held -= bytes_of(node);
  }
  return scratch;
}

void copy_image(const Image& from, const Image& to) {
  if (!from.has_gaps() && !to.has_gaps()) {
    copy(from.samples(), to.samples());
  } else if (from.device() == to.device()) {
    const Chain source(from);
    run_passes(plan_passes({&source.node(), 1}), {&to, 1});
  } else {
    const Image packed = Image::uninitialized((from.has_gaps() ? from : to).device(), from.type(), from.shape());
    copy_image(from, packed);
    copy_image(packed, to);
  }
}

}  // namespace weft::image
