// A separable filter in one pass, for a CPU. A group is one vector wide and takes a band of the image, a batch of rows
// at a time: it sweeps along the batch filtering downwards, into lines that stay in its cache, then filters those
// across.
#include <algorithm>

#include "api/kernel_cache.hpp"
#include "image/parts.hpp"
#include "image/separable.hpp"

namespace weft::image {
namespace {

/// All that the kernel's code depends on. A column is one sample, or with alpha one pixel.
struct Plan {
  Layout source;
  Layout destination;
  std::uint32_t channels;
  bool alpha;
  std::uint32_t radius;
  std::uint32_t threads;
  BandShape band;

  std::uint32_t column_samples() const { return alpha ? channels : 1; }
  std::uint32_t pixel_columns() const { return channels / column_samples(); }
  /// In columns, and whole vectors.
  std::uint32_t halo() const { return divide_up(radius * pixel_columns(), threads) * threads; }
  std::uint32_t line_length() const { return band.columns + (2 * halo()); }
  /// The source rows that a batch reads.
  std::uint32_t window() const { return band.batch + (2 * radius); }
};

class BandFilter {
 public:
  explicit BandFilter(const Plan& plan) : plan_(plan) {}

  void run() const {
    const Uint top = t_.group_id3().y * band_rows_;
    const Uint bottom = min(top + band_rows_, height_);
    for_(top, bottom, plan_.band.batch, [&](const Uint& row) {
      find_source_rows(row);
      barrier();
      for_each_vector(right_ - left_ + (2 * plan_.halo()), [&](const Uint& place) { filter_down_at(place); });
      barrier();
      for_(0, min(plan_.band.batch, bottom - row), [&](const Uint& line) { filter_across(line, row + line); });
    });
  }

 private:
  /// Counting in vectors shows the compiler that each place is a multiple of their size.
  void for_each_vector(const Uint& columns, FunctionRef<void(const Uint&)> body) const {
    for_(0, divide_up(columns, plan_.threads), [&](const Uint& i) { body(i * plan_.threads); });
  }

  /// Where sample `sample` of a column is, in the line for one row of the batch.
  Uint in_line(const Uint& line, std::uint32_t sample, const Uint& place) const {
    return (((line * plan_.column_samples()) + sample) * plan_.line_length()) + place + t_.thread_id();
  }

  void find_source_rows(const Uint& first) const {
    for_(t_.thread_id(), plan_.window(), plan_.threads, [&](const Uint& i) {
      row_starts_.unchecked(i) = source_.index(fold(cast<std::int32_t>(first - plan_.radius + i), height_, border_), 0);
    });
  }

  Floats load_column(const Uint& window_row, const Uint& column) const {
    const Uint first = row_starts_.unchecked(window_row) + (column * plan_.column_samples());
    Floats samples;
    for (std::uint32_t i = 0; i < plan_.column_samples(); ++i) samples.push_back(to_float(source_.load(first + i)));
    return plan_.alpha ? weigh_by_alpha(samples, plan_.channels) : samples;
  }

  void filter_down_at(const Uint& place) const {
    const Uint first = left_ + place - plan_.halo();
    if_((first < columns_) & (first + plan_.threads <= columns_), [&] {
      filter_down(place, [&](std::uint32_t row) { return load_column(row, first + t_.thread_id()); });
    }).else_([&] { filter_down_at_edge(place, first + t_.thread_id()); });
  }

  /// Gathers are long code, so these go round a loop, and wait in an array.
  void filter_down_at_edge(const Uint& place, const Uint& column) const {
    const auto staged = [&](const Uint& row, std::uint32_t sample) {
      return edge_.unchecked((((row * plan_.column_samples()) + sample) * plan_.threads) + t_.thread_id());
    };
    const Uint folded = fold_column(column, plan_.halo(), plan_.pixel_columns(), width_, border_);
    for_(0, plan_.window(), [&](const Uint& row) {
      const Floats samples = load_column(row, folded);
      for (std::uint32_t i = 0; i < samples.size(); ++i) staged(row, i) = samples[i];
    });
    filter_down(place, [&](std::uint32_t row) {
      Floats samples;
      for (std::uint32_t i = 0; i < plan_.column_samples(); ++i) samples.push_back(staged(row, i));
      return samples;
    });
  }

  /// Reads each row once, and adds it to every sum of the batch that it is a term of.
  void filter_down(const Uint& place, FunctionRef<Floats(std::uint32_t)> column_in_row) const {
    const std::uint32_t samples = plan_.column_samples();
    std::vector<Var<float>> sums(std::size_t{plan_.band.batch} * samples);
    for (std::uint32_t row = 0; row < plan_.window(); ++row) {
      const Floats terms = column_in_row(row);
      for (std::uint32_t i = 0; i < sums.size(); ++i) {
        const std::uint32_t tap = row - (i / samples);
        if (tap >= taps_.size()) continue;
        sums[i] = tap == 0 ? taps_[0] * terms[i % samples] : fma(taps_[tap], terms[i % samples], sums[i]);
      }
    }
    for (std::uint32_t i = 0; i < sums.size(); ++i)
      lines_.unchecked(in_line(i / samples, i % samples, place)) = sums[i];
  }

  void filter_across(const Uint& line, const Uint& row) const {
    const std::uint32_t samples = plan_.column_samples();
    const std::uint32_t leftmost = plan_.halo() - (plan_.radius * plan_.pixel_columns());
    for_each_vector(right_ - left_, [&](const Uint& place) {
      Floats sums;
      for (std::uint32_t i = 0; i < samples; ++i) {
        const Uint first = in_line(line, i, place + leftmost);
        Var<float> sum = taps_[0] * lines_.unchecked(first);
        for (std::uint32_t tap = 1; tap < taps_.size(); ++tap) {
          sum = fma(taps_[tap], lines_.unchecked(first + (tap * plan_.pixel_columns())), sum);
        }
        sums.push_back(sum);
      }
      destination_.store_run(row, (left_ + place + t_.thread_id()) * samples, right_ * samples,
                             plan_.alpha ? divide_by_alpha(sums, samples) : sums, plan_.source.type == Type::u8);
    });
  }

  const Plan& plan_;
  Thread t_;

  // The kernel's parameters, in order.
  Rows source_{plan_.source, false};
  Rows destination_{plan_.destination, true};
  Uint width_ = parameter<Uint>();
  Uint height_ = parameter<Uint>();
  Uint border_ = parameter<Uint>();
  Uint band_rows_ = parameter<Uint>();
  Floats taps_ = symmetric_taps(plan_.radius);

  Uint columns_ = width_ * plan_.pixel_columns();
  Uint left_ = t_.group_id3().x * plan_.band.columns;
  Uint right_ = min(left_ + plan_.band.columns, columns_);
  Shared<std::uint32_t> row_starts_ = Shared<std::uint32_t>::uninitialized(plan_.window());
  Shared<float> edge_ = Shared<float>::uninitialized(plan_.window() * plan_.column_samples() * plan_.threads);
  Shared<float> lines_ = Shared<float>::uninitialized(plan_.band.batch * plan_.column_samples() * plan_.line_length());
};

const AnyKernel& kernel_for(const Plan& plan) {
  const auto& [source, destination, channels, alpha, radius, threads, band] = plan;
  return cached_kernel(
      KernelKind::group, "filter_in_bands",
      {source.key(), destination.key(), channels, alpha ? 1U : 0U, radius, threads, band.columns, band.batch},
      [&] { BandFilter(plan).run(); });
}

}  // namespace

void filter_in_bands(const Step& step, const Image& source, const Image& destination, const BandTuning& tuning) {
  const Plan plan{.source = Layout::of(source, 1),
                  .destination = Layout::of(destination, 1),
                  .channels = source.channels(),
                  .alpha = source.shape().alpha && step.radius() > 0,
                  .radius = step.radius(),
                  .threads = source.device().info().subgroup_size,
                  .band = tuning.band};
  const Grid grid{.threads = {{plan.threads, 1, 1}, 1},
                  .groups = {{divide_up(source.width() * plan.pixel_columns(), plan.band.columns),
                              divide_up(source.height(), tuning.rows), 1},
                             2}};
  kernel_for(plan).launch(
      grid, {source.samples(), plan.source.pitch_argument(source), destination.samples(),
             plan.destination.pitch_argument(destination), static_cast<std::uint32_t>(source.width()),
             static_cast<std::uint32_t>(source.height()), static_cast<std::uint32_t>(step.border), tuning.rows,
             Argument(Type::array_of(Type::f32, plan.radius + 1), step.weights.data())});
}

}  // namespace weft::image
