// One stable pass over one digit: count the digits in each span of the keys, sum the counts, and split each span to
// its places. These are three launches, so no group ever waits for another.
#pragma once

#include "algorithms/sort/plan.hpp"
#include "algorithms/sort/tuning.hpp"

namespace weft::sorting {

struct Pass {
  const Order& order;
  const Tuning& tuning;
  Move move;
  Slice<Step> step;
  /// A row for each digit, with a cell for each span and one for the total.
  Slice<std::uint32_t> table;

  Grid grid() const { return grid_over(move.from.keys, tuning.threads, tuning.tile(), tuning.max_spans); }
};

inline std::size_t table_size(const Tuning& tuning, std::size_t capacity) {
  return std::size_t{tuning.radix()} * (tuning.spans_in(capacity) + 1);
}

/// Leaves in each cell of the table how often its digit comes in earlier spans.
void count_digits(const Pass& pass);
void split_in_tiles(const Pass& pass);
void split_serially(const Pass& pass);

/// What the kernels of a pass have in common.
class Spans {
 public:
  /// Declares the kernel's next parameters, for the step and the table.
  Spans(const Tuning& tuning, Place keys);

  const Val<Step>& step() const { return step_; }
  Count digit(Value bits) const { return Count(trace::convert(shifted(bits, step_.shift), Type::u32)) % radix_; }

  /// How many spans have keys. A launch may have more groups.
  Count used() const { return parts_in(tiles_, tiles_each_); }
  /// Of this group's span.
  Count first_tile() const { return Thread().group_id() * tiles_each_; }
  Count end_tile() const { return min(first_tile() + tiles_each_, tiles_); }
  Count first_key() const { return first_tile() * tile_; }
  Count end_key() const { return weft::select(end_tile() == tiles_, size_, end_tile() * tile_); }

  Ref<std::uint32_t> cell(const Count& digit, const Count& span) const {
    return table_.unchecked((digit * (most_ + 1)) + span);
  }
  Ref<std::uint32_t> total(const Count& digit) const { return cell(digit, most_); }

 private:
  std::uint32_t radix_;
  std::uint32_t tile_;
  Val<Step> step_;
  Global<std::uint32_t> table_;
  Count size_;
  Count tiles_;
  Count most_;
  Count tiles_each_;
};

}  // namespace weft::sorting
