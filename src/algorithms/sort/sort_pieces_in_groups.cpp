// Sorts a piece in group memory. One round of atomics deals its keys into bins of one or two, which leaves each a few
// slots from its place. Then each thread sorts a short block in its registers, and neighbouring blocks merge.
//
// What is sorted is an entry: an integer that no two different elements share, so the order of the atomics is no
// matter.
#include <bit>

#include "algorithms/sort/group_sort.hpp"
#include "algorithms/sort/network.hpp"
#include "algorithms/sort/pieces.hpp"
#include "algorithms/sort/stage.hpp"

namespace weft::sorting {
namespace {

using Wide = Val<std::uint64_t>;

/// Rounds of merging neighbours, after which a merge sort is the quicker way.
constexpr std::uint32_t patience = 3;

Count top_word(Value bits) { return Count(trace::words_of(bits).back()); }

class PieceKernel {
 public:
  PieceKernel(const Pieces& pieces, BitsOf bits_of) : PieceKernel(pieces, bits_of, pieces.move.declare()) {}

  void trace() const {
    job_.for_each_piece(keys_.from, bits_of_, [&](const Piece& piece) {
      if (!is_indexed_ || has_wide_bits_ || !tuning_.narrow_entries) return sort(piece);
      PieceKernel narrow = *this;
      narrow.entry_ = Type::u32;
      const Val<bool> has_room(trace::assume_uniform(untyped(piece.spare_bits() >= index_bits_)));
      if_(has_room, [&] { narrow.sort(piece); }).else_([&] { sort(piece); });
    });
  }

 private:
  PieceKernel(const Pieces& pieces, BitsOf bits_of, const std::array<Column, 2>& columns)
      : tuning_(pieces.tuning),
        job_(tuning_),
        keys_(columns[0]),
        values_(columns[1]),
        bits_of_(bits_of),
        threads_(tuning_.shape.threads),
        rows_(tuning_.shape.rows),
        has_whole_keys_(pieces.order.has_whole_keys() && keys_.type().size() >= 4),
        is_indexed_(!has_whole_keys_ || values_.is_wanted()),
        has_wide_bits_(pieces.order.bits() == Type::u64),
        index_bits_(static_cast<std::uint32_t>(std::bit_width(threads_ * rows_))),
        entry_(is_indexed_ ? Type::u64 : pieces.order.bits()),
        stage_(threads_ * rows_, entry_ == Type::u64 ? 2 : 1),
        last_change_(Shared<std::uint32_t>::uninitialized(1)) {}

  void sort(const Piece& piece) const {
    deal(piece);
    settle(piece.size);
    if (is_indexed_ && has_wide_bits_) check_dropped_bits(piece);
    write_out(piece);
    barrier();
  }

  /// The key's bits, and unless they are all there is to the element, its index below them.
  Value entry_of(const Piece& piece, Value bits, const Count& index) const {
    if (!is_indexed_) return bits;
    if (entry_ == Type::u32) return untyped(Count(piece.stretched(piece.offset(bits))) | index);
    if (!has_wide_bits_) return trace::from_words(Type::u64, std::array{untyped(index), bits});
    const Wide high(piece.stretched(piece.offset(bits)));
    return untyped((high & (~std::uint64_t{0} << index_bits_)) | cast<std::uint64_t>(index));
  }
  Count index_in(Value entry) const { return Count(trace::convert(entry, Type::u32)) & (~0U >> (32 - index_bits_)); }

  /// The counters lie where the entries will. Slots past the end get the greatest entry.
  void deal(const Piece& piece) const {
    const std::uint32_t own_bins = tuning_.bins;
    const std::vector<Value> keys = load_rows(keys_, piece);
    for (std::uint32_t i = 0; i < own_bins; ++i) stage_.word(own(i)) = 0;
    if_(t_.thread_id() == 0, [&] { last_change_.unchecked(0) = 0; });
    barrier();

    const Count scale = ((threads_ * own_bins) << 16) / ((top_word(piece.stretched(piece.range)) >> 16) + 1);
    std::vector<Value> entries;
    std::vector<Count> bins;
    std::vector<Var<std::uint32_t>> slots(rows_);
    for (std::uint32_t row = 0; row < rows_; ++row) {
      const Value bits = bits_of_(keys[row]);
      entries.push_back(algorithms::select(own(row) < piece.size, entry_of(piece, bits, own(row)), greatest()));
      bins.push_back(mul_high(top_word(piece.stretched(piece.offset(bits))), scale));
      slots[row] = own(row);
      if_(own(row) < piece.size, [&] {
        const Count rank = atomic_add(stage_.word(bins[row]), 1);
        if (!tuning_.counts_first) slots[row] = rank;
      });
    }
    barrier();
    sum_counters(own_bins);
    barrier();
    for (std::uint32_t row = 0; row < rows_; ++row) {
      if_(own(row) < piece.size, [&] {
        slots[row] = tuning_.counts_first ? atomic_add(stage_.word(bins[row]), 1) : slots[row] + stage_.word(bins[row]);
      });
    }
    barrier();
    for (std::uint32_t row = 0; row < rows_; ++row) stage_.put(slots[row], entries[row]);
    barrier();
  }

  void sum_counters(std::uint32_t own_bins) const {
    const Count first = t_.thread_id() * own_bins;
    std::vector<Count> sums{0};
    for (std::uint32_t i = 0; i < own_bins; ++i) sums.push_back(sums.back() + stage_.word(first + i));
    const Count within = subgroup_inclusive_scan(sums.back());
    const Count before(algorithms::scan_across_subgroups(untyped(within), Op::add).before);
    const Count start = weft::select(t_.subgroup_id() == 0, 0, before) + within - sums.back();
    for (std::uint32_t i = 0; i < own_bins; ++i) stage_.word(first + i) = start + sums[i];
  }

  /// Sorts each thread's block, then the blocks that lie half way between those, and so on until nothing moves.
  void settle(const Count& size) const {
    const Count first = t_.thread_id() * rows_;
    const std::uint32_t half = rows_ / 2;
    if_(first < size, [&] { put_block(first, sort_by_network(get_block(first, rows_))); });
    barrier();
    Var<std::uint32_t> round;
    Var<bool> is_sorted = false;
    while_([&] { return (!is_sorted) & (round < patience); },
           [&] {
             ++round;
             merge_block(first + half, rows_ - half, size, [] {});
             barrier();
             merge_block(first, half, size, [&] { atomic_store(last_change_.unchecked(0), round); });
             barrier();
             is_sorted = Count(trace::assume_uniform(untyped(last_change_.unchecked(0)))) != round;
           });
    const Cells cells{[&](const Count& slot) { return stage_.get(slot, entry_); },
                      [&](const Count& slot, Value entry) { stage_.put(slot, entry); }};
    if_(!is_sorted, [&] { merge_sort_in_group(cells, size, rows_, [](Value a, Value b) { return is_less(a, b); }); });
  }

  /// The block's first `lower` entries are in order, and so are the rest.
  void merge_block(const Count& first, std::uint32_t lower, const Count& size, Body on_change) const {
    const Count middle = first + lower;
    if_(middle < size && is_less(stage_.get(middle, entry_), stage_.get(middle - 1, entry_)), [&] {
      put_block(first, merge_by_network(get_block(first, lower), get_block(middle, rows_ - lower)));
      on_change();
    });
  }

  /// The index pushes a wide key's lowest bits out of its entry. They hardly ever decide, and if so this step gives up.
  void check_dropped_bits(const Piece& piece) const {
    if_(piece.spare_bits() < index_bits_, [&] {
      for_(t_.thread_id() + 1, piece.size, threads_, [&](const Count& slot) {
        const Value lower = stage_.get(slot - 1, entry_);
        const Value higher = stage_.get(slot, entry_);
        const auto bits_at = [&](Value entry) { return bits_of_(keys_.read(piece.begin + index_in(entry))); };
        if_(((Wide(lower) ^ Wide(higher)) >> index_bits_) == 0 && is_less(bits_at(higher), bits_at(lower)),
            [&] { job_.give_up(); });
      });
    });
  }

  void write_out(const Piece& piece) const {
    std::vector<Value> entries;
    for (std::uint32_t row = 0; row < rows_; ++row) entries.push_back(stage_.get(own(row), entry_));
    const auto write_rows = [&](const Column& column, const auto& element_in) {
      for (std::uint32_t row = 0; row < rows_; ++row) {
        if_(own(row) < piece.size, [&] { store(column.to, piece.begin + own(row), element_in(row)); });
      }
    };
    const auto move = [&](const Column& column) {
      std::vector<Value> elements;
      if (is_staged(column.type())) {
        elements = load_rows(column, piece);
        barrier();
        for (std::uint32_t row = 0; row < rows_; ++row) stage_.put(own(row), elements[row]);
        barrier();
        return write_rows(column, [&](std::uint32_t row) { return stage_.get(index_in(entries[row]), column.type()); });
      }
      for (const Value entry : entries)
        elements.push_back(column.read(piece.begin + min(index_in(entry), piece.size - 1)));
      barrier();
      write_rows(column, [&](std::uint32_t row) { return elements[row]; });
    };

    if (is_indexed_ && (has_wide_bits_ || !has_whole_keys_)) {
      move(keys_);
    } else {
      // A whole key's ordered bits are itself with some bits flipped, and flipping them again gives it back.
      write_rows(keys_, [&](std::uint32_t row) {
        Value bits = is_indexed_ ? untyped(top_word(entries[row])) : entries[row];
        if (is_indexed_ && entry_ == Type::u32)
          bits = untyped((Count(bits) >> piece.spare_bits()) + Count(piece.least));
        return trace::convert(bits_of_(trace::convert(bits, keys_.type())), keys_.type());
      });
    }
    if (values_.is_wanted()) move(values_);
  }

  Count own(std::uint32_t row) const { return t_.thread_id() + (row * threads_); }
  Value greatest() const { return trace::compute(Op::bit_not, trace::zero(entry_)); }

  std::vector<Value> load_rows(const Column& column, const Piece& piece) const {
    std::vector<Value> rows(rows_);
    for (std::uint32_t row = 0; row < rows_; ++row)
      rows[row] = column.read(piece.begin + min(own(row), piece.size - 1));
    return rows;
  }
  std::vector<Value> get_block(const Count& first, std::uint32_t length) const {
    std::vector<Value> block(length);
    for (std::uint32_t i = 0; i < length; ++i) block[i] = stage_.get(first + i, entry_);
    return block;
  }
  void put_block(const Count& first, const std::vector<Value>& block) const {
    for (std::uint32_t i = 0; i < block.size(); ++i) stage_.put(first + i, block[i]);
  }

  PieceTuning tuning_;
  PieceJob job_;
  Column keys_;
  Column values_;
  BitsOf bits_of_;
  std::uint32_t threads_;
  std::uint32_t rows_;
  bool has_whole_keys_;
  bool is_indexed_;
  bool has_wide_bits_;
  std::uint32_t index_bits_;
  Type entry_;
  Thread t_;
  Stage stage_;
  Shared<std::uint32_t> last_change_;  // The last round in which a thread's own block was out of order.
};

}  // namespace

void sort_pieces_in_groups(const Pieces& pieces) {
  pieces.launch("sort: pieces", [&](BitsOf bits_of) { PieceKernel(pieces, bits_of).trace(); });
}

}  // namespace weft::sorting
