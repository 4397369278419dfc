// One stable pass over one digit: count the digits in each tile of the keys, sum the counts, and split each tile to
// its places. These are separate launches, so no group ever waits for another.
//
// A span is the run of tiles that one group counts, which keeps the sums short. Where there are few spans, they add
// their counts to those of a band of spans, and each tile can sum the rest for itself.
#pragma once

#include <utility>

#include "algorithms/sort/plan.hpp"
#include "algorithms/sort/tuning.hpp"

namespace weft::sorting {

/// Each has rows with a cell for each digit, which says how often that digit comes earlier.
struct Tables {
  Slice<std::uint32_t> totals;  ///< One row, or one for each band. They start as zeros.
  Slice<std::uint32_t> spans;   ///< A row for each span.
  Slice<std::uint16_t> tiles;   ///< A row for each tile, counting from the start of its span.
};

struct Pass {
  const Order& order;
  PassTuning tuning;
  Move move;
  Slice<Step> step;
  Slice<std::uint32_t> is_on;  ///< One word.
  Tables tables;

  /// A long pass that is off gets no groups, since thousands of idle ones would cost as much as a short pass.
  Grid grid(std::size_t groups) const {
    const auto count = static_cast<std::uint32_t>(groups);
    if (tuning.in_bands) return grid_of(count, tuning.tile.threads);
    return {.threads = {{tuning.tile.threads, 1, 1}, 1},
            .covering = {move.from.keys.uncounted().first(count).first(is_on.untyped()), 1}};
  }
  Grid split_grid() const;
  std::vector<Argument> split_arguments() const {
    return move.arguments({step, is_on, tables.totals, tables.spans, tables.tiles});
  }
};

/// For any count up to the capacity.
std::size_t most_tiles(const PassTuning& tuning, std::size_t capacity);
std::size_t most_spans(const PassTuning& tuning, std::size_t capacity);
std::size_t rows_of_totals(const PassTuning& tuning, std::size_t capacity);

/// Fills the tables.
void count_digits(const Pass& pass);
void split_in_tiles(const Pass& pass);
void split_serially(const Pass& pass);

/// What the kernels of a pass have in common.
class Spans {
 public:
  /// Declares the kernel's next parameters, for the step, the switch and the tables.
  Spans(const PassTuning& tuning, Place keys);

  const Val<Step>& step() const { return step_; }
  /// Not for `skip`.
  Val<bool> does(Action action) const {
    const Val<Action> planned = step_.action;
    return (cast<std::uint32_t>(bitcast<std::uint8_t>(planned)) & is_on_) == std::to_underlying(action);
  }
  /// In a pass that is on, it is 0, but no compiler can tell.
  Count hidden_zero() const { return is_on_ + 1; }
  Count digit(Value bits) const {
    const Count shift = step_.shift;
    return Count(trace::convert(shifted(bits, shift), Type::u32)) % radix_;
  }

  const Count& tiles() const { return tiles_; }
  Count first_key(const Count& tile) const { return tile * tile_; }
  Count keys_in(const Count& tile) const { return min(size_ - first_key(tile), tile_); }
  /// How many spans have keys. A launch may have more groups.
  Count used() const { return parts_in(tiles_, tiles_each_); }
  Count first_tile(const Count& span) const { return min(span * tiles_each_, tiles_); }

  Ref<std::uint32_t> total(const Count& digit, const Count& band) const {
    return totals_.unchecked((band * radix_) + digit);
  }
  Ref<std::uint32_t> span_cell(const Count& digit, const Count& span) const {
    return span_cells_.unchecked((span * radix_) + digit);
  }
  Ref<std::uint16_t> tile_cell(const Count& digit, const Count& tile) const {
    return tile_cells_.unchecked((tile * radix_) + digit);
  }
  struct Sums {
    Count total;
    Count before;  ///< In earlier tiles.
  };
  /// How often the digit comes.
  Sums sums(const Count& digit, const Count& tile) const;

 private:
  std::uint32_t radix_;
  std::uint32_t tile_;
  bool in_bands_;
  std::uint32_t loads_at_once_;
  Val<Step> step_;
  Count is_on_;
  Global<std::uint32_t> totals_;
  Global<std::uint32_t> span_cells_;
  Global<std::uint16_t> tile_cells_;
  Count size_;
  Count tiles_;
  Count tiles_each_;
};

}  // namespace weft::sorting
