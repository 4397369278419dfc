#include "algorithms/pack_rows.hpp"

#include "algorithms/restarting.hpp"

namespace weft::algorithms {
namespace {

Val<bool> has_bit(Value bits, std::uint32_t i) { return (Count(bits) & (1U << i)) != 0; }

Value in_last_thread(Value value) { return trace::shuffle(value, untyped(Thread().subgroup_threads() - 1)); }

}  // namespace

PackRows::PackRows(const Packing& packing, const TileShape& shape, const Marker& marker)
    : packing_(packing),
      shape_(shape),
      marker_(marker),
      totals_(packing.op ? std::optional(Monoid(*packing.op, packing.totals.type())) : std::nullopt),
      progress_(totals_ ? restarting(*totals_, Type::u32) : Monoid(Op::add, Type::u32)) {}

std::vector<Row> PackRows::declare_rows(std::uint32_t count) const {
  std::vector<Row> rows;
  for (std::uint32_t i = 0; i < count; ++i) {
    rows.push_back({trace::variable(untyped(0U)), trace::variable(untyped(0U)),
                    variables(shape_.width, trace::zero(packing_.element())),
                    totals_ ? variables(shape_.width, totals_->lower(totals_->identity())) : std::vector<Place>(),
                    trace::variable(progress_.identity())});
  }
  return rows;
}

/// A bit for each of a thread's items in a row, if the input has only this many more.
Count PackRows::bits_for(const Count& items) const {
  return weft::select(items < shape_.width, (Count(1) << items) - 1, ~0U >> (32 - shape_.width));
}

/// Unless the rows are `whole`, the last item is read in place of those past the end, and they count for nothing.
void PackRows::read(bool whole, const std::vector<Row>& rows, const Count& tile, const Count& first) const {
  const std::uint32_t width = shape_.width;
  const Count own = offset_of(first) + (t_.subgroup_thread_id() * width);
  std::vector<Value> indices;
  for (std::uint32_t i = 0; i < rows.size() * width; ++i) {
    const Count offset = own + (row_items() * (i / width)) + (i % width);
    indices.push_back(untyped((tile * shape_.items()) + (whole ? offset : min(offset, remaining(tile) - 1))));
  }
  std::vector<Marked> items = marker_.read(indices, width, whole);

  for (std::uint32_t number = 0; number < rows.size(); ++number) {
    const std::span<Marked> row_of_items = std::span(items).subspan(std::size_t{number} * width, width);
    const Count left = remaining(tile) - min(own + (row_items() * number), remaining(tile));
    const Count exists = whole ? Count(~0U) : bits_for(left);
    if (!whole) {
      const Count ends = packing_.rule == Packing::by_runs ? exists ^ bits_for(max(left, 1) - 1) : Count(0);
      for (std::uint32_t i = 0; i < width; ++i) {
        Value& mark = row_of_items[i].mark;
        mark = untyped(has_bit(untyped(ends), i) | (has_bit(untyped(exists), i) & Val<bool>(mark)));
      }
    }
    hold(rows[number], row_of_items, untyped(exists));
  }
}

void PackRows::hold(const Row& row, std::span<const Marked> items, Value exists) const {
  Value marks = untyped(0U);
  for (std::uint32_t i = 0; i < shape_.width; ++i) {
    marks = untyped(Count(marks) | weft::select(Val<bool>(items[i].mark), 1U << i, 0U));
    row.elements[i].store(items[i].element);
    if (totals_) row.companions[i].store(items[i].companion);
  }
  row.marks.store(marks);
  row.exists.store(exists);
  const Value count = untyped(popcount(Count(marks)));
  row.progress.store(totals_ ? tuple({count, run_through(items, exists, totals_->identity()).back()}) : count);
}

std::vector<Marked> PackRows::items_of(const Row& row) const {
  std::vector<Marked> items;
  for (std::uint32_t i = 0; i < shape_.width; ++i) {
    items.push_back(
        {untyped(has_bit(row.marks.load(), i)), row.elements[i].load(), totals_ ? row.companions[i].load() : Value()});
  }
  return items;
}

std::vector<Value> PackRows::run_through(std::span<const Marked> items, Value exists, Value open) const {
  std::vector<Value> totals;
  for (std::uint32_t i = 0; i < shape_.width; ++i) {
    // Items past the end follow the last mark, so they reach no result. Only a user's operator could notice them.
    const Value counts = totals_->is_lifted() ? untyped(has_bit(exists, i)) : Value();
    totals.push_back((*totals_)(open, totals_->lift(items[i].companion, counts)));
    open = select(Val<bool>(items[i].mark), totals_->identity(), totals.back());
  }
  totals.push_back(open);
  return totals;
}

void PackRows::read_and_scan(const std::vector<Row>& rows, const Count& tile, const Count& first, Place so_far) const {
  if_(offset_of(first + shape_.rows) < remaining(tile), [&] { read(true, rows, tile, first); }).else_([&] {
    read(false, rows, tile, first);
  });
  for (const Row& row : rows) {
    const Value own = row.progress.load();
    const Value lanes = progress_.subgroup_scan(own);
    const Value start = so_far.load();
    row.progress.store(
        totals_ ? Operator(progress_).apply_if(t_.subgroup_thread_id() != 0, start, trace::shuffle_up(lanes, 1), start)
                : untyped(Count(start) + Count(lanes) - Count(own)));
    so_far.store(progress_(start, in_last_thread(lanes)));
  }
}

Count PackRows::marked_after(const Row& row) const {
  return Count(in_last_thread(untyped(marked(row.progress.load()) + popcount(Count(row.marks.load())))));
}

}  // namespace weft::algorithms
