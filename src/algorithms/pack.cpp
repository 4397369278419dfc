// Each group marks the items of one tile, learns how many were marked before it, and writes its own after those.
//
// What is marked waits for that in group memory, so a tile may be longer than group memory is. A subgroup whose slots
// fill up only counts the rest of its items, and reads them again afterwards.
#include "algorithms/pack.hpp"

#include <ranges>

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

  Val<bool> is_marked(std::size_t i) const { return (Count(marks) & (1U << i)) != 0; }
};

/// All that reading gives.
std::vector<Value*> values_in(std::vector<Row>& rows) {
  std::vector<Value*> values;
  for (Row& row : rows) {
    values.insert(values.end(), {&row.marks, &row.exists});
    for (Value& value : row.elements) values.push_back(&value);
    for (Value& value : row.companions) values.push_back(&value);
  }
  return values;
}

/// How far a subgroup has come through its rounds.
struct Cursor {
  Place rounds;
  Place progress;
};

class PackKernel {
 public:
  PackKernel(const Packing& packing, const PackTuning& tuning, bool looks_back)
      : tuning_(tuning),
        shape_(tuning.tile),
        element_(packing.element()),
        keeps_all_(!packing.rejected.empty()),
        marker_(packing),
        staging_(packing, tuning, marker_),
        totals_(packing.op ? std::optional(Monoid(*packing.op, packing.totals.type())) : std::nullopt),
        progress_(totals_ ? restarting(*totals_, Type::u32) : Monoid(Op::add, Type::u32)),
        counts_(trace::parameter(ParameterKind::global, Type::u32, true)),
        rounds_(trace::parameter(ParameterKind::value, Type::u32).load()) {
    if (looks_back) look_back_.emplace(progress_, tuning.look_back);
  }

  void trace() const {
    const Count number = look_back_ ? look_back_->claim_tile() : t_.group_id();
    const Count first = number * tile_items();
    if_((marker_.length() == 0) & (number == 0) & (t_.thread_id() == 0), [&] { finish(0); });
    return_if((marker_.length() == 0) | (number > (marker_.length() - 1) / tile_items()));
    const Val<bool> is_last = marker_.length() - first <= tile_items();

    const Cursor staged{trace::variable(untyped(0U)), trace::variable(progress_.identity())};
    const AcrossSubgroups subgroups = scan_across_subgroups(stage_what_fits(number, staged), progress_);
    const auto recompute = [&](const Count& late) { return total_of(late); };
    const Value before = look_back_ ? look_back_->before(number, subgroups.total, recompute) : progress_.identity();
    const Value start = Operator(progress_).apply_if(t_.subgroup_id() != 0, before, subgroups.before, before);
    const Count all_marked = weft::select(is_last, marked(before) + marked(subgroups.total), ~0U);

    write_staged(number, start, staged, all_marked);
    if (tuning_.may_overflow()) write_the_rest(number, start, staged, all_marked);
    if_(is_last & (t_.thread_id() == 0), [&] { finish(all_marked); });
  }

 private:
  Count marked(Value progress) const { return Count(totals_ ? progress.part(0) : progress); }
  Count row_items() const { return t_.subgroup_threads() * shape_.width; }
  Count round_items() const { return row_items() * shape_.rows; }
  Count tile_items() const { return rounds_ * (shape_.threads * shape_.rows * shape_.width); }
  Count remaining(const Count& tile) const { return marker_.length() - (tile * tile_items()); }
  /// Where one of this subgroup's rounds starts in the tile.
  Count offset_of(const Count& round) const { return ((t_.subgroup_id() * rounds_) + round) * round_items(); }
  /// Those of this subgroup's that have any items.
  Count rounds_in(const Count& tile) const {
    const Count items = min(remaining(tile) - min(offset_of(0), remaining(tile)), rounds_ * round_items());
    return (items + round_items() - 1) / round_items();
  }

  /// Unless the round is `whole`, the last item is read in place of those past the end, and they count for nothing.
  std::vector<Row> read_as(bool whole, const Count& tile, const Count& round) const {
    const std::uint32_t width = shape_.width;
    const std::uint32_t count = shape_.rows;
    const Count own = offset_of(round) + (t_.subgroup_thread_id() * width);
    const auto offset = [&](std::uint32_t i) { return own + (row_items() * (i / width)) + (i % width); };
    std::vector<Value> indices;
    for (std::uint32_t i = 0; i < count * width; ++i)
      indices.push_back(untyped((tile * tile_items()) + (whole ? offset(i) : min(offset(i), remaining(tile) - 1))));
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

  std::vector<Row> read(const Count& tile, const Count& round) const {
    std::vector<Row> rows(shape_.rows, {.marks = untyped(0U), .exists = untyped(0U)});
    for (Row& row : rows) {
      row.elements.assign(shape_.width, trace::zero(element_));
      if (totals_) row.companions.assign(shape_.width, totals_->lower(totals_->identity()));
    }
    std::vector<Place> held;
    for (const Value* value : values_in(rows)) held.push_back(trace::variable(*value));
    const auto hold = [&](bool whole) {
      rows = read_as(whole, tile, round);
      for (const auto [place, value] : std::views::zip(held, values_in(rows))) place.store(*value);
    };
    if_(offset_of(round + 1) < remaining(tile), [&] { hold(true); }).else_([&] { hold(false); });
    for (const auto [place, value] : std::views::zip(held, values_in(rows))) *value = place.load();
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

  /// Fills in the row's `before`, and moves `so_far` past it.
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

  std::vector<Row> read_and_scan(const Count& tile, const Count& round, Place so_far) const {
    std::vector<Row> rows = read(tile, round);
    for (Row& row : rows) scan(row, so_far);
    return rows;
  }

  /// Gives the subgroup's progress over all its rounds.
  Value stage_what_fits(const Count& tile, const Cursor& staged) const {
    const Place so_far = trace::variable(progress_.identity());
    for_(0, rounds_in(tile), [&](const Count& round) {
      const std::vector<Row> rows = read_and_scan(tile, round, so_far);
      const Count needed = keeps_all_ ? (round + 1) * round_items() : marked(so_far.load());
      if_(tuning_.may_overflow() ? needed <= t_.subgroup_threads() * tuning_.slots : Val<bool>(true), [&] {
        for (std::uint32_t i = 0; i < shape_.rows; ++i)
          stage(rows[i], (round * shape_.rows) + i, marked(rows[i].before), open_total(rows[i].before));
        staged.rounds.store(untyped(round + 1));
        staged.progress.store(so_far.load());
      });
    });
    return so_far.load();
  }

  Batch batch_of(const Count& tile, const Count& first_round, const Count& rounds, const Count& marked_before,
                 const Count& marked) const {
    const Count offset = min(offset_of(first_round), remaining(tile));
    return {(tile * tile_items()) + offset, min(remaining(tile) - offset, round_items() * rounds), marked_before,
            marked};
  }

  void write_staged(const Count& tile, Value start, const Cursor& staged, const Count& all_marked) const {
    const Count count = marked(staged.progress.load());
    if (totals_) {
      // The subgroup's first run may have begun before it.
      if_((count != 0) & (t_.subgroup_thread_id() == 0), [&] {
        const Place first = staging_.first_total();
        first.store(totals_->lower((*totals_)(open_total(start), totals_->lift(first.load()))));
      });
      subgroup_barrier();
    }
    staging_.write(batch_of(tile, 0, Count(staged.rounds.load()), marked(start), count), all_marked);
  }

  void write_the_rest(const Count& tile, Value start, const Cursor& staged, const Count& all_marked) const {
    const Place so_far = trace::variable(progress_(start, staged.progress.load()));
    for_(Count(staged.rounds.load()), rounds_in(tile), [&](const Count& round) {
      const Count earlier = marked(so_far.load());
      const std::vector<Row> rows = read_and_scan(tile, round, so_far);
      subgroup_barrier();
      for (std::uint32_t i = 0; i < shape_.rows; ++i)
        stage(rows[i], i, marked(rows[i].before) - earlier, open_total(rows[i].before));
      subgroup_barrier();
      staging_.write(batch_of(tile, round, 1, earlier, marked(so_far.load()) - earlier), all_marked);
    });
  }

  /// Of an earlier tile, which is whole.
  Value total_of(const Count& tile) const {
    const Place so_far = trace::variable(progress_.identity());
    for_(0, rounds_, [&](const Count& round) {
      for (Row& row : read_as(true, tile, round)) scan(row, so_far);
    });
    return scan_across_subgroups(so_far.load(), progress_).total;
  }

  void finish(const Count& all_marked) const {
    counts_.element(untyped(0U)).store(untyped(all_marked));
    counts_.element(untyped(1U)).store(untyped(marker_.length() - all_marked));
    staging_.finish(all_marked);
  }

  const PackTuning& tuning_;
  const TileShape& shape_;
  Type element_;
  bool keeps_all_;
  Thread t_;
  Marker marker_;
  Staging staging_;
  std::optional<Monoid> totals_;
  Monoid progress_;
  Place counts_;
  Count rounds_;  // An argument, so that inputs of all sizes share a kernel.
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
  arguments.insert(arguments.end(), {counts, tuning.tile.rounds});

  const std::uint32_t tiles = tuning.tile.tiles_in(packing.input.capacity());
  AnySlice states;
  if (tiles > 1) {
    states = allocate_tile_states(device, packing.progress(), tiles, tuning.look_back);
    arguments.emplace_back(states);
  }
  const TileShape& tile = tuning.tile;
  const AnyKernel& kernel =
      cached_kernel(KernelKind::group, packing.name,
                    {packing.rule, packing.input.key(), packing.test.key(), packing.outputs.size(),
                     packing.rejected.size(), packing.op ? packing.op->key() : 0, tile.threads, tile.rows, tile.width,
                     tuning.look_back.key(), tuning.slots, tuning.may_overflow(), tuning.by_index, tiles > 1},
                    [&] { PackKernel(packing, tuning, tiles > 1).trace(); });
  kernel.launch(packing.input.grid(tile.threads, tile.items()), arguments);
  return counts;
}

}  // namespace weft::algorithms
