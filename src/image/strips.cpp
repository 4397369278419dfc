// A separable filter in one pass. Each group walks down a strip of the image, a batch of rows at a time.
// A thread filters its own few columns downwards, in registers. The results meet in group memory, where threads
// filter them across, while the next batches are on their way from memory.
#include <algorithm>

#include "api/kernel_cache.hpp"
#include "image/parts.hpp"
#include "image/separable.hpp"

namespace weft::image {
namespace {

/// All that the kernel's code depends on.
struct Plan {
  Type::Kind source;
  bool whole_words;  ///< In every row, a thread's columns are aligned words, all inside the image or all outside.
  Layout destination;
  std::uint32_t channels;
  bool alpha;
  std::uint32_t radius;
  TileShape tile;

  std::uint32_t halo() const { return halo_samples(radius, channels); }
  /// A thread's share of a row.
  Type samples() const { return Type::array_of(source, tile.columns); }
  /// The same, as it is read and as it waits in registers.
  Type fetched() const {
    return whole_words ? Type::array_of(Type::u32, static_cast<std::uint32_t>(samples().size() / 4)) : samples();
  }
  Layout source_layout() const { return {fetched().part(0).kind(), whole_words ? fetched().parts() : 1}; }
};

/// The kernel's parameters, in order.
struct Parameters {
  explicit Parameters(const Plan& plan) : source(plan.source_layout(), false), destination(plan.destination, true) {
    const Value weights = trace::parameter(ParameterKind::value, Type::array_of(Type::f32, plan.radius + 1)).load();
    for (std::uint32_t i = 0; i <= 2 * plan.radius; ++i) {
      taps.emplace_back(weights.part(std::max(i, plan.radius) - std::min(i, plan.radius)));
    }
  }

  Rows source;
  Rows destination;
  Uint width = parameter<Uint>();
  Uint height = parameter<Uint>();
  Uint border = parameter<Uint>();
  Uint strip_runs = parameter<Uint>();
  Uint strip_rows = parameter<Uint>();
  Floats taps;
};

/// The part of the result that a group writes.
struct Strip {
  Uint left;  ///< In samples, as is `right`.
  Uint right;
  Uint top;
  Uint rows;
};

Strip find_strip(Thread t, const Plan& plan, const Parameters& in) {
  const Uint width = in.strip_runs * plan.tile.run;
  const Uint left = t.group_id3().x * width;
  const Uint top = t.group_id3().y * in.strip_rows;
  return {left, min(left + width, in.width * plan.channels), top, min(in.strip_rows, in.height - top)};
}

/// The columns of the image that a thread's columns of the tile show.
std::vector<Uint> find_columns(Thread t, const Plan& plan, const Parameters& in, const Strip& strip) {
  const Uint mine = strip.left + (t.thread_id() * plan.tile.columns);
  // Threads past the halo all read the first columns, which costs the least.
  const Uint first = select(mine < strip.right + (2 * plan.halo()), mine - plan.halo(), 0U);
  std::vector<Uint> columns;
  for (std::uint32_t i = 0; i < plan.tile.columns; ++i) {
    const Uint shifted = first + i + (plan.halo() * plan.channels);  // By whole pixels, so that none is negative.
    const Int pixel = cast<std::int32_t>((shifted / plan.channels) - plan.halo());
    columns.push_back((fold(pixel, in.width, in.border) * plan.channels) + (shifted % plan.channels));
  }
  return columns;
}

/// Holds a tile's worth of rows of a thread's columns. Nothing waits for a fetch until a row is asked for.
class Batch {
 public:
  Batch(const Plan& plan, const Parameters& in, const std::vector<Uint>& columns) : plan_(plan), in_(in) {
    const Type fetched = plan.fetched();
    for (std::uint32_t i = 0; i < fetched.parts(); ++i) {
      offsets_.push_back(plan.whole_words ? (columns[0] / plan.tile.columns * fetched.parts()) + i : columns[i]);
    }
    for (std::uint32_t i = 0; i < plan.tile.rows; ++i) held_.push_back(trace::variable(trace::zero(fetched)));
  }

  /// `top` has wrapped around if it is above the image.
  void fetch(const Uint& top) const {
    std::vector<Var<std::uint32_t>> rows(held_.size());
    for (std::uint32_t i = 0; i < rows.size(); ++i) rows[i] = top + i;
    if_((top >= in_.height) | (top + plan_.tile.rows > in_.height), [&] {
      for (auto& row : rows) row = fold(cast<std::int32_t>(row), in_.height, in_.border);
    });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::vector<Value> parts;
      for (const Uint& offset : offsets_) parts.push_back(in_.source.load(in_.source.index(rows[i], offset)));
      held_[i].store(trace::compose(plan_.fetched(), parts));
    }
  }

  Floats row(std::uint32_t i) const {
    const Value held = held_[i].load();
    Floats samples;
    for (const Value sample : trace::scalars_of(plan_.whole_words ? trace::bitcast(held, plan_.samples()) : held)) {
      samples.push_back(to_float(sample));
    }
    return plan_.alpha ? weigh_by_alpha(samples, plan_.channels) : samples;
  }

 private:
  const Plan& plan_;
  const Parameters& in_;
  std::vector<Uint> offsets_;
  std::vector<Place> held_;
};

/// Filters a column a sample at a time. Each sample joins every sum that it is a term of, and completes the oldest.
/// A sum moves up a place as it is added to, so a loop over rows neither copies registers nor needs unrolling.
class RunningFilter {
 public:
  explicit RunningFilter(const Floats& taps) : taps_(taps), sums_(taps.size() - 1) {}

  /// Gives the result for the row `radius` above this one.
  Val<float> push(const Val<float>& sample) {
    const auto sum = [&](std::size_t i) { return i == 0 ? taps_[0] * sample : fma(taps_[i], sample, sums_[i - 1]); };
    const Val<float> complete = sum(sums_.size());
    for (std::size_t i = sums_.size(); i-- > 0;) sums_[i] = sum(i);
    return complete;
  }

 private:
  const Floats& taps_;
  std::vector<Var<float>> sums_;
};

void filter_down(Thread t, const Plan& plan, const Batch& batch, std::span<RunningFilter> filters,
                 const Shared<float>& tile) {
  const Uint mine = t.thread_id() * plan.tile.columns;
  for (std::uint32_t row = 0; row < plan.tile.rows; ++row) {
    const Floats samples = batch.row(row);
    Floats results;
    for (std::uint32_t i = 0; i < filters.size(); ++i) results.push_back(filters[i].push(samples[i]));
    for (std::uint32_t i = 0; i < filters.size(); ++i) {
      tile.unchecked(mine + (row * plan.tile.pitch()) + i) = results[i];
    }
  }
}

/// Whole words cannot be mirrored as they are fetched. So where a tile passes the left or right edge, its columns
/// outside the image are copied from those inside. A branch around each fetch would stall those in flight.
void mend_edges(Thread t, const Plan& plan, const Parameters& in, const Strip& strip, const Shared<float>& tile,
                const std::vector<Uint>& columns) {
  // These count from the tile's first column.
  const Uint mine = t.thread_id() * plan.tile.columns;
  const Uint begin = plan.halo() - min(strip.left, plan.halo());
  const Uint end = min((in.width * plan.channels) + plan.halo() - strip.left, plan.tile.span());
  const Uint needed = strip.right - strip.left + (2 * plan.halo());

  if_(((begin > 0) | (end < needed)) & (in.border != static_cast<std::uint32_t>(Border::wrap)), [&] {
    if_((mine < begin) | ((mine >= end) & (mine < needed)), [&] {
      for (std::uint32_t i = 0; i < columns.size(); ++i) {
        // Only padding that no result depends on can show a column beyond the tile.
        const Uint shown = clamp(columns[i] + plan.halo() - strip.left, begin, end - 1);
        for (std::uint32_t row = 0; row < plan.tile.rows; ++row) {
          const std::uint32_t start = row * plan.tile.pitch();
          tile.unchecked(start + mine + i) = tile.unchecked(start + shown);
        }
      }
    });
    barrier();
  });
}

/// The results for a run of samples whose halo starts at `first` in group memory.
Floats filter_run(const Plan& plan, const Floats& taps, const Shared<float>& tile, const Uint& first) {
  Floats window;
  for (std::uint32_t i = 0; i < plan.tile.run + (2 * plan.halo()); ++i) window.push_back(tile.unchecked(first + i));
  Floats results;
  for (std::size_t i = 0; i < plan.tile.run; ++i) {
    const std::size_t leftmost = i + plan.halo() - (std::size_t{plan.radius} * plan.channels);
    Var<float> sum = taps[0] * window[leftmost];
    for (std::size_t tap = 1; tap < taps.size(); ++tap) {
      sum = fma(taps[tap], window[leftmost + (tap * plan.channels)], sum);
    }
    results.push_back(sum);
  }
  return plan.alpha ? divide_by_alpha(results, plan.channels) : results;
}

/// The tile's first row is row `first_row` of the strip. That has wrapped around while the filters are still filling.
void filter_across(Thread t, const Plan& plan, const Parameters& in, const Strip& strip, const Shared<float>& tile,
                   const Uint& first_row) {
  const TileShape& shape = plan.tile;
  // Neighbouring threads take `stack` rows in turn, so that their 16-byte reads fall in different banks.
  const std::uint32_t stack = shape.run / 4;
  const std::uint32_t runs_in_row = shape.span() / shape.run;
  const Uint my_row = (t.thread_id() % stack) + (t.thread_id() / (stack * runs_in_row) * stack);
  const Uint my_column = t.thread_id() / stack % runs_in_row * shape.run;
  const bool in_range = plan.source == Type::u8;  // A mean of bytes, with rounding errors far below a half.

  for (std::uint32_t pass = 0; pass < shape.rows; pass += shape.threads / runs_in_row) {
    const Uint row = my_row + pass;
    if_((first_row + row < strip.rows) & (strip.left + my_column < strip.right), [&] {
      const Floats run = filter_run(plan, in.taps, tile, (row * shape.pitch()) + my_column);
      in.destination.store_run(strip.top + first_row + row, strip.left + my_column, strip.right, run, in_range);
    });
  }
}

void strip_kernel(const Plan& plan) {
  const Thread t;
  const TileShape& shape = plan.tile;
  const Parameters in(plan);
  const Strip strip = find_strip(t, plan, in);
  const auto tile = Shared<float>::uninitialized(shape.shared_floats());
  const std::vector<Uint> columns = find_columns(t, plan, in, strip);
  std::vector<RunningFilter> filters(shape.columns, RunningFilter(in.taps));

  // Rows count from the first that the strip reads. Fetches past the last repeat it, which is cheaper than a branch.
  const Uint rounds = divide_up(strip.rows + (2 * plan.radius), shape.round_rows());
  const auto fetch = [&](const Batch& batch, const Uint& row) {
    batch.fetch(strip.top - plan.radius + min(row, (rounds * shape.round_rows()) - shape.rows));
  };
  std::vector<Batch> batches;
  for (std::uint32_t i = 0; i < shape.ahead; ++i) fetch(batches.emplace_back(plan, in, columns), i * shape.rows);

  for_(0, rounds, [&](const Uint& round) {
    for (std::uint32_t i = 0; i < shape.ahead; ++i) {
      const Uint row = (round * shape.round_rows()) + (i * shape.rows);
      filter_down(t, plan, batches[i], filters, tile);
      fetch(batches[i], row + shape.round_rows());
      barrier();
      if (plan.whole_words && plan.radius > 0) mend_edges(t, plan, in, strip, tile, columns);
      filter_across(t, plan, in, strip, tile, row - (2 * plan.radius));
      barrier();
    }
  });
}

const AnyKernel& kernel_for(const Plan& plan) {
  const auto& [source, whole_words, destination, channels, alpha, radius, tile] = plan;
  const auto& [threads, columns, run, rows, ahead] = tile;
  return cached_kernel(
      KernelKind::group, "filter_in_strips",
      {source, whole_words, destination.key(), channels, alpha, radius, threads, columns, run, rows, ahead},
      [&] { strip_kernel(plan); });
}

bool in_whole_words(const Image& source, std::uint32_t columns) {
  return columns > 1 && columns * source.type().size() % 4 == 0 && source.samples().byte_offset() % 4 == 0 &&
         source.pitch() % columns == 0 && source.shape().row_samples() % columns == 0;
}

}  // namespace

void filter_in_strips(const Step& step, const Image& source, const Image& destination, const StripTuning& tuning) {
  const TileShape& shape = tuning.tile;
  const Plan plan{.source = source.type().kind(),
                  .whole_words = in_whole_words(source, shape.columns),
                  .destination = Layout::of(destination, shape.run),
                  .channels = source.channels(),
                  .alpha = source.shape().alpha && step.radius() > 0,
                  .radius = step.radius(),
                  .tile = shape};
  const std::uint32_t strip_width = (shape.span() - 2 * plan.halo()) / tuning.alignment * tuning.alignment;
  const std::uint32_t rounds = divide_up(tuning.rows + (2 * plan.radius), shape.round_rows());
  const std::uint32_t strip_rows = (rounds * shape.round_rows()) - (2 * plan.radius);
  const Grid grid{
      .threads = {{shape.threads, 1, 1}, 1},
      .groups = {{divide_up(source.shape().row_samples(), strip_width), divide_up(source.height(), strip_rows), 1}, 2}};
  const AnySlice fetched = plan.whole_words ? source.samples().bitcast(Type::u32) : source.samples();
  const auto source_pitch = static_cast<std::uint32_t>(source.pitch() / (plan.whole_words ? shape.columns : 1));
  kernel_for(plan).launch(grid,
                          {fetched, source_pitch, destination.samples(), plan.destination.pitch_argument(destination),
                           static_cast<std::uint32_t>(source.width()), static_cast<std::uint32_t>(source.height()),
                           static_cast<std::uint32_t>(step.border), strip_width / shape.run, strip_rows,
                           Argument(Type::array_of(Type::f32, plan.radius + 1), step.weights.data())});
}

}  // namespace weft::image
