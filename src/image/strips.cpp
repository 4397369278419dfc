// A separable filter in one pass. Each group walks down a strip of the image, a batch of rows at a time.
// A thread filters its own few columns downwards, in registers. The results meet in group memory, where threads
// filter them across, while the next batch is on its way from memory.
#include <algorithm>

#include "api/kernel_cache.hpp"
#include "image/parts.hpp"
#include "image/separable.hpp"

namespace weft::image {
namespace {

/// All that the kernel's code depends on.
struct Plan {
  Layout source;
  Layout destination;
  bool packed;  ///< A thread's narrow samples are read, and wait their turn, as whole words.
  std::uint32_t channels;
  bool alpha;
  std::uint32_t radius;
  TileShape tile;

  std::uint32_t halo() const { return halo_samples(radius, channels); }
};

/// The kernel's parameters, in order.
struct Parameters {
  explicit Parameters(const Plan& plan)
      : source(plan.source, false),
        words(trace::parameter(ParameterKind::global, plan.packed ? Type::u32 : plan.source.type)),
        destination(plan.destination, true),
        taps(symmetric_taps(plan.radius)) {}

  Rows source;
  Place words;  ///< The source again.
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

/// Holds one batch of rows of a thread's columns. Nothing waits for a fetch until a row is asked for.
class Batch {
 public:
  Batch(Thread t, const Plan& plan, const Parameters& in, const Strip& strip)
      : plan_(plan),
        in_(in),
        row_type_(Type::array_of(plan.source.type, plan.tile.columns)),
        first_column_(first_column(t, plan, strip)) {
    for (std::uint32_t i = 0; i < plan.tile.columns; ++i) {
      folded_columns_.push_back(fold_column(first_column_ + i, plan.halo(), plan.channels, in.width, in.border));
    }
    const Type held = plan.packed ? Type::array_of(Type::u32, words_per_row()) : row_type_;
    for (std::uint32_t i = 0; i < plan.tile.rows; ++i) held_.push_back(trace::variable(trace::zero(held)));
  }

  void fetch(const Uint& top) const {
    std::vector<Var<std::uint32_t>> rows(held_.size());
    for (std::uint32_t i = 0; i < rows.size(); ++i) rows[i] = top + i;
    if_(!inside(top, plan_.tile.rows, in_.height), [&] {
      for (auto& row : rows) row = fold(cast<std::int32_t>(row), in_.height, in_.border);
    });
    if_(inside(first_column_, plan_.tile.columns, in_.width * plan_.channels), [&] {
      for (std::size_t i = 0; i < rows.size(); ++i) held_[i].store(load_neighbours(rows[i]));
    }).else_([&] {
      for (std::size_t i = 0; i < rows.size(); ++i) held_[i].store(load_folded(rows[i]));
    });
  }

  Floats row(std::uint32_t i) const {
    const Value held = held_[i].load();
    Floats samples;
    for (const Value sample : trace::scalars_of(plan_.packed ? trace::bitcast(held, row_type_) : held)) {
      samples.push_back(to_float(sample));
    }
    return plan_.alpha ? weigh_by_alpha(samples, plan_.channels) : samples;
  }

 private:
  /// Positions before the image have wrapped around. Threads past the halo read column 0, which costs the least.
  static Uint first_column(Thread t, const Plan& plan, const Strip& strip) {
    const std::uint32_t columns = plan.tile.columns;
    const Uint shifted = strip.left + (t.thread_id() * columns);
    return select(shifted < strip.right + (2 * plan.halo()), (shifted - plan.halo()) / columns, 0U) * columns;
  }
  static Val<bool> inside(const Uint& first, std::uint32_t count, const Uint& size) {
    return (first < size) & (first + count <= size);
  }
  std::uint32_t words_per_row() const { return static_cast<std::uint32_t>(row_type_.size() / 4); }

  Value load_neighbours(const Uint& row) const {
    const Type type = held_[0].type();
    const Uint index = in_.source.index(row, first_column_);
    const Uint first = plan_.packed ? index / plan_.tile.columns * words_per_row() : index;
    std::vector<Value> parts;
    for (std::uint32_t i = 0; i < type.parts(); ++i) parts.push_back(in_.words.element(untyped(first + i)).load());
    return trace::compose(type, parts);
  }

  Value load_folded(const Uint& row) const {
    std::vector<Value> samples;
    for (const Uint& column : folded_columns_) samples.push_back(in_.source.load(in_.source.index(row, column)));
    const Value whole = trace::compose(row_type_, samples);
    return plan_.packed ? trace::bitcast(whole, held_[0].type()) : whole;
  }

  const Plan& plan_;
  const Parameters& in_;
  Type row_type_;
  Uint first_column_;
  std::vector<Uint> folded_columns_;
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

/// A batch of rows in group memory.
struct Tile {
  Shared<float> floats;
  Uint first;
};

void filter_down(Thread t, const Plan& plan, const Batch& batch, std::span<RunningFilter> filters, const Tile& tile) {
  const Uint mine = tile.first + (t.thread_id() * plan.tile.columns);
  for (std::uint32_t row = 0; row < plan.tile.rows; ++row) {
    const Floats samples = batch.row(row);
    Floats results;
    for (std::uint32_t i = 0; i < filters.size(); ++i) results.push_back(filters[i].push(samples[i]));
    for (std::uint32_t i = 0; i < filters.size(); ++i) {
      tile.floats.unchecked(mine + (row * plan.tile.pitch()) + i) = results[i];
    }
  }
}

/// The results for a run of samples whose halo starts at `first` in group memory.
Floats filter_run(const Plan& plan, const Floats& taps, const Shared<float>& floats, const Uint& first) {
  Floats window;
  for (std::uint32_t i = 0; i < plan.tile.run + (2 * plan.halo()); ++i) window.push_back(floats.unchecked(first + i));
  Floats results;
  for (std::size_t i = 0; i < plan.tile.run; ++i) {
    const std::size_t leftmost = i + plan.halo() - (std::size_t{plan.radius} * plan.channels);
    Var<float> sum = taps[0] * window[leftmost];
    for (std::size_t tap = 1; tap < taps.size(); ++tap)
      sum = fma(taps[tap], window[leftmost + (tap * plan.channels)], sum);
    results.push_back(sum);
  }
  return plan.alpha ? divide_by_alpha(results, plan.channels) : results;
}

/// The tile's first row is row `first_row` of the strip. That has wrapped around while the filters are still filling.
void filter_across(Thread t, const Plan& plan, const Parameters& in, const Strip& strip, const Tile& tile,
                   const Uint& first_row) {
  const TileShape& shape = plan.tile;
  // Neighbouring threads take `stack` rows in turn, so that their 16-byte reads fall in different banks.
  const std::uint32_t stack = shape.run / 4;
  const std::uint32_t runs_in_row = shape.span() / shape.run;
  const Uint my_row = (t.thread_id() % stack) + (t.thread_id() / (stack * runs_in_row) * stack);
  const Uint my_column = t.thread_id() / stack % runs_in_row * shape.run;
  const bool in_range = plan.source.type == Type::u8;  // A mean of bytes, with rounding errors far below a half.

  for (std::uint32_t pass = 0; pass < shape.rows; pass += shape.threads / runs_in_row) {
    const Uint row = my_row + pass;
    if_((first_row + row < strip.rows) & (strip.left + my_column < strip.right), [&] {
      const Floats run = filter_run(plan, in.taps, tile.floats, tile.first + (row * shape.pitch()) + my_column);
      in.destination.store_run(strip.top + first_row + row, strip.left + my_column, strip.right, run, in_range);
    });
  }
}

void strip_kernel(const Plan& plan) {
  const Thread t;
  const TileShape& shape = plan.tile;
  const Parameters in(plan);
  const Strip strip = find_strip(t, plan, in);
  const auto tiles = Shared<float>::uninitialized(shape.shared_floats());
  const Batch batch(t, plan, in, strip);
  std::vector<RunningFilter> filters(shape.columns, RunningFilter(in.taps));

  const Uint first_read = strip.top - plan.radius;
  const Uint batches = divide_up(strip.rows + (2 * plan.radius), shape.rows);
  batch.fetch(first_read);
  for_(0, batches, [&](const Uint& i) {
    const Tile tile{tiles, i % 2 * (shape.shared_floats() / 2)};
    filter_down(t, plan, batch, filters, tile);
    barrier();
    if_(i + 1 < batches, [&] { batch.fetch(first_read + ((i + 1) * shape.rows)); });
    filter_across(t, plan, in, strip, tile, (i * shape.rows) - (2 * plan.radius));
  });
}

const AnyKernel& kernel_for(const Plan& plan) {
  const auto& [source, destination, packed, channels, alpha, radius, tile] = plan;
  const auto& [threads, columns, run, rows] = tile;
  return cached_kernel(KernelKind::group, "filter_in_strips",
                       {source.key(), destination.key(), packed, channels, alpha, radius, threads, columns, run, rows},
                       [&] { strip_kernel(plan); });
}

bool can_pack(const Image& source, std::uint32_t columns) {
  return source.type().size() < 4 && columns * source.type().size() % 4 == 0 && source.pitch() % columns == 0 &&
         source.samples().byte_offset() % 4 == 0;
}

AnySlice whole_words(const AnySlice& samples) {
  return samples.slice(0, samples.size_bytes() / 4 * 4 / samples.type().size()).bitcast(Type::u32);
}

}  // namespace

void filter_in_strips(const Step& step, const Image& source, const Image& destination, const StripTuning& tuning) {
  const TileShape& shape = tuning.tile;
  const Plan plan{.source = Layout::of(source, shape.columns),
                  .destination = Layout::of(destination, shape.run),
                  .packed = can_pack(source, shape.columns),
                  .channels = source.channels(),
                  .alpha = source.shape().alpha && step.radius() > 0,
                  .radius = step.radius(),
                  .tile = shape};
  const std::uint32_t strip_width = (shape.span() - 2 * plan.halo()) / tuning.alignment * tuning.alignment;
  const std::uint32_t strip_rows =
      (divide_up(tuning.rows + (2 * plan.radius), shape.rows) * shape.rows) - (2 * plan.radius);
  const Grid grid{
      .threads = {{shape.threads, 1, 1}, 1},
      .groups = {{divide_up(source.shape().row_samples(), strip_width), divide_up(source.height(), strip_rows), 1}, 2}};
  const AnySlice words = plan.packed ? whole_words(source.samples()) : source.samples();
  kernel_for(plan).launch(
      grid,
      {source.samples(), plan.source.pitch_argument(source), words, destination.samples(),
       plan.destination.pitch_argument(destination), static_cast<std::uint32_t>(source.width()),
       static_cast<std::uint32_t>(source.height()), static_cast<std::uint32_t>(step.border), strip_width / shape.run,
       strip_rows, Argument(Type::array_of(Type::f32, plan.radius + 1), step.weights.data())});
}

}  // namespace weft::image
