// A dense filter of any size. A group makes a tile of one channel. It takes the weights a block at a time: it reads the
// samples that the block meets into group memory, and each thread adds each row of those to all of its results.
#include <algorithm>

#include "api/kernel_cache.hpp"
#include "image/kernels/parts.hpp"

namespace weft::image {
namespace {

/// The longest side of a block. Rows of weights are padded to whole blocks, so that they can be read as vectors.
constexpr std::uint32_t block_side = 16;
/// That read one row together.
constexpr std::uint32_t row_threads = 32;

/// All that the kernel's code depends on.
struct TilePlan {
  Layout source;
  Layout destination;
  std::uint32_t channels;
  bool alpha;
  bool fills;
  bool is_near;
  bool one_block;
  bool has_whole_blocks;     ///< Across.
  std::uint32_t last_width;  ///< Of the block after those.
  DenseTuning shape;

  std::uint32_t threads() const { return shape.across * shape.down; }
  std::uint32_t width() const { return shape.across * shape.columns; }
  std::uint32_t height() const { return shape.down * shape.rows; }
  std::uint32_t pitch() const { return width() + block_side; }
};

class TileFilter {
 public:
  explicit TileFilter(const TilePlan& plan) : plan_(plan) {}

  void run() {
    if (plan_.one_block) {
      add_block(0U, 0U, 0U, plan_.last_width);
    } else {
      for_(0, window_depth_, [&](const Uint& z) {
        for_(0, window_height_, block_side, [&](const Uint& y) {
          if (plan_.has_whole_blocks)
            for_(0, whole_blocks_, [&](const Uint& block) { add_block(block, y, z, block_side); });
          add_block(whole_blocks_, y, z, plan_.last_width);
        });
      });
    }
    for (std::uint32_t row = 0; row < shape_.rows; ++row) {
      if_(top_ + my_row_ + row < height_, [&] { store_row(row); });
    }
  }

 private:
  /// Each block has sums of its own, which keeps rounding errors small.
  void add_block(const Uint& block, const Uint& y, const Uint& z, std::uint32_t width) {
    const Uint height = min(window_height_ - y, block_side);
    const auto weight_number = [&](std::uint32_t i) { return t_.thread_id() + (i * plan_.threads()); };
    Floats weights;
    for (std::uint32_t i = 0; i * plan_.threads() < block_side * block_side; ++i) {
      const Uint row = (z * window_height_) + y + min(weight_number(i) / block_side, height - 1);
      weights.push_back(
          weights_.unchecked((((row * (whole_blocks_ + 1)) + block) * block_side) + (weight_number(i) % block_side)));
    }
    read_tile(left_ + (block * block_side) - anchor_x_, top_ + y - anchor_y_, plane_ + z - anchor_z_, height);
    for (std::uint32_t i = 0; i < weights.size(); ++i)
      if_(weight_number(i) < block_side * block_side, [&] { block_weights_.unchecked(weight_number(i)) = weights[i]; });
    barrier();
    std::vector<Var<float>> sums(totals_.size());
    for_(0, height + (shape_.rows - 1), [&](const Uint& row) {
      const Uint first = ((my_row_ + row) * plan_.pitch()) + my_column_;
      Floats samples;
      for (std::uint32_t i = 0; i < shape_.columns + width - 1; ++i) samples.push_back(tile_.unchecked(first + i));
      for (std::uint32_t result = 0; result < shape_.rows; ++result) {
        if_(row - result < height, [&] {
          const Uint weights = (row - result) * block_side;
          add_row(std::span(sums).subspan(result * shape_.columns, shape_.columns), samples, weights, width);
        });
      }
    });
    for (std::size_t i = 0; i < sums.size(); ++i) totals_[i] = plan_.one_block ? Val(sums[i]) : totals_[i] + sums[i];
    if (!plan_.one_block) barrier();
  }

  void add_row(std::span<Var<float>> sums, const Floats& samples, const Uint& first_weight, std::uint32_t width) const {
    for (std::uint32_t tap = 0; tap < width; ++tap) {
      const Val<float> weight = block_weights_.unchecked(first_weight + tap);
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = fma(weight, samples[i + tap], sums[i]);
    }
  }

  void read_tile(const Uint& left, const Uint& top, const Uint& plane, const Uint& block_height) const {
    const Uint rows = block_height + (plan_.height() - 1);
    const Val<bool> inside = (left < edges_.width) & (left + plan_.pitch() <= edges_.width) & (top < edges_.height) &
                             (top + rows <= edges_.height) & (plane < edges_.depth);
    if_(inside, [&] {
      for_each_in_tile(rows, shape_.rows_at_once, [&](const Uint& row, const Uint& column) {
        return to_float(source_.load(source_.index(plane, top + row, ((left + column) * plan_.channels) + channel_)));
      });
    }).else_([&] {
      const Uint shown_plane = edges_.fold_plane(plane);
      for_each_in_tile(rows, std::min(shape_.rows_at_once, 2U), [&](const Uint& row, const Uint& column) {
        const Uint sample = (edges_.fold_column(left + column) * plan_.channels) + channel_;
        const Val<bool> is_real = (left + column < edges_.width) & (top + row < edges_.height) & (plane < edges_.depth);
        return edges_.or_fill(to_float(source_.load(source_.index(shown_plane, edges_.fold_row(top + row), sample))),
                              is_real, channel_ == plan_.channels - 1);
      });
    });
  }

  /// Reads `at_once` rows before it writes any. Threads past the last row or column read that again, and drop it.
  void for_each_in_tile(const Uint& rows, std::uint32_t at_once,
                        FunctionRef<Val<float>(const Uint&, const Uint&)> read) const {
    const std::uint32_t in_row = divide_up(plan_.pitch(), row_threads);
    const Uint lane = t_.thread_id() % row_threads;
    const auto is_spare = [&](std::uint32_t i) { return ((i % in_row) + 1) * row_threads > plan_.pitch(); };
    for_(t_.thread_id() / row_threads * at_once, rows, plan_.threads() / row_threads * at_once, [&](const Uint& first) {
      Floats samples;
      for (std::uint32_t i = 0; i < at_once * in_row; ++i) {
        const Uint column = lane + (i % in_row * row_threads);
        samples.push_back(
            read(min(first + (i / in_row), rows - 1), is_spare(i) ? min(column, plan_.pitch() - 1) : column));
      }
      for (std::uint32_t i = 0; i < samples.size(); ++i) {
        const Uint column = lane + (i % in_row * row_threads);
        const auto write = [&] { tile_.unchecked(((first + (i / in_row)) * plan_.pitch()) + column) = samples[i]; };
        is_spare(i) ? static_cast<void>(if_(column < plan_.pitch(), write)) : write();
      }
    });
  }

  void store_row(std::uint32_t row) const {
    const auto totals = std::span(totals_).subspan(row * shape_.columns, shape_.columns);
    const std::vector<Value> samples = destination_.to_samples({totals.begin(), totals.end()}, false);
    const Uint column = left_ + my_column_;
    const Uint first = destination_.index(plane_, top_ + my_row_ + row, (column * plan_.channels) + channel_);
    if (plan_.channels == 1) {
      destination_.store_run(first, column, width_, samples);
      return;
    }
    for (std::uint32_t i = 0; i < samples.size(); ++i) {
      if_(column + i < width_, [&] { destination_.store(first + (i * plan_.channels), samples[i]); });
    }
  }

  const TilePlan& plan_;
  const DenseTuning& shape_ = plan_.shape;
  Thread t_;

  // The kernel's parameters, in order.
  Rows source_{plan_.source, false};
  Rows destination_{plan_.destination, true};
  Edges edges_{plan_.fills, plan_.alpha, 1, plan_.is_near};
  Global<const float> weights_ = parameter<Global<const float>>();
  Uint width_ = parameter<Uint>();  // Of the result.
  Uint height_ = parameter<Uint>();
  Uint whole_blocks_ = parameter<Uint>();
  Uint window_height_ = parameter<Uint>();
  Uint window_depth_ = parameter<Uint>();
  Uint anchor_x_ = parameter<Uint>();
  Uint anchor_y_ = parameter<Uint>();
  Uint anchor_z_ = parameter<Uint>();

  // A pixel's channels go to neighbouring groups, which find each other's samples in the cache.
  Uint channel_ = t_.group_id3().x % plan_.channels;
  Uint left_ = t_.group_id3().x / plan_.channels * plan_.width();
  Uint top_ = t_.group_id3().y * plan_.height();
  Uint plane_ = t_.group_id3().z;
  Uint my_column_ = t_.thread_id() % shape_.across * shape_.columns;
  Uint my_row_ = t_.thread_id() / shape_.across * shape_.rows;
  Shared<float> tile_ = Shared<float>::uninitialized((plan_.height() + block_side) * plan_.pitch());
  Shared<float> block_weights_ = Shared<float>::uninitialized(block_side * block_side);
  std::vector<Var<float>> totals_ = std::vector<Var<float>>(std::size_t{shape_.rows} * shape_.columns);
};

Buffer<float> padded_weights(const Device& device, const Filter& filter) {
  const std::size_t width = filter.x.size;
  const std::size_t pitch = divide_up(width, block_side) * block_side;
  std::vector<float> padded(filter.weights.size() / width * pitch);
  for (std::size_t i = 0; i < filter.weights.size(); ++i) padded[(i / width * pitch) + (i % width)] = filter.weights[i];
  return {device, padded};
}

}  // namespace

void filter_in_tiles(const Filter& filter, const Image& source, const Image& destination, const DenseTuning& tuning) {
  const Shape& shape = destination.shape();
  const std::uint32_t whole_blocks = (filter.x.size - 1) / block_side;
  const TilePlan plan{
      .source = Layout::of(source, 1),
      .destination = Layout::of(destination, shape.channels == 1 ? tuning.columns : 1),
      .channels = shape.channels,
      .alpha = shape.alpha,
      .fills = filter.fills(),
      .is_near = filter.x.size <= shape.width && filter.y.size <= shape.height && filter.z.size <= shape.depth,
      .one_block = whole_blocks == 0 && filter.y.size <= block_side && filter.z.size == 1,
      .has_whole_blocks = whole_blocks != 0,
      .last_width = filter.x.size - (whole_blocks * block_side),
      .shape = tuning};
  Arguments arguments;
  arguments.add_rows(source, plan.source);
  arguments.add_rows(destination, plan.destination);
  arguments.add_edges(filter, source.shape());
  arguments.add(padded_weights(source.device(), filter).untyped());
  arguments.add(shape.width);
  arguments.add(shape.height);
  for (const std::uint32_t number :
       {whole_blocks, filter.y.size, filter.z.size, filter.x.anchor, filter.y.anchor, filter.z.anchor}) {
    arguments.add(number);
  }
  const AnyKernel& kernel =
      cached_kernel(KernelKind::group, "filter_in_tiles",
                    {plan.source.key(), plan.destination.key(), plan.channels, plan.alpha, plan.fills, plan.is_near,
                     plan.one_block, plan.has_whole_blocks, plan.last_width, tuning.across, tuning.down, tuning.columns,
                     tuning.rows, tuning.rows_at_once},
                    [&] { TileFilter(plan).run(); });
  const Extent groups{
      {divide_up(shape.width, plan.width()) * shape.channels, divide_up(shape.height, plan.height()), shape.depth}, 3};
  arguments.launch(kernel, {.threads = {{plan.threads(), 1, 1}, 1}, .groups = groups});
}

}  // namespace weft::image
