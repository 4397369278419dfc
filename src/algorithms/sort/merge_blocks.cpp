// Merges two runs block by block. One launch finds where in them each block of the output starts, and in the next each
// group merges the two stretches that make its block.
#include "algorithms/sort/group_sort.hpp"
#include "algorithms/sort/merging.hpp"

namespace weft::sorting {
namespace {

constexpr std::uint32_t merge_cutting_threads = 128;

/// What a block of the output takes.
struct alignas(16) MergeCut {
  std::uint32_t left;  ///< Its first element from the left run, or `in_place`.
  /// The runs' elements that lie outside of these bounds are in other segments, and stay where they are.
  std::uint32_t begin;
  std::uint32_t end;
};
WEFT_STRUCT(MergeCut, left, begin, end);

/// The block is in the output already.
constexpr std::uint32_t in_place = ~0U;

/// From `left` to `right`, and from there to `end`.
struct Runs {
  Count left;
  Count right;
  Count end;
};

struct MergeJob {
  const MergeStep& step;
  Columns second;
  std::uint32_t blocks_in_run;
};

/// Indices count through the first input, and on into the second if there is one.
class MergeKernels {
 public:
  MergeKernels(const MergeJob& job, const Comparison& comparison)
      : block_(job.step.block),
        is_serial_(job.step.is_serial),
        comparison_(comparison),
        columns_(job.step.move.declare()),
        cuts_(parameter<Global<MergeCut>>()),
        blocks_in_run_(parameter<Count>()),
        second_{declare(job.second.keys), declare(job.second.values)},
        offsets_(declare(job.step.offsets)),
        first_size_(columns_[0].from.length()),
        size_(second_[0].empty() ? first_size_ : first_size_ + Count(second_[0].length())),
        entries_(job.step.order, comparison, [this](const Count& index) { return read(0, index); }) {}

  void trace_cuts() const {
    const Count block = t_.global_id();
    if (!second_[0].empty()) {
      const auto count = parameter<Global<std::uint32_t>>();
      if_(block == 0, [&] { count.unchecked(0) = size_; });
    }
    return_if(block >= parts_in(size_, block_.size()));

    const Runs runs = runs_of(block, blocks_in_run_);
    const Runs mixed = mixed_part(runs);
    const Count start = block * block_.size();
    Var<std::uint32_t> left = start;
    if_(touches(block, mixed), [&] {
      const auto key_at = [&](const Count& i) { return comparison_.key_of(read(0, i)); };
      if_(start > mixed.left, [&] {
        left = mixed.left +
               taken_from_left(key_at, comparison_.less, mixed.left, mixed.right, mixed.end, start - mixed.left);
      });
    }).else_([&] {
      left = min(start, runs.right);
      if_(blocks_in_run_ > 1 && !touches(block, mixed_part(runs_of(block, blocks_in_run_ / 2))),
          [&] { left = in_place; });
    });
    cuts_.unchecked(block) = make<MergeCut>({.left = left, .begin = mixed.left, .end = mixed.end});
  }

  void trace_merge() const {
    const Count block = t_.group_id();
    return_if(block >= parts_in(size_, block_.size()));
    const auto cut = Val<MergeCut>(trace::assume_uniform(untyped(cuts_.unchecked(block))));
    return_if(cut.left == in_place);

    const Runs runs = runs_of(block, blocks_in_run_);
    const Count start = block * block_.size();
    const Count size = min(size_ - start, block_.size());
    const Count right = runs.right + (start - cut.left);
    Var<std::uint32_t> left_end = min(start + size, runs.right);
    if_((start + size > cut.begin) & (start + size < cut.end), [&] { left_end = cuts_.unchecked(block + 1).left; });
    // Cuts in runs that are out of order may cross.
    const Count lefts =
        clamp(left_end - cut.left, size - min(size, runs.end - right), min(size, runs.right - cut.left));

    const Stretch from_left{cut.left, cut.left + lefts};
    const Stretch from_right{right, right + (size - lefts)};
    const auto may_cross = [&](const Count& later, const Count& earlier) {
      return offsets_.empty() ? Val<bool>(true) : (later < cut.end) & (earlier >= cut.begin);
    };
    is_serial_ ? merge_in_thread(from_left, from_right, may_cross, start)
               : merge_in_cells(from_left, from_right, may_cross, start);
  }

 private:
  /// Whether two indices lie in one segment.
  using MayCross = FunctionRef<Val<bool>(const Count& later, const Count& earlier)>;

  void merge_in_cells(const Stretch& left, const Stretch& right, MayCross may_cross, const Count& start) const {
    const Count lefts = left.end - left.begin;
    const Count size = lefts + (right.end - right.begin);
    const Place cells = trace::shared(entries_.type(), untyped(block_.size()), false);
    for (std::uint32_t row = 0; row < block_.rows; ++row) {
      const Count slot = min(own(row), size - 1);
      store(cells, own(row),
            entries_.make(weft::select(slot < lefts, left.begin + slot, right.begin + (slot - lefts))));
    }
    barrier();
    merge_in_group(cells_in(cells), lefts, size, block_.rows, [&](Value later, Value earlier) {
      return may_cross(entries_.tag(later), entries_.tag(earlier)) & entries_.less(later, earlier);
    });
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (columns_[column].is_wanted()) write_out(column, cells, start, size);
    }
  }

  void merge_in_thread(const Stretch& left, const Stretch& right, MayCross may_cross, const Count& start) const {
    const auto from = [&](bool is_right, std::size_t column, const Count& index) {
      return is_right && !second_[0].empty() ? load(second_[column], index - first_size_)
                                             : columns_[column].read(index);
    };
    const auto write = [&](const Count& slot, const auto& element_of) {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (columns_[column].is_wanted()) store(columns_[column].to, start + slot, element_of(column));
      }
    };
    merge_serially(
        left, right,
        [&](const Count& j, const Count& i) {
          return may_cross(j, i) &
                 comparison_.less(comparison_.key_of(from(true, 0, j)), comparison_.key_of(from(false, 0, i)));
        },
        [&](const Count& slot, const Val<bool>& is_right, const Count& i, const Count& j) {
          write(slot, [&](std::size_t column) {
            return algorithms::select(is_right, from(true, column, j), from(false, column, i));
          });
        },
        [&](const Count& slot, bool is_right, const Count& index) {
          write(slot, [&](std::size_t column) { return from(is_right, column, index); });
        });
  }

  static Place declare(const AnySlice& slice) {
    return is_given(slice) ? trace::parameter(ParameterKind::global, slice.type()) : Place();
  }

  Count own(std::uint32_t row) const { return t_.thread_id() + (row * block_.threads); }

  Value read(std::size_t column, const Count& index) const {
    if (second_[0].empty()) return columns_[column].read(index);
    const Place element = trace::variable(trace::zero(columns_[column].type()));
    if_(index < first_size_, [&] { element.store(columns_[column].read(index)); }).else_([&] {
      element.store(load(second_[column], index - first_size_));
    });
    return element.load();
  }

  void write_out(std::size_t column, Place cells, const Count& start, const Count& size) const {
    std::vector<Value> moved(block_.rows);
    for (std::uint32_t row = 0; row < block_.rows; ++row)
      moved[row] = read(column, entries_.tag(load(cells, min(own(row), size - 1))));
    for (std::uint32_t row = 0; row < block_.rows; ++row) {
      if_(own(row) < size, [&] { store(columns_[column].to, start + own(row), moved[row]); });
    }
  }

  Runs runs_of(const Count& block, const Count& blocks_in_run) const {
    if (!second_[0].empty()) return {0, first_size_, size_};
    const Count left = (block - (block % (2 * blocks_in_run))) * block_.size();
    const Count run = blocks_in_run * block_.size();
    const Count right = left + min(run, size_ - left);
    return {left, right, right + min(run, size_ - right)};
  }

  /// The part of the runs that lies in the segment where they meet. It is empty if they meet between two segments.
  Runs mixed_part(const Runs& runs) const {
    if (offsets_.empty()) return runs;
    const Count segment = segment_at(offsets_, runs.right);
    const Count begin = max(Count(load(offsets_, segment)), runs.left);
    const Count end = min(Count(load(offsets_, segment + 1)), runs.end);
    const Val<bool> is_mixed = (begin < runs.right) & (runs.right < end);
    return {weft::select(is_mixed, begin, runs.right), runs.right, weft::select(is_mixed, end, runs.right)};
  }

  Val<bool> touches(const Count& block, const Runs& mixed) const {
    if (offsets_.empty()) return true;
    return (mixed.left < mixed.end) & (block >= mixed.left / block_.size()) & (block * block_.size() < mixed.end);
  }

  GroupShape block_;
  bool is_serial_;
  const Comparison& comparison_;
  Thread t_;
  std::array<Column, 2> columns_;
  Global<MergeCut> cuts_;
  Count blocks_in_run_;
  std::array<Place, 2> second_;
  Place offsets_;
  Count first_size_;
  Count size_;
  Entries entries_;
};

void merge_blocks(const MergeJob& job, const AnySlice& cuts, const AnySlice& count) {
  const MergeStep& step = job.step;
  const auto launch = [&](std::string_view name, const Grid& grid, const AnySlice& last,
                          void (MergeKernels::*trace)() const) {
    std::vector<Argument> arguments = step.move.arguments({cuts, job.blocks_in_run});
    for (const AnySlice* slice : {&job.second.keys, &job.second.values, &step.offsets, &last}) {
      if (is_given(*slice)) arguments.emplace_back(*slice);
    }
    step.order.launch_comparing(
        name,
        {step.block.key(), step.is_serial, step.move.key(), job.second.keys.type().hash(), step.offsets.type().hash()},
        grid, arguments, [&](const Comparison& comparison) { (MergeKernels(job, comparison).*trace)(); });
  };
  launch("merge: cut", grid_over(cuts, merge_cutting_threads, merge_cutting_threads), count, &MergeKernels::trace_cuts);
  launch("merge: blocks", grid_over(cuts, step.is_serial ? 1 : step.block.threads, 1), {}, &MergeKernels::trace_merge);
}

}  // namespace

std::size_t merge_cuts_bytes(const GroupShape& block, std::size_t capacity) {
  return sizeof(MergeCut) * ((capacity / block.size()) + 1);
}

AnySlice allocate_merge_cuts(const Device& device, const GroupShape& block, std::size_t capacity) {
  return AnyBuffer::uninitialized(device, type_of<MergeCut>(), merge_cuts_bytes(block, capacity) / sizeof(MergeCut));
}

void merge_neighbours(const MergeStep& step, std::uint32_t blocks_in_run, const AnySlice& cuts) {
  merge_blocks({step, {}, blocks_in_run}, cuts, {});
}

void merge_with(const MergeStep& step, const Columns& second, const AnySlice& cuts, const Slice<std::uint32_t>& count) {
  merge_blocks({step, second, 1}, cuts, count);
}

}  // namespace weft::sorting
