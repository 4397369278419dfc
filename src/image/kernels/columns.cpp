// A separable filter of any size. One kernel filters along an axis that neighbouring threads do not lie on, so they
// always read neighbouring pixels. Down a plane, it writes each column as a row: running it twice filters both axes,
// and turns the image back.
#include "api/kernel_cache.hpp"
#include "image/kernels/parts.hpp"

namespace weft::image {
namespace {

constexpr std::uint32_t column_threads = 128;
constexpr std::uint32_t unrolled_taps = 4;
/// Thousands of like terms in one sum would all round the same way, so each so many have a sum of their own.
constexpr std::uint32_t block_taps = 64;

/// All that the kernel's code depends on.
struct ColumnPlan {
  Layout source;
  Layout destination;
  std::uint32_t channels;
  bool alpha;
  bool fills;
  bool across_planes;
  Op op;

  /// That a thread reads at once: a pixel if it must turn the image, else a sample.
  std::uint32_t samples() const { return across_planes ? 1 : channels; }
  /// How many positions along the axis a thread makes.
  std::uint32_t run() const { return samples() == 1 ? 16 : 8; }
};

class ColumnFilter {
 public:
  explicit ColumnFilter(const ColumnPlan& plan) : plan_(plan) {}

  void run() {
    return_if(column_ >= edges_.columns);
    // The least or the greatest of a NaN and a number is the number.
    const Val<float> nothing = bitcast<float>(Uint(plan_.op == Op::add ? 0U : 0x7fc00000U));
    std::vector<Var<float>> totals(window_.size(), Var<float>(nothing));
    for_(0, plan_.run() - 1, [&](const Uint& i) { slide_to(first_ - anchor_ + i); });
    for_(0, taps_, block_taps, [&](const Uint& block) {
      std::vector<Var<float>> sums(window_.size(), Var<float>(nothing));
      const Uint end = min(block + block_taps, taps_);
      const Uint whole = end - (end % unrolled_taps);
      for_(block, whole, unrolled_taps, [&](const Uint& tap) {
        for (std::uint32_t i = 0; i < unrolled_taps; ++i) add_tap(sums, tap + i);
      });
      for_(whole, end, [&](const Uint& tap) { add_tap(sums, tap); });
      for (std::size_t i = 0; i < sums.size(); ++i) {
        totals[i] = Val<float>(trace::compute(plan_.op, untyped(totals[i]), untyped(sums[i])));
      }
    });
    store(destination_.to_samples({totals.begin(), totals.end()}, false));
  }

 private:
  void slide_to(const Uint& position) {
    const Val<bool> inside = position < (plan_.across_planes ? edges_.depth : edges_.height);
    Var<std::uint32_t> shown = position;
    if_(!inside, [&] { shown = plan_.across_planes ? edges_.fold_plane(position) : edges_.fold_row(position); });
    const Uint first =
        plan_.across_planes ? source_.index(shown, other_, column_) : source_.index(other_, shown, column_);
    const std::size_t kept = window_.size() - plan_.samples();
    for (std::size_t i = 0; i < kept; ++i) window_[i] = window_[i + plan_.samples()];
    for (std::uint32_t i = 0; i < plan_.samples(); ++i) {
      const Val<bool> is_last = (column_ + i) % plan_.channels == plan_.channels - 1;
      window_[kept + i] = edges_.or_fill(to_float(source_.load(first + i)), inside, is_last);
    }
  }

  void add_tap(std::vector<Var<float>>& sums, const Uint& tap) {
    slide_to(first_ - anchor_ + tap + (plan_.run() - 1));
    const Value weight = plan_.op == Op::add ? untyped(weights_.unchecked(tap)) : Value();
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = Val<float>(accumulate(plan_.op, untyped(sums[i]), weight, window_[i]));
    }
  }

  void store(const std::vector<Value>& samples) const {
    if (!plan_.across_planes) {
      const Uint column = first_ * plan_.channels;
      destination_.store_run(destination_.index(other_, t_.global_id3().x, column), column, length_ * plan_.channels,
                             samples);
      return;
    }
    for (std::uint32_t i = 0; i < samples.size(); ++i) {
      if_(first_ + i < length_,
          [&] { destination_.store(destination_.index(first_ + i, other_, column_), samples[i]); });
    }
  }

  const ColumnPlan& plan_;
  Thread t_;

  // The kernel's parameters, in order.
  Rows source_{plan_.source, false};
  Rows destination_{plan_.destination, true};
  Edges edges_{plan_.fills, plan_.alpha, plan_.channels, false};
  Global<const float> weights_ = parameter<Global<const float>>();
  Uint taps_ = parameter<Uint>();
  Uint anchor_ = parameter<Uint>();
  Uint length_ = parameter<Uint>();  // Of the result, along the axis.

  Uint column_ = t_.global_id3().x * plan_.samples();
  Uint first_ = t_.group_id3().y * plan_.run();
  Uint other_ = t_.group_id3().z;  // The plane, or else the row.
  std::vector<Var<float>> window_ = std::vector<Var<float>>(std::size_t{plan_.run()} * plan_.samples());
};

void filter_axis(const Filter& filter, const Axis& axis, const Image& source, const Image& destination) {
  const bool across_planes = &axis == &filter.z;
  const Shape& shape = source.shape();
  const ColumnPlan plan{Layout::of(source, across_planes ? 1 : shape.channels),
                        Layout::of(destination, across_planes ? 1 : 8),
                        shape.channels,
                        shape.alpha,
                        filter.fills(),
                        across_planes,
                        filter.op};
  const std::size_t length = across_planes ? destination.depth() : destination.width();
  Arguments arguments;
  arguments.add_rows(source, plan.source);
  arguments.add_rows(destination, plan.destination);
  arguments.add_edges(filter, shape);
  arguments.add(Buffer<float>(source.device(), axis.weights).untyped());
  arguments.add(axis.size);
  arguments.add(axis.anchor);
  arguments.add(length);
  const AnyKernel& kernel = cached_kernel(KernelKind::group, "filter_in_columns",
                                          {plan.source.key(), plan.destination.key(), plan.channels, plan.alpha,
                                           plan.fills, across_planes, static_cast<std::uint64_t>(plan.op)},
                                          [&] { ColumnFilter(plan).run(); });
  const Extent groups{{divide_up(shape.row_samples() / plan.samples(), column_threads), divide_up(length, plan.run()),
                       across_planes ? shape.height : shape.depth},
                      3};
  arguments.launch(kernel, {.threads = {{column_threads, 1, 1}, 1}, .groups = groups});
}

}  // namespace

void filter_in_columns(const Filter& filter, const Image& source, const Image& destination) {
  if (filter.z.size > 1) {
    filter_axis(filter, filter.z, source, destination);
    return;
  }
  const Shape shape = source.shape().with_size({destination.height(), source.width(), source.depth()});
  const Image turned = Image::uninitialized(source.device(), Type::f32, shape);
  filter_axis(filter, filter.y, source, turned);
  Filter second = filter;
  second.fill = fill_after(filter.y, filter.fill);
  filter_axis(second, second.x, turned, destination);
}

}  // namespace weft::image
