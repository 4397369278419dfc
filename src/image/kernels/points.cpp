// A pass with no filter in it: functions of single pixels, conversions and copies.
#include "api/kernel_cache.hpp"
#include "image/kernels/traced_pass.hpp"

namespace weft::image {
namespace {

constexpr std::uint32_t threads = 128;

/// A column is a sample, or a pixel if the pass needs them whole.
struct PointPlan {
  const Job& job;
  bool whole_pixels;
  std::uint32_t run;  ///< Of columns, that a thread makes.

  std::uint32_t run_samples(const Shape& shape) const { return whole_pixels ? run * shape.channels : run; }
  /// A multiple of every image's run of samples that matters to alignment.
  std::uint32_t unit() const { return whole_pixels ? 4 * run : run; }
};

void point_kernel(const PointPlan& plan) {
  const Thread t;
  const Pass& pass = plan.job.pass;
  const TracedPass traced(plan.job, plan.unit());
  const Uint row = t.group_id3().y;
  const auto column_in = [&](const Shape& shape) { return t.global_id3().x * plan.run_samples(shape); };

  Known known;
  const auto load = [&](std::size_t i) {
    const Shape& shape = pass.images[i]->shape;
    const Rows& image = traced.input(i);
    return image.load_run(image.index(traced.plane, row, column_in(shape)), column_in(shape),
                          traced.width * shape.channels, plan.run_samples(shape));
  };
  const Uint column = column_in(pass.shape());
  for (std::size_t i = 0; i < pass.outputs.size(); ++i) {
    const Node* node = pass.outputs[i].node;
    const Rows& image = traced.output(i);
    image.store_run(image.index(traced.plane, row, column), column, traced.width * pass.shape().channels,
                    image.to_samples(traced.evaluate(node, known, load), node->within_bytes));
  }
}

}  // namespace

void map_points(const Job& job) {
  const Shape& shape = job.pass.shape();
  const bool whole_pixels = job.pass.needs_whole_pixels();
  // A GPU's thread wants wide accesses, and a CPU's lanes want neighbouring ones.
  const bool on_cpu = job.outputs[0].device().info().kind == DeviceKind::host;
  const PointPlan plan{job, whole_pixels, on_cpu || (whole_pixels && shape.channels == 4) ? 1U : 4U};
  const AnyKernel& kernel = cached_kernel(KernelKind::group, "map_points",
                                          {TracedPass::key(job, plan.unit()), plan.run}, [&] { point_kernel(plan); });
  const std::size_t groups = divide_up(shape.row_samples(), threads * plan.run_samples(shape));
  TracedPass::arguments(job, plan.unit())
      .launch(kernel, {.threads = {{threads, 1, 1}, 1}, .groups = {{groups, shape.height, shape.depth}, 3}});
}

}  // namespace weft::image
