// A fused pass on a GPU. Each group walks down a ribbon of the image, a batch of rows at a time, while the next batches
// are on their way from memory. A thread holds a few columns of each field. Stage after stage, those meet in a tile in
// group memory, from which threads read their neighbours'. A streamed stage has filtered them downwards by then.
//
// A stage's results lie `margin.left` to the right of its field's columns in the same threads, and `reach.down` above.
#include <algorithm>

#include "api/kernel_cache.hpp"
#include "image/kernels/inlet.hpp"

namespace weft::image {
namespace {

/// The part of the result that a group makes.
struct Ribbon {
  Uint left;  ///< In samples, as is the right.
  Uint right;
  Uint top;
  Uint rows;
};

/// Whether a stage keeps its unfinished sums from one batch to the next. Later ones must mend their field's last rows.
bool carries_sums(const Pass& pass, std::size_t stage) {
  const auto is_custom = [](const Node* node) { return node->filter->form == Filter::custom; };
  return stage == 0 && !pass.is_streamed(0) && std::ranges::none_of(pass.stages[0].filters, is_custom);
}

/// The rows from earlier batches that a stage's tile starts with.
std::uint32_t held_rows(const Pass& pass, std::size_t stage) {
  return pass.is_streamed(stage) || carries_sums(pass, stage) ? 0 : pass.reach(stage).rows();
}

/// Filters a column a sample at a time. Each sample joins every sum that it is a term of, and completes the oldest.
/// A sum moves up a place as it is added to, so a loop over rows neither copies registers nor needs unrolling.
class RunningFilter {
 public:
  explicit RunningFilter(const Taps& taps) : taps_(taps), sums_(taps.size() - 1) {}

  /// Gives the result whose window ends with this sample.
  Val<float> push(const Val<float>& sample) {
    const auto sum = [&](std::uint32_t i) {
      return Val<float>(taps_.add(i, i == 0 ? Value() : untyped(sums_[i - 1]), sample));
    };
    const Val<float> complete = sum(taps_.size() - 1);
    for (std::uint32_t i = taps_.size() - 1; i-- > 0;) sums_[i] = sum(i);
    return complete;
  }

 private:
  const Taps& taps_;
  std::vector<Var<float>> sums_;
};

class RibbonFilter {
 public:
  RibbonFilter(const Job& job, const RibbonTuning& tuning) : job_(job), tuning_(tuning) {
    for (std::size_t stage = 0; stage < pass_.stages.size(); ++stage) {
      held_.emplace_back(std::size_t{held_rows(pass_, stage)} * shape_.columns);
    }
    for (std::uint32_t i = 0; pass_.is_streamed(0) && i < shape_.columns; ++i) {
      running_.emplace_back(traced_.streamed_filter().down());
    }
    if (carries_sums(pass_, 0)) carried_ = traced_.unfinished_sums(0, shape_.columns);
  }

  void run() {
    // Rows count from the first that the ribbon reads. Fetches past the last repeat it, which is cheaper than a branch.
    const Uint rounds = divide_up(ribbon_.rows + margin(0).rows(), shape_.round_rows());
    const auto fetch = [&](const Inlet::Batch& batch, const Uint& row) {
      inlet_.fetch(batch, field_row(0, min(row, (rounds * shape_.round_rows()) - shape_.rows)));
    };
    std::vector<Inlet::Batch> batches;
    for (std::uint32_t i = 0; i < shape_.ahead; ++i) fetch(batches.emplace_back(inlet_.make_batch()), i * shape_.rows);

    for_(0, rounds, [&](const Uint& round) {
      for (std::uint32_t i = 0; i < shape_.ahead; ++i) {
        const Uint row = (round * shape_.round_rows()) + (i * shape_.rows);
        write_first_field(batches[i], row);
        fetch(batches[i], row + shape_.round_rows());
        share_tile(0, row);
        for (std::size_t stage = 1; stage < pass_.stages.size(); ++stage) write_later_field(stage, row);
        write_results(row);
      }
    });
  }

 private:
  Reach margin(std::size_t stage) const {
    Reach margin = ribbon_margin(pass_, stage);
    if (stage == 0) margin.left += tuning_.slack();
    return margin;
  }
  /// The image's column for the first of a stage's tile, and its row for the first new one of the batch at `row`.
  Uint field_column(std::size_t stage) const { return ribbon_.left - margin(stage).left; }
  Uint field_row(std::size_t stage, const Uint& row) const {
    return ribbon_.top + row - (margin(0).rows() - margin(stage).down);
  }
  /// By how many samples a row of results starts early, in the batch at `row`. The tile's row lies as far to the right.
  Uint shift(const Uint& row, const Uint& tile_row) const {
    if (!tuning_.shifted) return 0U;
    return traced_.output(0).index(traced_.plane, ribbon_.top + row - margin(0).rows() + tile_row, 0U) %
           tuning_.slack();
  }
  Ref<float> in_tile(const Uint& row, const Uint& column, std::uint32_t offset = 0) const {
    return tile_.unchecked(column + ((row * tuning_.pitch()) + offset));
  }

  Ribbon find_ribbon() const {
    const Uint left = t.group_id3().x * width_;
    const Uint top = t.group_id3().y * ribbon_rows_;
    return {left, min(left + width_, row_samples_), top, min(ribbon_rows_, traced_.height - top)};
  }

  /// Threads past the margin all read the first columns, which costs the least.
  Uint fetched_column(std::uint32_t i) const {
    const Uint own = mine_ + (i * step_);
    return select(ribbon_.left + (step_ == 1 ? mine_ : own) < ribbon_.right + margin(0).columns(),
                  field_column(0) + own, i);
  }

  /// Puts the rows that were held in the tile, then the new ones, and holds the last of them all.
  void write_field(std::size_t stage, const Uint& batch_row, FunctionRef<Floats(std::uint32_t)> new_row) {
    std::vector<Var<float>>& held = held_[stage];
    const std::uint32_t kept = held_rows(pass_, stage);
    for (std::uint32_t row = 0; row < kept + shape_.rows; ++row) {
      const auto old = held.begin() + (std::min(row, kept) * shape_.columns);
      const Floats values = row < kept ? Floats(old, old + shape_.columns) : new_row(row - kept);
      const Uint first = mine_ + shift(batch_row, row);
      for (std::uint32_t i = 0; i < shape_.columns; ++i) in_tile(row, first, i * step_) = values[i];
      for (std::uint32_t i = 0; row >= shape_.rows && i < shape_.columns; ++i) {
        held[((row - shape_.rows) * shape_.columns) + i] = values[i];
      }
    }
  }

  void write_first_field(const Inlet::Batch& batch, const Uint& row) {
    write_field(0, row, [&](std::uint32_t i) {
      const auto load = [&](std::size_t image) { return inlet_.samples(batch, i, image); };
      const Floats field = traced_.first_field(load, {field_row(0, row) + i, field_column(0) + mine_, step_});
      Floats down;
      for (std::size_t column = 0; column < running_.size(); ++column)
        down.push_back(running_[column].push(field[column]));
      return running_.empty() ? field : down;
    });
  }

  void write_later_field(std::size_t stage, const Uint& row) {
    std::vector<Floats> rows;
    const auto keep = [&](std::uint32_t i, Known& filtered) {
      rows.push_back(traced_.later_field(stage, filtered, {field_row(stage, row) + i, field_column(stage) + mine_}));
    };
    filter_own_columns(stage - 1, keep);
    barrier();
    write_field(stage, row, [&](std::uint32_t i) { return rows[i]; });
    share_tile(stage, row);
  }

  void share_tile(std::size_t stage, const Uint& row) const {
    const bool folds = pass_.stages[stage].filter().folds();
    if (folds && stage > 0 && held_rows(pass_, stage) > 0)
      mend_rows(stage, field_row(stage, row) - held_rows(pass_, stage));
    barrier();
    const bool is_folded = stage == 0 && !reads_whole_words(job_, shape_.columns);
    if (folds && !is_folded && pass_.reach(stage).columns() > 0) mend_columns(stage, row);
  }

  /// Where a computed field passes the top or the bottom edge, its rows outside are copied from those inside.
  void mend_rows(std::size_t stage, const Uint& top) const {
    const Edges& edges = traced_.edges(stage);
    const std::uint32_t rows = shape_.rows + held_rows(pass_, stage);
    if_((top >= edges.height) | (top + rows > edges.height), [&] {
      for_(0, rows, [&](const Uint& row) {
        const Uint shown = edges.fold_row(top + row) - top;
        continue_if((shown == row) | (shown >= rows));
        for (std::uint32_t i = 0; i < shape_.columns; ++i) in_tile(row, mine_, i) = in_tile(shown, mine_, i);
      });
    });
  }

  /// The same at the sides. Whole words cannot be mirrored as they are fetched, so the first field needs this too: a
  /// branch around each fetch would stall those in flight.
  void mend_columns(std::size_t stage, const Uint& batch_row) const {
    const Edges& edges = traced_.edges(stage);
    const Reach outside = margin(stage);
    // These count from the tile's first column.
    const Uint begin = outside.left - min(ribbon_.left, outside.left);
    const Uint end = min(edges.columns - field_column(stage), shape_.span());
    const Uint needed = ribbon_.right - ribbon_.left + outside.columns();

    if_(((begin > 0) | (end < needed)) & !edges.wraps(), [&] {
      for (std::uint32_t i = 0; i < shape_.columns; ++i) {
        const Uint column = mine_ + i;
        if_((column < begin) | ((column >= end) & (column < needed)), [&] {
          // Only padding that no result depends on can show a column beyond the tile.
          const Uint shown =
              clamp(edges.fold_column(field_column(stage) + column) - field_column(stage), begin, end - 1);
          Floats copies;
          const std::uint32_t rows = shape_.rows + held_rows(pass_, stage);
          for (std::uint32_t row = 0; row < rows; ++row) copies.push_back(in_tile(row, shown + shift(batch_row, row)));
          for (std::uint32_t row = 0; row < rows; ++row) in_tile(row, column + shift(batch_row, row)) = copies[row];
        });
      }
      barrier();
    });
  }

  /// A sample of a stage's field, around the result that goes in the column of the tile that `first` is in.
  Val<float> read(std::size_t stage, const Uint& first, std::uint32_t row, int sample) const {
    const std::uint32_t left = margin(stage).left - margin(stage + 1).left;
    return tile_.unchecked(first + ((row * tuning_.pitch()) + left + static_cast<std::uint32_t>(sample)));
  }

  void filter_own_columns(std::size_t stage, FunctionRef<void(std::uint32_t, Known&)> done) const {
    const auto field = [&](std::uint32_t row, int sample) { return read(stage, mine_, row, sample); };
    if (!pass_.is_streamed(stage)) {
      traced_.filter_block(stage, shape_.rows, shape_.columns, field, done, stage == 0 ? carried_ : Sums());
      return;
    }
    for (std::uint32_t row = 0; row < shape_.rows; ++row) {
      Known filtered = traced_.filter_across(shape_.columns, [&](int sample) { return field(row, sample); });
      done(row, filtered);
    }
  }

  void write_results(const Uint& batch_row) const {
    // The ribbon's row for the tile's first results. It has wrapped around at the start.
    const Uint first_row = batch_row - margin(0).rows();
    const auto is_wanted = [&](const Uint& row, const Uint& column) {
      return (first_row + row < ribbon_.rows) & (column < width_) &
             (ribbon_.left + column < row_samples_ + tuning_.slack());
    };
    const auto store = [&](Known& filtered, const Uint& row, const Uint& column) {
      const Spot spot{ribbon_.top + first_row + row, ribbon_.left + column - shift(batch_row, row)};
      traced_.store(filtered, spot, row_samples_, tuning_.shifted ? shape_.run : 1);
    };
    if (is_simple(pass_)) {
      // Neighbouring threads take `stack` rows in turn, so that their 16-byte reads fall in different banks.
      const std::uint32_t stack = shape_.run / 4;
      const std::uint32_t runs_in_row = shape_.span() / shape_.run;
      const Uint my_row = (t.thread_id() % stack) + (t.thread_id() / (stack * runs_in_row) * stack);
      const Uint column = t.thread_id() / stack % runs_in_row * shape_.run;
      for (std::uint32_t row = 0; row < shape_.rows; row += shape_.threads / runs_in_row) {
        if_(is_wanted(my_row + row, column), [&] {
          const Uint first = (my_row * tuning_.pitch()) + column;
          Known filtered = traced_.filter_across(shape_.run, [&](int sample) { return read(0, first, row, sample); });
          store(filtered, my_row + row, column);
        });
      }
    } else {
      filter_own_columns(pass_.stages.size() - 1, [&](std::uint32_t row, Known& filtered) {
        if_(is_wanted(row, mine_), [&] { store(filtered, row, mine_); });
      });
    }
    barrier();
  }

  const Job& job_;
  const RibbonTuning& tuning_;
  const Pass& pass_ = job_.pass;
  const TileShape& shape_ = tuning_.tile;
  static constexpr Thread t{};
  // Samples that are fetched singly are dealt out in turn, so that a shifted row meets no conflicts in the tile.
  std::uint32_t step_ =
      tuning_.shifted && !reads_whole_words(job_, shape_.columns) && !pass_.needs_whole_pixels() ? shape_.threads : 1;
  Uint mine_ = t.thread_id() * (step_ == 1 ? shape_.columns : 1);

  // These declare the kernel's parameters, in order.
  TracedPass traced_{job_, shape_.run};
  Uint row_samples_ = traced_.width * pass_.shape().channels;
  Uint width_ = parameter<Uint>() * shape_.run;
  Uint ribbon_rows_ = parameter<Uint>();
  Ribbon ribbon_ = find_ribbon();
  Inlet inlet_{job_, shape_, traced_, [&](std::uint32_t i) { return fetched_column(i); }};

  Shared<float> tile_ = Shared<float>::uninitialized(tile_floats(pass_, tuning_));
  std::vector<std::vector<Var<float>>> held_;
  std::vector<RunningFilter> running_;
  Sums carried_;
};

}  // namespace

std::uint32_t tile_floats(const Pass& pass, const RibbonTuning& tuning) {
  std::uint32_t held = 0;
  for (std::size_t stage = 0; stage < pass.stages.size(); ++stage) held = std::max(held, held_rows(pass, stage));
  // The last threads read past the end of a row, for results that are dropped.
  return ((tuning.tile.rows + held) * tuning.pitch()) + (is_simple(pass) ? 0 : ribbon_margin(pass).columns());
}

void filter_in_ribbons(const Job& job, const RibbonTuning& tuning) {
  const TileShape& tile = tuning.tile;
  const Shape& shape = job.pass.shape();
  const Reach margin = ribbon_margin(job.pass);
  const std::uint32_t spare = margin.columns() + tuning.slack();
  const std::uint32_t width = (tile.span() - spare) / tuning.alignment * tuning.alignment;
  const std::uint32_t rounds = divide_up(tuning.rows + margin.rows(), tile.round_rows());
  const std::uint32_t rows = (rounds * tile.round_rows()) - margin.rows();

  Arguments arguments = TracedPass::arguments(job, tile.run);
  arguments.add(width / tile.run);
  arguments.add(rows);
  Inlet::add_arguments(job, tile, arguments);
  const AnyKernel& kernel = cached_kernel(KernelKind::group, "filter_in_ribbons",
                                          {TracedPass::key(job, tile.run), reads_whole_words(job, tile.columns),
                                           tuning.slack(), tile.threads, tile.columns, tile.run, tile.rows, tile.ahead},
                                          [&] { RibbonFilter(job, tuning).run(); });
  arguments.launch(
      kernel,
      {.threads = {{tile.threads, 1, 1}, 1},
       .groups = {{divide_up(shape.row_samples() + tuning.slack(), width), divide_up(shape.height, rows), shape.depth},
                  3}});
}

}  // namespace weft::image
