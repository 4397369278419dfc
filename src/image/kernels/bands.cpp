// A fused pass on a CPU. A group is one vector wide and takes a band of the image, a batch of rows at a time. It sweeps
// along the batch, reading the first field into lines that stay in its cache, and filtering downwards on the way if the
// stage is streamed. Each stage then fills the lines of the next, and the last writes the result.
#include <algorithm>

#include "api/kernel_cache.hpp"
#include "image/kernels/traced_pass.hpp"

namespace weft::image {
namespace {

/// A lane holds a column, which is one sample, or one pixel if the pass needs them whole.
std::uint32_t column_samples(const Pass& pass) { return pass.needs_whole_pixels() ? pass.shape().channels : 1; }

class BandFilter {
 public:
  BandFilter(const Job& job, const BandShape& band, std::uint32_t threads) : job_(job), band_(band), threads_(threads) {
    for (std::size_t stage = 0; stage < pass_.stages.size(); ++stage) {
      // The last block may read past the rows that are needed.
      const std::uint32_t rows = line_count(stage) + band_.block - 1;
      lines_.push_back(Shared<float>::uninitialized(rows * samples_ * line_length(stage)));
    }
  }

  void run() const {
    const Uint top = t_.group_id3().y * band_rows_;
    const Uint bottom = min(top + band_rows_, traced_.height);
    const std::size_t last = pass_.stages.size() - 1;
    for_(top, bottom, band_.batch, [&](const Uint& row) {
      read_first_field(row - margin(0).up);
      for (std::size_t stage = 1; stage <= last; ++stage) write_later_field(stage, row - margin(stage).up);
      const Uint rows = min(band_.batch, bottom - row);
      filter(last, rows, [&](const Uint& line, const Uint& place, Known& filtered) {
        traced_.store(filtered, spot(last + 1, row + line, place), right_ * samples_);
      });
    });
  }

 private:
  /// In columns, and whole vectors.
  Reach margin(std::size_t stage) const { return pass_.margin(stage, pass_.shape().channels / samples_, threads_); }
  std::uint32_t field_rows(std::size_t stage) const { return band_.batch + margin(stage).rows(); }
  std::uint32_t line_count(std::size_t stage) const { return field_rows(pass_.is_streamed(stage) ? 1 : stage); }
  std::uint32_t line_length(std::size_t stage) const { return band_.columns + margin(stage).columns(); }

  /// The image's column for the first lane of the vector at `place` in a stage's lines.
  Uint column_at(std::size_t stage, const Uint& place) const { return left_ + place - margin(stage).left; }
  Spot spot(std::size_t stage, const Uint& row, const Uint& place) const {
    return {row, (column_at(stage, place) + t_.thread_id()) * samples_};
  }
  Val<bool> is_inside(std::size_t stage, const Uint& place) const {
    const Uint columns = traced_.edges(stage).columns / samples_;
    return (column_at(stage, place) < columns) & (column_at(stage, place) + threads_ <= columns);
  }
  Uint folded_column(std::size_t stage, const Uint& place) const {
    return traced_.edges(stage).fold_column(spot(stage, 0U, place).column) / samples_;
  }

  /// Counting in vectors shows the compiler that each place is a multiple of their size.
  void for_each_vector(std::size_t stage, FunctionRef<void(const Uint&)> body) const {
    for_(0, divide_up(right_ - left_ + margin(stage).columns(), threads_), [&](const Uint& i) { body(i * threads_); });
  }

  /// Each sample of a column has a line of its own.
  Uint in_lines(std::size_t stage, const Uint& line, const Uint& column) const {
    return (line * (samples_ * line_length(stage))) + column;
  }
  void write_column(std::size_t stage, const Uint& line, const Uint& place, const Floats& column) const {
    const Uint first = in_lines(stage, line, place + t_.thread_id());
    for (std::uint32_t i = 0; i < samples_; ++i) lines_[stage].unchecked(first + (i * line_length(stage))) = column[i];
  }
  void copy_column(std::size_t stage, const Uint& from, const Uint& to) const {
    for (std::uint32_t i = 0; i < samples_ * line_length(stage); i += line_length(stage)) {
      lines_[stage].unchecked(to + i) = lines_[stage].unchecked(from + i);
    }
  }

  void read_first_field(const Uint& top) const {
    const Edges& edges = traced_.edges(0);
    const std::uint32_t rows = field_rows(0);
    for_(t_.thread_id(), rows, threads_, [&](const Uint& row) {
      for (const std::size_t image : pass_.first_images()) {
        row_starts_.unchecked(row + (image * rows)) =
            traced_.input(image).index(traced_.plane, edges.fold_row(top + row), 0U);
      }
    });
    barrier();
    const Val<bool> needs_no_fill =
        pass_.stages[0].filter().fills() ? (top < edges.height) & (top + rows <= edges.height) : Val<bool>(true);
    for_each_vector(0, [&](const Uint& place) {
      if_(is_inside(0, place) & needs_no_fill, [&] {
        sweep_down(place, [&](std::uint32_t row) {
          Known known;
          return traced_.evaluate(pass_.stages[0].field(), known, loader(row, column_at(0, place) + t_.thread_id()));
        });
      }).else_([&] { sweep_down_at_edge(top, place); });
    });
    barrier();
  }

  std::function<Floats(std::size_t)> loader(const Uint& row, const Uint& column) const {
    return [=, this](std::size_t image) {
      const Uint first = row_starts_.unchecked(row + (image * field_rows(0))) + (column * samples_);
      Floats samples;
      for (std::uint32_t i = 0; i < samples_; ++i) samples.push_back(to_float(traced_.input(image).load(first + i)));
      return samples;
    };
  }

  /// Gathers are long code, so these go round a loop, and wait in an array.
  void sweep_down_at_edge(const Uint& top, const Uint& place) const {
    const auto staged = [&](const Uint& row, std::uint32_t sample) {
      return edge_.unchecked((((row * samples_) + sample) * threads_) + t_.thread_id());
    };
    const Uint folded = folded_column(0, place);
    for_(0, field_rows(0), [&](const Uint& row) {
      const Floats column = traced_.first_field(loader(row, folded), spot(0, top + row, place));
      for (std::uint32_t i = 0; i < samples_; ++i) staged(row, i) = column[i];
    });
    sweep_down(place, [&](std::uint32_t row) {
      Floats column;
      for (std::uint32_t i = 0; i < samples_; ++i) column.push_back(staged(row, i));
      return column;
    });
  }

  /// Reads each row once. A streamed stage adds it to every sum of the batch that it is a term of.
  void sweep_down(const Uint& place, FunctionRef<Floats(std::uint32_t)> column_in_row) const {
    if (!pass_.is_streamed(0)) {
      for (std::uint32_t row = 0; row < field_rows(0); ++row) write_column(0, row, place, column_in_row(row));
      return;
    }
    const Taps& taps = traced_.streamed_filter().down();
    std::vector<std::vector<Value>> sums(line_count(0), std::vector<Value>(samples_));
    for (std::uint32_t row = 0; row < field_rows(0); ++row) {
      const Floats terms = column_in_row(row);
      for (std::uint32_t line = row - std::min(row, taps.size() - 1); line <= row && line < sums.size(); ++line) {
        for (std::uint32_t i = 0; i < samples_; ++i) sums[line][i] = taps.add(row - line, sums[line][i], terms[i]);
      }
    }
    for (std::uint32_t line = 0; line < sums.size(); ++line) {
      write_column(0, line, place, Floats(sums[line].begin(), sums[line].end()));
    }
  }

  void write_later_field(std::size_t stage, const Uint& top) const {
    filter(stage - 1, field_rows(stage), [&](const Uint& line, const Uint& place, Known& filtered) {
      write_column(stage, line, place, traced_.later_field(stage, filtered, spot(stage, top + line, place)));
    });
    barrier();
    if (!pass_.stages[stage].filter().folds()) return;

    // What lies outside the image is copied from inside.
    const Edges& edges = traced_.edges(stage);
    for_(0, field_rows(stage), [&](const Uint& line) {
      continue_if(top + line < edges.height);
      const Uint shown = edges.fold_row(top + line) - top;
      continue_if(shown >= field_rows(stage));
      for_each_vector(stage, [&](const Uint& place) {
        copy_column(stage, in_lines(stage, shown, place + t_.thread_id()),
                    in_lines(stage, line, place + t_.thread_id()));
      });
    });
    barrier();
    for_each_vector(stage, [&](const Uint& place) {
      continue_if(is_inside(stage, place));
      const Uint mine = place + t_.thread_id();
      const Uint shown = folded_column(stage, place) - column_at(stage, 0U);
      if_((shown != mine) & (shown < line_length(stage)), [&] {
        for_(0, field_rows(stage),
             [&](const Uint& line) { copy_column(stage, in_lines(stage, line, shown), in_lines(stage, line, mine)); });
      });
    });
    barrier();
  }

  /// Makes the first `rows` rows of a stage's results, a vector at a time.
  void filter(std::size_t stage, const Uint& rows,
              FunctionRef<void(const Uint& line, const Uint& place, Known& filtered)> done) const {
    const bool streamed = pass_.is_streamed(stage);
    const std::uint32_t left = margin(stage).left - margin(stage + 1).left;
    for_(0, rows, band_.block, [&](const Uint& line) {
      for_each_vector(stage + 1, [&](const Uint& place) {
        const Uint first = in_lines(stage, line, place + t_.thread_id());
        const auto field = [&](std::uint32_t row, int sample) -> Val<float> {
          const std::uint32_t along = (left * samples_) + static_cast<std::uint32_t>(sample);
          const std::uint32_t own_line = (row * samples_) + (along % samples_);
          return lines_[stage].unchecked(first + ((own_line * line_length(stage)) + (along / samples_)));
        };
        const auto finish = [&](std::uint32_t row, Known& filtered) {
          if_(line + row < rows, [&] { done(line + row, place, filtered); });
        };
        if (streamed) return filter_across(field, finish);
        traced_.filter_block(stage, band_.block, samples_, field, finish);
      });
    });
  }

  /// A block's rows take each tap together, since each term of a sum must wait for the one before.
  void filter_across(FunctionRef<Val<float>(std::uint32_t, int)> field,
                     FunctionRef<void(std::uint32_t, Known&)> done) const {
    const TracedFilter& filter = traced_.streamed_filter();
    std::vector<std::vector<Value>> sums(band_.block, std::vector<Value>(samples_));
    for (std::uint32_t tap = 0; tap < filter.filter().x.size; ++tap) {
      for (std::uint32_t row = 0; row < band_.block; ++row) {
        const auto in_row = [&](int sample) { return field(row, sample); };
        for (std::uint32_t i = 0; i < samples_; ++i)
          sums[row][i] = filter.add_across(sums[row][i], tap, in_row, static_cast<int>(i));
      }
    }
    for (std::uint32_t row = 0; row < band_.block; ++row) {
      Known filtered{{pass_.stages[0].filters[0], Floats(sums[row].begin(), sums[row].end())}};
      done(row, filtered);
    }
  }

  const Job& job_;
  BandShape band_;
  std::uint32_t threads_;
  const Pass& pass_ = job_.pass;
  std::uint32_t samples_ = column_samples(pass_);
  Thread t_;

  // These declare the kernel's parameters, in order.
  TracedPass traced_{job_, 1};
  Uint band_rows_ = parameter<Uint>();

  Uint left_ = t_.group_id3().x * band_.columns;
  Uint right_ = min(left_ + band_.columns, traced_.width*(pass_.shape().channels / samples_));
  Shared<std::uint32_t> row_starts_ = Shared<std::uint32_t>::uninitialized(field_rows(0) * pass_.images.size());
  Shared<float> edge_ = Shared<float>::uninitialized(field_rows(0) * samples_ * threads_);
  std::vector<Shared<float>> lines_;
};

}  // namespace

void filter_in_bands(const Job& job, const BandTuning& tuning) {
  const BandShape& band = tuning.band;
  const Shape& shape = job.pass.shape();
  const std::uint32_t threads = job.outputs[0].device().info().subgroup_size;
  Arguments arguments = TracedPass::arguments(job, 1);
  arguments.add(tuning.rows);
  const AnyKernel& kernel = cached_kernel(KernelKind::group, "filter_in_bands",
                                          {TracedPass::key(job, 1), threads, band.columns, band.batch, band.block},
                                          [&] { BandFilter(job, band, threads).run(); });
  const std::size_t bands = divide_up(shape.row_samples() / column_samples(job.pass), band.columns);
  arguments.launch(kernel, {.threads = {{threads, 1, 1}, 1},
                            .groups = {{bands, divide_up(shape.height, tuning.rows), shape.depth}, 3}});
}

}  // namespace weft::image
