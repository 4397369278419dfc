// Sharing segments evenly among subgroups, however long or short they are.
//
// Items and the ends of segments, merged in order, make one path, and each subgroup takes an equal stretch of it
// (Merrill and Garland, "Merge-based parallel sparse matrix-vector multiplication", SC 2016).
#pragma once

#include <functional>

#include "algorithms/tile.hpp"

namespace weft::algorithms {

struct ShareTuning {
  TileShape step;                 ///< What a group reads of long segments at once.
  std::uint32_t least_share = 0;  ///< In steps of the path, if there are enough.
  std::uint32_t max_groups = 0;

  /// For items whose number is that of `items`, in about as many segments as `segments` has elements.
  Grid grid(const Source& items, const Source& segments) const;
  /// That such a grid can have.
  std::size_t most_shares(const Source& items, const Source& segments) const;
};

ShareTuning tune_shares(const Source& items);

/// Inside the kernel that is being traced.
struct Segments {
  Count count;
  Count items;
  /// It need not be right. Whatever it gives, a share's items are in range.
  std::function<Count(const Count& segment)> end;

  Count begin(const Count& segment) const;
};

/// The items of one segment that lie in a share.
struct Piece {
  Count segment;
  Count begin;
  Count end;
};

/// This subgroup's stretch of the path. All its threads call each function together.
class Share {
 public:
  explicit Share(const Segments& segments);

  static Count number() { return (Thread().group_id() * Thread().subgroups()) + Thread().subgroup_id(); }
  /// The share that holds a segment's first item.
  Count share_of(const Count& segment) const;
  /// Whether the segment ends in this share. One that it has a piece of may go on into the next.
  Val<bool> ends(const Count& segment) const { return segment < last_.segment; }

  /// Visits every segment that ends here, and the one that goes on. One thread takes a short piece `alone`, and all
  /// take a long one `together`.
  void for_each_piece(FunctionRef<void(const Piece&)> alone, FunctionRef<void(const Piece&)> together) const;
  /// Calls `visit(segment, item)`, with neighbouring items in neighbouring threads. The ends must never fall.
  void for_each_item(FunctionRef<void(const Count&, const Count&)> visit) const;

 private:
  /// Calls `visit(first, piece, exists)` with a piece for each thread, from the segment `first` on. Threads past the
  /// last piece repeat it.
  void for_each_batch(FunctionRef<void(const Count&, const Piece&, const Val<bool>&)> visit) const;

  struct Point {
    Count segment;
    Count item;
  };
  Point point_at(const Count& share) const;

  const Segments& segments_;
  Val<std::uint64_t> path_;
  Val<std::uint64_t> length_;
  Point first_;
  Point last_;
};

}  // namespace weft::algorithms
