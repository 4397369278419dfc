// Each group marks the items of one tile, learns how many were marked before it, and writes its own after those.
#include "algorithms/pack.hpp"

#include "algorithms/fold.hpp"
#include "algorithms/look_back.hpp"
#include "algorithms/pack_rows.hpp"
#include "algorithms/staging.hpp"
#include "api/kernel_cache.hpp"

namespace weft::algorithms {
namespace {

class PackKernel {
 public:
  PackKernel(const Packing& packing, const PackTuning& tuning, bool looks_back)
      : packing_(packing),
        tuning_(tuning),
        shape_(tuning.tile),
        marker_(packing),
        staging_(packing, tuning, marker_),
        rows_(packing, shape_, marker_),
        counts_(trace::parameter(ParameterKind::global, Type::u32, true)) {
    if (looks_back) look_back_.emplace(progress_, tuning.look_back);
  }

  void trace(bool takes_turns) const {
    const Count tiles = shape_.tiles_in(marker_.length());
    if_((tiles == 0) & (t_.global_id() == 0), [&] { finish(0); });
    return_if(t_.group_id() >= tiles);
    if (!takes_turns) {
      pack_tile(look_back_ ? look_back_->claim_tile() : t_.group_id(), tiles);
      return;
    }
    trace::loop([&] {
      const Count number = look_back_->claim_tile();
      break_if(number >= tiles);
      pack_tile(number, tiles);
    });
  }

 private:
  void pack_tile(const Count& number, const Count& tiles) const {
    const bool in_registers = tuning_.staged_rows != 0;
    const std::vector<Row> rows = rows_.declare_rows(in_registers ? shape_.rows : 0);
    const Place own = trace::variable(progress_.identity());
    const Place in_tile = trace::variable(progress_.identity());
    Var<std::uint32_t> marked_in_tile;
    const auto take = [&](const Count& tile) {
      own.store(progress_.identity());
      in_registers ? rows_.read_and_scan(rows, tile, 0, own) : stage_all(tile, own);
      const AcrossSubgroups subgroups = scan_across_subgroups(own.load(), progress_);
      in_tile.store(subgroups.before);
      marked_in_tile = rows_.marked(subgroups.total);
      return subgroups.total;
    };
    if (!look_back_) take(number);
    const Value before = look_back_ ? look_back_->before(number, take) : progress_.identity();
    const Value start = Operator(progress_).apply_if(t_.subgroup_id() != 0, before, in_tile.load(), before);
    const Count all_marked = weft::select(number + 1 == tiles, rows_.marked(before) + marked_in_tile, ~0U);

    if (in_registers) {
      stage_and_write(number, rows, start, all_marked);
    } else {
      write_all(number, start, rows_.marked(own.load()), all_marked);
    }
    if_((number + 1 == tiles) & (t_.thread_id() == 0), [&] { finish(all_marked); });
  }

  /// The row is the `number`th of its batch, and `rank` items of the batch are marked before this thread's.
  void stage(const Row& row, const Count& number, const Count& rank, Value open) const {
    const std::vector<Marked> items = rows_.items_of(row);
    std::vector<Value> totals;
    if (totals_) {
      for (const Value total : rows_.run_through(items, row.exists.load(), open))
        totals.push_back(totals_->lower(total));
    }
    staging_.put(items, totals, (number * rows_.row_items()) + (t_.subgroup_thread_id() * shape_.width), rank);
  }

  void stage_all(const Count& tile, Place so_far) const {
    const auto round = [&](const Count& first) {
      const std::vector<Row> rows = rows_.declare_rows(shape_.rows);
      rows_.read_and_scan(rows, tile, first, so_far);
      for (std::uint32_t i = 0; i < shape_.rows; ++i)
        stage(rows[i], first + i, rows_.marked(rows[i].progress.load()), rows_.open_total(rows[i].progress.load()));
    };
    if (shape_.rounds == 1) {
      round(0);
      return;
    }
    const Count rows_in_tile = ((rows_.remaining(tile) - 1) / rows_.row_items()) + 1;
    for_(0, min(rows_in_tile, rows_.rows_a_subgroup()), shape_.rows, round);
  }

  Batch batch_of(const Count& tile, const Count& first_row, const Count& rows, const Count& marked_before,
                 const Count& marked) const {
    const Count offset = min(rows_.offset_of(first_row), rows_.remaining(tile));
    return {(tile * shape_.items()) + offset, min(rows_.remaining(tile) - offset, rows_.row_items() * rows),
            marked_before, marked};
  }

  void write_all(const Count& tile, Value start, const Count& count, const Count& all_marked) const {
    if (totals_) {
      // The subgroup's first run may have begun before it.
      if_((count != 0) & (t_.subgroup_thread_id() == 0), [&] {
        const Place first = staging_.first_total();
        first.store(totals_->lower((*totals_)(rows_.open_total(start), totals_->lift(first.load()))));
      });
      subgroup_barrier();
    }
    staging_.write(batch_of(tile, 0, rows_.rows_a_subgroup(), rows_.marked(start), count), all_marked);
  }

  /// A batch takes as many rows as fit the slots, which is many where marks are few.
  void stage_and_write(const Count& tile, const std::vector<Row>& rows, Value start, const Count& all_marked) const {
    Var<std::uint32_t> first_row = 0;
    Var<std::uint32_t> written = 0;  // Of the subgroup's marks.
    Var<std::uint32_t> staged = 0;   // With those.
    const auto write_rows_before = [&](std::uint32_t end) {
      subgroup_barrier();
      staging_.write(batch_of(tile, first_row, end - first_row, rows_.marked(start) + written, staged - written),
                     all_marked);
      subgroup_barrier();
      first_row = end;
      written = staged;
    };
    for (std::uint32_t i = 0; i < shape_.rows; ++i) {
      const Value before = rows[i].progress.load();
      const Count after = rows_.marked_after(rows[i]);
      const Count needed = packing_.rejected.empty() ? after - written : (i + 1 - first_row) * rows_.row_items();
      if (i >= tuning_.staged_rows)
        if_(needed > rows_.row_items() * tuning_.staged_rows, [&] { write_rows_before(i); });
      stage(rows[i], i - first_row, rows_.marked(before) - written, rows_.open_total(progress_(start, before)));
      staged = after;
    }
    write_rows_before(shape_.rows);
  }

  void finish(const Count& all_marked) const {
    counts_.element(untyped(0U)).store(untyped(all_marked));
    counts_.element(untyped(1U)).store(untyped(marker_.length() - all_marked));
    staging_.finish(all_marked);
  }

  const Packing& packing_;
  const PackTuning& tuning_;
  const TileShape& shape_;
  Thread t_;
  Marker marker_;
  Staging staging_;
  PackRows rows_;
  const std::optional<Monoid>& totals_ = rows_.totals();
  const Monoid& progress_ = rows_.progress();
  Place counts_;
  std::optional<LookBack> look_back_;
};

}  // namespace

AnySlice pack(const Packing& packing, PackTuning tuning) {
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
  const bool is_capped = tuning.max_groups != 0 && packing.input.counted() != nullptr;
  const std::uint32_t groups = std::clamp(tiles, 1U, is_capped ? tuning.max_groups : ~0U);
  const bool takes_turns = groups < tiles;
  tuning.look_back.tickets |= takes_turns;
  AnySlice states;
  if (tiles > 1) {
    states = allocate_tile_states(device, packing.progress(), tiles, tuning.look_back);
    arguments.emplace_back(states);
  }
  const AnyKernel& kernel =
      cached_kernel(KernelKind::group, packing.name,
                    {packing.rule, packing.input.key(), packing.test.key(), packing.outputs.size(),
                     packing.rejected.size(), packing.op ? packing.op->key() : 0, tuning.tile.key(),
                     tuning.look_back.key(), tuning.staged_rows, tuning.by_index, tiles > 1, takes_turns},
                    [&] { PackKernel(packing, tuning, tiles > 1).trace(takes_turns); });
  kernel.launch(packing.input.grid(tuning.tile.threads, tuning.tile.items(), is_capped ? groups : 1, groups),
                arguments);
  return counts;
}

}  // namespace weft::algorithms
