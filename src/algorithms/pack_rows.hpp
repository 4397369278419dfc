// A packing's way in. Each subgroup reads consecutive rows of a tile, and ranks their marks.
#pragma once

#include "algorithms/marks.hpp"

namespace weft::algorithms {

/// One thread's share of a row, in variables.
struct Row {
  Place marks;   ///< A bit for each item.
  Place exists;  ///< The same, for those before the end.
  std::vector<Place> elements;
  std::vector<Place> companions;  ///< Empty without an operator.
  Place progress;                 ///< Over these items; once they are scanned, the subgroup's up to them.
};

class PackRows {
 public:
  /// Declares the parameters for the operator.
  PackRows(const Packing& packing, const TileShape& shape, const Marker& marker);

  /// Empty without an operator.
  const std::optional<Monoid>& totals() const { return totals_; }
  /// Over Packing::progress.
  const Monoid& progress() const { return progress_; }
  Count marked(Value progress) const { return Count(totals_ ? progress.part(0) : progress); }
  Value open_total(Value progress) const { return totals_ ? progress.part(1) : Value(); }

  Count row_items() const { return t_.subgroup_threads() * shape_.width; }
  std::uint32_t rows_a_subgroup() const { return shape_.rows * shape_.rounds; }
  /// Where one of this subgroup's rows starts in the tile.
  Count offset_of(const Count& row) const { return ((t_.subgroup_id() * rows_a_subgroup()) + row) * row_items(); }
  Count remaining(const Count& tile) const { return marker_.length() - (tile * shape_.items()); }

  std::vector<Row> declare_rows(std::uint32_t count) const;
  /// Reads this subgroup's rows from the `first` on, and moves `so_far` past them.
  void read_and_scan(const std::vector<Row>& rows, const Count& tile, const Count& first, Place so_far) const;
  /// The subgroup's count at the end of a row that has been scanned.
  Count marked_after(const Row& row) const;
  std::vector<Marked> items_of(const Row& row) const;
  /// Gives each item's total since the last mark, starting from `open`, and after those what is then open.
  std::vector<Value> run_through(std::span<const Marked> items, Value exists, Value open) const;

 private:
  Count bits_for(const Count& items) const;
  void read(bool whole, const std::vector<Row>& rows, const Count& tile, const Count& first) const;
  void hold(const Row& row, std::span<const Marked> items, Value exists) const;

  const Packing& packing_;
  const TileShape& shape_;
  const Marker& marker_;
  Thread t_;
  std::optional<Monoid> totals_;
  Monoid progress_;
};

}  // namespace weft::algorithms
