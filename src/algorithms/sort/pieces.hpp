// The hybrid's last step, for keys that are sorted by their top digits. Those that agree there form a bucket. The keys
// are cut between buckets into pieces, and one group sorts each piece without going to device memory again.
#pragma once

#include "algorithms/sort/plan.hpp"
#include "algorithms/sort/tuning.hpp"

namespace weft::sorting {

/// The bucket that lies across the start of a window.
struct alignas(8) Cut {
  std::uint32_t begin;
  std::uint32_t end;
};
WEFT_STRUCT(Cut, begin, end);

inline std::size_t most_cuts(const PieceTuning& tuning, std::size_t capacity) { return (capacity / tuning.window) + 2; }

struct Pieces {
  const Order& order;
  const PieceTuning& tuning;
  std::uint32_t max_groups;
  Move move;
  const Plan& plan;
  Slice<Cut> cuts;

  /// Launches a kernel that declares the move, and then constructs a PieceJob.
  void launch(std::string_view name, FunctionRef<void(BitsOf)> body) const;
};

/// It may switch the plain sort on instead, as it does if a bucket is longer than a piece. Equal keys then still have
/// their order.
void sort_pieces(const Pieces& pieces);

/// For a CPU, and no more keys than a piece holds.
void sort_as_one_piece(const Order& order, Move move, const PieceTuning& tuning);

/// What `sort_pieces` chooses between.
void sort_pieces_in_groups(const Pieces& pieces);
void sort_pieces_serially(const Pieces& pieces);

struct Piece {
  Count begin;
  Count size;
  Value least;  ///< No key's bits are below this,
  Value range;  ///< or more than this above it.

  Count spare_bits() const { return Count(trace::convert(trace::compute(Op::leading_zeros, range), Type::u32)); }
  Value offset(Value bits) const { return trace::compute(Op::sub, bits, least); }
  /// Stretches an offset, so that the range reaches the top bit.
  Value stretched(Value offset) const {
    return trace::compute(Op::shift_left, offset, trace::compute(Op::leading_zeros, range));
  }
};

/// What the kernels that sort pieces have in common.
class PieceJob {
 public:
  /// Declares the kernel's next parameters.
  explicit PieceJob(const PieceTuning& tuning);

  /// Visits this group's pieces that are not empty.
  void for_each_piece(Place keys, BitsOf bits_of, FunctionRef<void(const Piece&)> visit) const;
  void give_up() const { atomic_store(plain_is_on_.unchecked(0), Plan::on); }

 private:
  PieceTuning tuning_;
  Val<Step> step_;
  Global<const Cut> cuts_;
  Count hybrid_is_on_;
  Global<std::uint32_t> plain_is_on_;
};

}  // namespace weft::sorting
