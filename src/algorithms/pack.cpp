// Each group marks the items of one tile, learns how many were marked before it, and writes its own after those.
#include "algorithms/pack.hpp"

#include "algorithms/fold.hpp"
#include "algorithms/look_back.hpp"
#include "algorithms/restarting.hpp"
#include "algorithms/staging.hpp"
#include "api/kernel_cache.hpp"

namespace weft::algorithms {
namespace {

/// One thread's share of a row.
struct Row {
  Value marks;   ///< A bit for each item.
  Value exists;  ///< The same, for those before the end.
  std::vector<Value> elements = {};
  std::vector<Value> companions = {};  ///< Empty without an operator.
  Value before = {};                   ///< The subgroup's progress up to these items.
  Value marked_after = {};             ///< The subgroup's count at the end of the whole row.

  Val<bool> is_marked(std::size_t i) const { return (Count(marks) & (1U << i)) != 0; }
};

class PackKernel {
 public:
  PackKernel(const Packing& packing, const PackTuning& tuning, bool looks_back)
      : tuning_(tuning),
        shape_(tuning.tile),
        element_(packing.element()),
        marker_(packing),
        staging_(packing, tuning, marker_),
        totals_(packing.op ? std::optional(Monoid(*packing.op, packing.totals.type())) : std::nullopt),
        progress_(totals_ ? restarting(*totals_, Type::u32) : Monoid(Op::add, Type::u32)),
        counts_(trace::parameter(ParameterKind::global, Type::u32, true)) {
    if (looks_back) look_back_.emplace(progress_, tuning.look_back);
  }

  void trace() const {
    const Count number = look_back_ ? look_back_->claim_tile() : t_.group_id();
    const Count tiles = shape_.tiles_in(marker_.length());
    if_((tiles == 0) & (number == 0) & (t_.thread_id() == 0), [&] { finish(0); });
    return_if(number >= tiles);

    const Place own = trace::variable(progress_.identity());
    std::vector<Row> rows;
    if (tuning_.staged_rows == 0) {
      stage_all(number, own);
    } else {
      rows = read(number, 0, shape_.rows);
      for (Row& row : rows) scan(row, own);
    }

    const AcrossSubgroups subgroups = scan_across_subgroups(own.load(), progress_);
    const auto recompute = [&](const Count& late) { return total_of(late); };
    const Value before = look_back_ ? look_back_->before(number, subgroups.total, recompute) : progress_.identity();
    const Value start = Operator(progress_).apply_if(t_.subgroup_id() != 0, before, subgroups.before, before);
    const Count all_marked = weft::select(number + 1 == tiles, marked(before) + marked(subgroups.total), ~0U);

    if (tuning_.staged_rows == 0) {
      write_all(number, start, marked(own.load()), all_marked);
    } else {
      stage_and_write(number, rows, start, all_marked);
    }
    if_((number + 1 == tiles) & (t_.thread_id() == 0), [&] { finish(all_marked); });
  }

 private:
  Count marked(Value progress) const { return Count(totals_ ? progress.part(0) : progress); }
  Count row_items() const { return t_.subgroup_threads() * shape_.width; }
  std::uint32_t rows_a_subgroup() const { return shape_.rows * shape_.rounds; }
  /// Where one of this subgroup's rows starts in the tile.
  Count offset_of(const Count& row) const { return ((t_.subgroup_id() * rows_a_subgroup()) + row) * row_items(); }
  Count remaining(const Count& tile) const { return marker_.length() - (tile * shape_.items()); }

  /// Unless the tile is `whole`, its last item is read in place of those past the end, and they count for nothing.
  std::vector<Row> read_as(bool whole, const Count& tile, const Count& first, std::uint32_t count) const {
    const std::uint32_t width = shape_.width;
    const Count own = offset_of(first) + (t_.subgroup_thread_id() * width);
    const auto offset = [&](std::uint32_t i) { return own + (row_items() * (i / width)) + (i % width); };
    std::vector<Value> indices;
    for (std::uint32_t i = 0; i < count * width; ++i)
      indices.push_back(untyped((tile * shape_.items()) + (whole ? offset(i) : min(offset(i), remaining(tile) - 1))));
    const std::vector<Marked> items = marker_.read(indices, width, whole);

    std::vector<Row> rows(count, {.marks = untyped(0U), .exists = untyped(0U)});
    for (std::uint32_t i = 0; i < count * width; ++i) {
      Row& row = rows[i / width];
      const Val<bool> exists = whole ? Val<bool>(true) : offset(i) < remaining(tile);
      row.marks = untyped(Count(row.marks) | weft::select(exists & Val<bool>(items[i].mark), 1U << (i % width), 0U));
      row.exists = untyped(Count(row.exists) | weft::select(exists, 1U << (i % width), 0U));
      row.elements.push_back(items[i].element);
      if (totals_) row.companions.push_back(items[i].companion);
    }
    return rows;
  }

  std::vector<Row> read(const Count& tile, const Count& first, std::uint32_t count) const {
    std::vector<Row> rows(count, {.marks = untyped(0U), .exists = untyped(0U)});
    for (Row& row : rows) {
      row.elements.assign(shape_.width, trace::zero(element_));
      if (totals_) row.companions.assign(shape_.width, totals_->lower(totals_->identity()));
    }
    std::vector<Place> held;
    const auto for_each_value = [&](const auto& visit) {
      std::size_t i = 0;
      for (Row& row : rows) {
        visit(row.marks, i++);
        visit(row.exists, i++);
        for (Value& value : row.elements) visit(value, i++);
        for (Value& value : row.companions) visit(value, i++);
      }
    };
    for_each_value([&](Value value, std::size_t) { held.push_back(trace::variable(value)); });
    const auto hold = [&](bool whole) {
      rows = read_as(whole, tile, first, count);
      for_each_value([&](Value value, std::size_t i) { held[i].store(value); });
    };
    if_(remaining(tile) >= shape_.items(), [&] { hold(true); }).else_([&] { hold(false); });
    for_each_value([&](Value& value, std::size_t i) { value = held[i].load(); });
    return rows;
  }

  /// Calls `visit(i, total)` with each item's total since the last mark, starting from `open`. Gives what is then open.
  Value run_through(const Row& row, Value open, FunctionRef<void(std::uint32_t, Value)> visit) const {
    for (std::uint32_t i = 0; i < shape_.width; ++i) {
      // Items past the end follow the last mark, so they reach no result. Only a user's operator could notice them.
      const Value exists = totals_->is_lifted() ? untyped((Count(row.exists) & (1U << i)) != 0) : Value();
      const Value total = (*totals_)(open, totals_->lift(row.companions[i], exists));
      visit(i, totals_->lower(total));
      open = select(row.is_marked(i), totals_->identity(), total);
    }
    return open;
  }

  /// Fills in the row's `before` and `marked_after`, and moves `so_far` past it.
  void scan(Row& row, Place so_far) const {
    Value own = untyped(popcount(Count(row.marks)));
    if (totals_) own = tuple({own, run_through(row, totals_->identity(), [](std::uint32_t, Value) {})});
    const Count lane = t_.subgroup_thread_id();
    const Value lanes = progress_.subgroup_scan(own);
    const Value start = so_far.load();
    row.before = totals_
                     ? Operator(progress_).apply_if(lane != 0, start, trace::shuffle(lanes, untyped(lane - 1)), start)
                     : untyped(Count(start) + Count(lanes) - Count(own));
    so_far.store(progress_(start, trace::shuffle(lanes, untyped(t_.subgroup_threads() - 1))));
    row.marked_after = untyped(marked(so_far.load()));
  }

  /// The row is the `number`th of its batch, and `rank` items of the batch are marked before this thread's.
  void stage(const Row& row, const Count& number, const Count& rank, Value open) const {
    const Count offset = (number * row_items()) + (t_.subgroup_thread_id() * shape_.width);
    Var<std::uint32_t> next = rank;
    const auto put = [&](std::uint32_t i, Value total) {
      staging_.put({untyped(row.is_marked(i)), row.elements[i], {}}, offset + i, next, total);
      next += cast<std::uint32_t>(row.is_marked(i));
    };
    if (totals_) {
      run_through(row, open, put);
    } else {
      for (std::uint32_t i = 0; i < shape_.width; ++i) put(i, {});
    }
  }

  Value open_total(Value progress) const { return totals_ ? progress.part(1) : Value(); }

  void stage_all(const Count& tile, Place so_far) const {
    const auto round = [&](const Count& first) {
      std::vector<Row> rows = read(tile, first, shape_.rows);
      for (std::uint32_t i = 0; i < shape_.rows; ++i) {
        scan(rows[i], so_far);
        stage(rows[i], first + i, marked(rows[i].before), open_total(rows[i].before));
      }
    };
    if (shape_.rounds == 1) {
      round(0);
      return;
    }
    const Count rows_in_tile = ((remaining(tile) - 1) / row_items()) + 1;
    for_(0, min(rows_in_tile, rows_a_subgroup()), shape_.rows, round);
  }

  Batch batch_of(const Count& tile, const Count& first_row, std::uint32_t rows, const Count& marked_before,
                 const Count& marked) const {
    const Count offset = min(offset_of(first_row), remaining(tile));
    return {(tile * shape_.items()) + offset, min(remaining(tile) - offset, row_items() * rows), marked_before, marked};
  }

  void write_all(const Count& tile, Value start, const Count& count, const Count& all_marked) const {
    if (totals_) {
      // The subgroup's first run may have begun before it.
      if_((count != 0) & (t_.subgroup_thread_id() == 0), [&] {
        const Place first = staging_.first_total();
        first.store(totals_->lower((*totals_)(open_total(start), totals_->lift(first.load()))));
      });
      subgroup_barrier();
    }
    staging_.write(batch_of(tile, 0, rows_a_subgroup(), marked(start), count), all_marked);
  }

  void stage_and_write(const Count& tile, const std::vector<Row>& rows, Value start, const Count& all_marked) const {
    for (std::uint32_t first = 0; first < shape_.rows; first += tuning_.staged_rows) {
      const std::uint32_t count = std::min(tuning_.staged_rows, shape_.rows - first);
      const Count earlier = first == 0 ? Count(0) : Count(rows[first - 1].marked_after);
      for (std::uint32_t i = 0; i < count; ++i) {
        const Row& row = rows[first + i];
        stage(row, i, marked(row.before) - earlier, open_total(progress_(start, row.before)));
      }
      subgroup_barrier();
      const Count marked_here = Count(rows[first + count - 1].marked_after) - earlier;
      staging_.write(batch_of(tile, first, count, marked(start) + earlier, marked_here), all_marked);
      subgroup_barrier();
    }
  }

  /// Of an earlier tile, which is whole. It takes a row at a time, to need few registers.
  Value total_of(const Count& tile) const {
    const Place own = trace::variable(progress_.identity());
    for_(0, rows_a_subgroup(), [&](const Count& row) { scan(read_as(true, tile, row, 1).front(), own); });
    return scan_across_subgroups(own.load(), progress_).total;
  }

  void finish(const Count& all_marked) const {
    counts_.element(untyped(0U)).store(untyped(all_marked));
    counts_.element(untyped(1U)).store(untyped(marker_.length() - all_marked));
    staging_.finish(all_marked);
  }

  const PackTuning& tuning_;
  const TileShape& shape_;
  Type element_;
  Thread t_;
  Marker marker_;
  Staging staging_;
  std::optional<Monoid> totals_;
  Monoid progress_;
  Place counts_;
  std::optional<LookBack> look_back_;
};

}  // namespace

AnySlice pack(const Packing& packing, const PackTuning& tuning) {
  const Device& device = packing.input.device();
  std::vector<AnySlice> written;
  for (const AnySlice& output : packing.outputs) written.push_back(output.uncounted());
  for (const AnySlice& output : packing.rejected) written.push_back(output.uncounted());
  if (packing.op) written.push_back(packing.totals.uncounted());
  std::vector<Argument> arguments;
  packing.input.append_to(arguments);
  packing.test.append_to(arguments);
  arguments.append_range(written);
  if (packing.op) packing.op->append_to(arguments);
  AnySlice counts = AnyBuffer::uninitialized(device, Type::u32, 2);
  arguments.emplace_back(counts);

  const std::uint32_t tiles = tuning.tile.tiles_in(packing.input.capacity());
  AnySlice states;
  if (tiles > 1) {
    states = allocate_tile_states(device, packing.progress(), tiles, tuning.look_back);
    arguments.emplace_back(states);
  }
  const AnyKernel& kernel =
      cached_kernel(KernelKind::group, packing.name,
                    {packing.rule, packing.input.key(), packing.test.key(), packing.outputs.size(),
                     packing.rejected.size(), packing.op ? packing.op->key() : 0, tuning.tile.key(),
                     tuning.look_back.key(), tuning.staged_rows, tuning.by_index, tiles > 1},
                    [&] { PackKernel(packing, tuning, tiles > 1).trace(); });
  kernel.launch(packing.input.grid(tuning.tile.threads, tuning.tile.items()), arguments);
  return counts;
}

}  // namespace weft::algorithms
