// The split for a GPU. A group sorts a tile by its digit in group memory, so that the keys of a digit leave together.
// Neighbouring tiles go to groups that run at the same time, so that their writes meet in the cache.
#include <numeric>

#include "algorithms/sort/pass.hpp"
#include "algorithms/sort/ranker.hpp"
#include "algorithms/sort/stage.hpp"

namespace weft::sorting {
namespace {

/// The keys that a group splits at one time.
struct Stretch {
  Count tile;
  Count start;
  Count size;
  bool is_full;  ///< Known to be, so that its code needs no guards.
  Count first_own;

  /// Slots past the end repeat the last key.
  Count clamp(const Count& slot) const { return is_full ? slot : min(slot, size - 1); }
  Val<bool> holds(const Count& slot) const { return is_full ? Val<bool>(true) : slot < size; }
  /// This thread's place in a row of the tile.
  Count own(const Count& row) const { return first_own + (Thread().subgroup_threads() * row); }
};

class SplitKernel {
 public:
  SplitKernel(const Pass& pass, BitsOf bits_of) : SplitKernel(pass, bits_of, pass.move.declare()) {}

  void trace() const {
    const auto for_each_tile = [&](const auto& visit) { for_(t_.group_id(), spans_.tiles(), t_.groups(), visit); };
    if_(spans_.does(Action::copy), [&] {
      for_each_tile([&](const Count& tile) {
        copy(keys_, stretch_at(tile, false));
        if (values_.is_wanted()) copy(values_, stretch_at(tile, false));
      });
    });
    if_(spans_.does(Action::split), [&] { for_each_tile([&](const Count& tile) { split_tile(tile); }); });
  }

 private:
  SplitKernel(const Pass& pass, BitsOf bits_of, const std::array<Column, 2>& columns)
      : tuning_(pass.tuning),
        rows_(tuning_.tile.rows),
        bits_of_(bits_of),
        keys_(columns[0]),
        values_(columns[1]),
        keeps_sources_(values_.is_wanted() || !(pass.order.has_whole_keys() || tuning_.watches_ties)),
        spans_(tuning_, keys_.from),
        ranker_(tuning_, pass.step.device().info().subgroup_size),
        stage_(tuning_.tile.size(), staged_words(keys_.type(), values_.type())),
        sources_(Shared<std::uint16_t>::uninitialized(keeps_sources_ ? tuning_.tile.size() : 0)),
        offsets_(Shared<std::uint32_t>::uninitialized(tuning_.radix())),
        unstable_(1) {}

  void split_tile(const Count& tile) const {
    const Stretch any = stretch_at(tile, false);
    if (tuning_.ranking == Ranking::ballots) return split_in_registers(any);
    const Stretch quick = stretch_at(tile, !tuning_.guarded);
    const auto is_quick = [&] {
      const Val<bool> has_held = Count(trace::assume_uniform(untyped(unstable_.unchecked(0)))) == 0;
      return quick.is_full ? has_held & (any.size == tuning_.tile.size()) : has_held;
    };
    if_(is_quick(), [&] { split_in_registers(quick); });
    if_(!is_quick(), [&] { split_in_loops(any); });
  }

  void split_in_registers(const Stretch& stretch) const {
    stage_keys(stretch);
    std::vector<Value> values;
    if (is_staged(values_.type())) values = load_rows(values_, stretch);
    barrier();
    ranker_.reset(tuning_.ranking);
    const std::vector<Count> destinations = write_keys(stretch);
    for (const Column& column : {keys_, values_}) {
      if (!column.is_wanted() || is_staged(column.type())) continue;
      gather(column, stretch, [&](const Count& slot) { return entry(staged_digit(slot), source(slot)); });
    }
    if (!values.empty()) write_values(stretch, values, destinations);
    barrier();
  }

  /// Some of a thread's rows, read again.
  struct Batch {
    Count first;
    std::vector<Value> keys = {};
    std::vector<Count> counters = {};

    std::uint32_t rows() const { return static_cast<std::uint32_t>(keys.size()); }
    Count operator()(std::uint32_t i) const { return counters[i]; }
  };

  /// For the few keys that atomics do not serve. Unrolled, it would set how many registers the kernel takes.
  void for_each_batch(const Stretch& stretch, FunctionRef<void(const Batch&)> visit) const {
    const std::uint32_t at_once = std::gcd(rows_, 4U);
    for_(0, rows_, at_once, [&](const Count& first) {
      Batch batch{first};
      for (std::uint32_t i = 0; i < at_once; ++i) {
        const Count slot = stretch.own(first + i);
        batch.keys.push_back(keys_.read(stretch.start + stretch.clamp(slot)));
        batch.counters.push_back(ranker_.counter_of(digit_of(batch.keys[i]), stretch.holds(slot), Ranking::ballots));
      }
      visit(batch);
    });
  }

  /// Calls `place(batch, i, slot)` for each key.
  void rank_by_ballots(const Stretch& stretch, const auto& place) const {
    for_each_batch(stretch, [&](const Batch& batch) {
      ranker_.rank(batch.rows(), batch, Ranking::ballots, {false, false},
                   [&](std::uint32_t i, const Count& slot) { place(batch, i, slot); });
    });
  }

  void split_in_loops(const Stretch& stretch) const {
    const Ranking ranking = Ranking::ballots;
    for_each_batch(stretch, [&](const Batch& batch) { ranker_.count(batch.rows(), batch, {false, false}); });
    find_offsets(sums_of(stretch), ranking);
    rank_by_ballots(stretch, [&](const Batch& batch, std::uint32_t i, const Count& slot) {
      stage_.word(slot) = entry(batch.counters[i] % tuning_.radix(), stretch.own(batch.first + i));
    });
    barrier();
    ranker_.reset(ranking);
    for (const Column& column : {keys_, values_}) {
      if (column.is_wanted()) gather(column, stretch, [&](const Count& slot) -> Count { return stage_.word(slot); });
    }
    barrier();
  }

  Spans::Sums sums_of(const Stretch& stretch) const {
    return spans_.sums(min(t_.thread_id(), tuning_.radix() - 1), stretch.tile);
  }

  /// Between counting and placing.
  void find_offsets(const Spans::Sums& sums, Ranking ranking) const {
    barrier();
    const Count offset = ranker_.sum_counters(ranking, sums.total) + sums.before;
    if_(t_.thread_id() < tuning_.radix(), [&] { offsets_.unchecked(t_.thread_id()) = offset; });
    barrier();
  }

  /// A wide key stays where it is, and only its digit is staged.
  void stage_keys(const Stretch& stretch) const {
    const Ranking ranking = tuning_.ranking;
    const std::vector<Value> keys = load_rows(keys_, stretch);
    const Spans::Sums sums = sums_of(stretch);
    std::vector<Count> counters;
    for (std::uint32_t row = 0; row < rows_; ++row)
      counters.push_back(ranker_.counter_of(digit_of(keys[row]), stretch.holds(stretch.own(row)), ranking));
    const auto counter_at = [&](std::uint32_t row) { return counters[row]; };
    const Ranker::Crowding crowding = ranker_.crowding(rows_, counter_at, ranking);
    const auto place = [&](std::uint32_t row, const Count& rank) {
      const Count slot = weft::select(stretch.holds(stretch.own(row)), rank, stretch.own(row));
      stage_.put(slot, is_staged(keys_.type()) ? keys[row] : untyped(digit_of(keys[row])));
      if (keeps_sources_) sources_.unchecked(slot) = cast<std::uint16_t>(stretch.clamp(stretch.own(row)));
    };

    Var<bool> has_tie = false;
    if (tuning_.watches_ties) {
      for (const Value key : keys) has_tie |= may_tie(key);
      has_tie = subgroup_any(has_tie);
    }

    std::vector<Var<std::uint32_t>> ranks(rows_);
    if (tuning_.counts_first) {
      ranker_.count(rows_, counter_at, crowding);
    } else {
      const auto keep = [&](std::uint32_t row, const Count& rank) { ranks[row] = rank; };
      ranker_.rank(rows_, counter_at, ranking, crowding, keep);
    }
    find_offsets(sums, ranking);
    if (tuning_.counts_first) {
      const auto put = [&](const Batch& batch, std::uint32_t i, const Count& slot) { stage_.put(slot, batch.keys[i]); };
      const auto rank_quickly = [&] { ranker_.rank(rows_, counter_at, ranking, crowding, place); };
      if (!tuning_.watches_ties) return rank_quickly();
      if_(has_tie, [&] { rank_by_ballots(stretch, put); }).else_(rank_quickly);
      return;
    }
    for (std::uint32_t row = 0; row < rows_; ++row) ranks[row] += ranker_.value_of(counters[row]);
    for (std::uint32_t row = 0; row < rows_; ++row) place(row, ranks[row]);
  }

  /// What must never fall from one slot to the next.
  Value precedence(const Count& slot, Value staged) const {
    if (keeps_sources_) return untyped(entry(digit_in(staged), source(slot)));
    // Whole keys that are equal so far may swap unseen. So it is enough that the earlier passes' order is kept.
    const Val<Step>& step = spans_.step();
    const Val<std::uint64_t> so_far =
        ~((~std::uint64_t{0} << tuning_.digit_bits) << step.shift) & (~std::uint64_t{0} << step.first_shift);
    const Value bits = bits_of_(staged);
    return trace::compute(Op::bit_and, bits, trace::convert(untyped(so_far), bits.type()));
  }

  /// Gives the destinations. Keys that turn out not to be in a stable order are written over by the second attempt.
  std::vector<Count> write_keys(const Stretch& stretch) const {
    const bool checks = tuning_.ranking == Ranking::atomics || tuning_.ranking == Ranking::atomics_backwards;
    const Count lane = t_.subgroup_thread_id();
    const Count lanes = t_.subgroup_threads();
    const Count before = max(stretch.own(0) - lane, 1) - 1;
    Value above = precedence(before, staged(before));
    Var<bool> falls = false;
    std::vector<Count> destinations;
    for (std::uint32_t row = 0; row < rows_; ++row) {
      const Count slot = stretch.own(row);
      const Value key = staged(slot);
      destinations.push_back(offsets_.unchecked(digit_in(key)) + slot);
      if (is_staged(keys_.type())) if_(stretch.holds(slot), [&] { store(keys_.to, destinations[row], key); });
      if (!checks) continue;
      const Value here = precedence(slot, key);
      const Value offered = algorithms::select(lane == lanes - 1, above, here);
      falls |= stretch.holds(slot) & is_less(here, trace::shuffle(offered, untyped((lane + lanes - 1) % lanes)));
      above = here;
    }
    if_(falls, [&] { atomic_store(unstable_.unchecked(0), 1); });
    return destinations;
  }

  void write_values(const Stretch& stretch, const std::vector<Value>& values,
                    const std::vector<Count>& destinations) const {
    barrier();
    for (std::uint32_t row = 0; row < rows_; ++row) stage_.put(stretch.own(row), values[row]);
    barrier();
    for (std::uint32_t row = 0; row < rows_; ++row) {
      const Value value = stage_.get(source(stretch.own(row)), values_.type());
      if_(stretch.holds(stretch.own(row)), [&] { store(values_.to, destinations[row], value); });
    }
  }

  /// Moves up to `most` rows at a time. `route(slot)` gives a source in the tile, and a destination.
  void move(const Column& column, const Stretch& stretch, std::uint32_t most, const auto& route) const {
    const std::uint32_t at_once = std::gcd(rows_, most);
    for_(0, rows_, at_once, [&](const Count& first) {
      const auto slot = [&](std::uint32_t i) { return stretch.own(first + i); };
      std::vector<std::pair<Count, Value>> moves;
      for (std::uint32_t i = 0; i < at_once; ++i) {
        const auto [source, destination] = route(min(slot(i), stretch.size - 1));
        moves.emplace_back(destination, column.read(stretch.start + source));
      }
      for (std::uint32_t i = 0; i < at_once; ++i)
        if_(slot(i) < stretch.size, [&] { store(column.to, moves[i].first, moves[i].second); });
    });
  }

  void gather(const Column& column, const Stretch& stretch, FunctionRef<Count(const Count&)> entry_at) const {
    move(column, stretch, column.type().size() <= 16 ? 4 : 1, [&](const Count& slot) {
      const Count found = entry_at(slot);
      return std::pair<Count, Count>(found & 0xffff, offsets_.unchecked(found >> 16) + slot);
    });
  }

  void copy(const Column& column, const Stretch& stretch) const {
    move(column, stretch, is_staged(column.type()) ? 8 : 1,
         [&](const Count& slot) { return std::pair<Count, Count>(slot, stretch.start + slot); });
  }

  Stretch stretch_at(const Count& tile, bool is_full) const {
    const Count first_own = (t_.subgroup_id() * rows_ * t_.subgroup_threads()) + t_.subgroup_thread_id();
    // A compiler that saw that all tiles have the same slots would keep each row's in a register.
    return {tile, spans_.first_key(tile), spans_.keys_in(tile), is_full, first_own + (tile & spans_.hidden_zero())};
  }

  std::vector<Value> load_rows(const Column& column, const Stretch& stretch) const {
    std::vector<Value> rows(rows_);
    for (std::uint32_t row = 0; row < rows_; ++row)
      rows[row] = column.read(stretch.start + stretch.clamp(stretch.own(row)));
    return rows;
  }

  static Count entry(const Count& digit, const Count& source) { return (digit << 16) | source; }
  Count digit_of(Value key) const { return spans_.digit(bits_of_(key)); }
  Value staged(const Count& slot) const { return stage_.get(slot, is_staged(keys_.type()) ? keys_.type() : Type::u32); }
  Count digit_in(Value staged) const { return is_staged(keys_.type()) ? digit_of(staged) : Count(staged); }
  Count staged_digit(const Count& slot) const { return digit_in(staged(slot)); }
  Count source(const Count& slot) const { return cast<std::uint32_t>(sources_.unchecked(slot)); }

  PassTuning tuning_;
  std::uint32_t rows_;
  BitsOf bits_of_;
  Column keys_;
  Column values_;
  bool keeps_sources_;
  Thread t_;
  Spans spans_;
  Ranker ranker_;
  Stage stage_;
  Shared<std::uint16_t> sources_;   // By slot, where in the tile its key came from.
  Shared<std::uint32_t> offsets_;   // By digit, what takes a slot to its place in the output.
  Shared<std::uint32_t> unstable_;  // Set once atomics have failed this group.
};

}  // namespace

void split_in_tiles(const Pass& pass) {
  const PassTuning& tuning = pass.tuning;
  pass.order.launch(
      tuning.ranking == Ranking::unordered ? "sort: split unordered" : "sort: split",
      {tuning.key(), pass.move.key(), pass.step.device().info().subgroup_size, pass.order.has_whole_keys(),
       static_cast<std::uint64_t>(tuning.ranking), tuning.counts_first, tuning.guarded, tuning.watches_ties},
      pass.split_grid(), pass.split_arguments(), [&](BitsOf bits_of) { SplitKernel(pass, bits_of).trace(); });
}

}  // namespace weft::sorting
