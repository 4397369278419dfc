// The split for a GPU. A group sorts a tile by its digit in group memory, so that the keys of a digit leave together.
// Neighbouring tiles go to groups that run at the same time, so that their writes meet in the cache.
#include "algorithms/sort/pass.hpp"
#include "algorithms/sort/ranker.hpp"
#include "algorithms/sort/stage.hpp"

namespace weft::sorting {
namespace {

/// One attempt at one tile.
struct Attempt {
  Count tile;
  Count start;
  Count size;
  Ranking ranking;

  /// Atomics are tried only on full tiles, so that their code has no guards.
  bool is_quick() const { return ranking != Ranking::ballots; }
  /// Slots past the end repeat the last key.
  Count clamp(const Count& slot) const { return is_quick() ? slot : min(slot, size - 1); }
  Val<bool> holds(const Count& slot) const { return is_quick() ? Val<bool>(true) : slot < size; }
};

class SplitKernel {
 public:
  SplitKernel(const Pass& pass, BitsOf bits_of) : SplitKernel(pass, bits_of, pass.move.declare()) {}

  void trace() const {
    const auto for_each_tile = [&](const auto& visit) { for_(t_.group_id(), spans_.tiles(), t_.groups(), visit); };
    if_(spans_.does(Action::copy), [&] {
      for_each_tile([&](const Count& tile) {
        copy(keys_, attempt_at(tile, Ranking::ballots));
        if (values_.is_wanted()) copy(values_, attempt_at(tile, Ranking::ballots));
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
        keeps_sources_(values_.is_wanted() || !pass.order.has_whole_keys()),
        spans_(tuning_, keys_.from),
        ranker_(tuning_, pass.step.device().info().subgroup_size),
        stage_(tuning_.tile.size(), staged_words(keys_.type(), values_.type())),
        sources_(Shared<std::uint16_t>::uninitialized(keeps_sources_ ? tuning_.tile.size() : 0)),
        offsets_(Shared<std::uint32_t>::uninitialized(tuning_.radix())),
        unstable_(1) {}

  void split_tile(const Count& tile) const {
    const Attempt sure = attempt_at(tile, Ranking::ballots);
    if (tuning_.ranking == Ranking::ballots) return split_tile(sure);
    const auto is_quick = [&] {
      return (sure.size == tuning_.tile.size()) & (Count(trace::assume_uniform(untyped(unstable_.unchecked(0)))) == 0);
    };
    if_(is_quick(), [&] { split_tile(attempt_at(tile, tuning_.ranking)); });
    if (tuning_.ranking != Ranking::atomics_unchecked) if_(!is_quick(), [&] { split_tile(sure); });
  }

  void split_tile(const Attempt& attempt) const {
    stage_keys(attempt);
    barrier();
    ranker_.reset(attempt.ranking);
    if (attempt.ranking == Ranking::atomics || attempt.ranking == Ranking::atomics_backwards) check_stability();
    write_out(attempt);
    barrier();
  }

  /// A wide key stays where it is, and only its digit is staged.
  void stage_keys(const Attempt& attempt) const {
    const std::vector<Value> keys = load_rows(keys_, attempt);
    const Spans::Sums sums = spans_.sums(min(t_.thread_id(), tuning_.radix() - 1), attempt.tile);
    std::vector<Count> digits;
    for (std::uint32_t row = 0; row < rows_; ++row) {
      digits.push_back(weft::select(attempt.holds(own(row)), digit_of(keys[row]), tuning_.radix() - 1));
    }
    const auto place = [&](std::uint32_t row, const Count& slot) {
      stage_.put(slot, is_staged(keys_.type()) ? keys[row] : untyped(digit_of(keys[row])));
      if (keeps_sources_) sources_.unchecked(slot) = cast<std::uint16_t>(attempt.clamp(own(row)));
    };

    std::vector<Var<std::uint32_t>> ranks(rows_);
    if (tuning_.counts_first) {
      ranker_.count(digits, attempt.ranking);
    } else {
      ranker_.rank(digits, attempt.ranking, [&](std::uint32_t row, const Count& rank) { ranks[row] = rank; });
    }
    barrier();
    const Count offset = ranker_.sum_counters(attempt.ranking, sums.total) + sums.before;
    if_(t_.thread_id() < tuning_.radix(), [&] { offsets_.unchecked(t_.thread_id()) = offset; });
    barrier();
    if (tuning_.counts_first) return ranker_.rank(digits, attempt.ranking, place);
    for (std::uint32_t row = 0; row < rows_; ++row) ranks[row] += ranker_.own_counter(attempt.ranking, digits[row]);
    for (std::uint32_t row = 0; row < rows_; ++row) place(row, ranks[row]);
  }

  /// What must never fall from one slot to the next.
  Value precedence(const Count& slot) const {
    if (keeps_sources_) return untyped((staged_digit(slot) << 16) | source(slot));
    // Whole keys that are equal so far may swap unseen. So it is enough that the earlier passes' order is kept.
    const Val<Step>& step = spans_.step();
    const Val<std::uint64_t> so_far =
        ~((~std::uint64_t{0} << tuning_.digit_bits) << step.shift) & (~std::uint64_t{0} << step.first_shift);
    const Value bits = bits_of_(stage_.get(slot, keys_.type()));
    return trace::compute(Op::bit_and, bits, trace::convert(untyped(so_far), bits.type()));
  }

  void check_stability() const {
    const Count lane = t_.subgroup_thread_id();
    const Count lanes = t_.subgroup_threads();
    Value above = precedence(max(own(0) - lane, 1) - 1);
    Var<bool> falls = false;
    for (std::uint32_t row = 0; row < rows_; ++row) {
      const Value here = precedence(own(row));
      const Value offered = algorithms::select(lane == lanes - 1, above, here);
      falls |= is_less(here, trace::shuffle(offered, untyped((lane + lanes - 1) % lanes)));
      above = here;
    }
    if_(falls, [&] { atomic_store(unstable_.unchecked(0), 1); });
  }

  void write_out(const Attempt& attempt) const {
    std::vector<Count> destinations;
    for (std::uint32_t row = 0; row < rows_; ++row) {
      destinations.push_back(destination(own(row)));
      if (!is_staged(keys_.type())) continue;
      const Value key = stage_.get(own(row), keys_.type());
      if_(attempt.holds(own(row)), [&] { store(keys_.to, destinations[row], key); });
    }
    for (const Column& column : {keys_, values_}) {
      if (column.is_wanted() && !is_staged(column.type())) gather(column, attempt);
    }
    if (!is_staged(values_.type())) return;
    const std::vector<Value> values = load_rows(values_, attempt);
    barrier();
    for (std::uint32_t row = 0; row < rows_; ++row) stage_.put(own(row), values[row]);
    barrier();
    for (std::uint32_t row = 0; row < rows_; ++row) {
      const Value value = stage_.get(source(own(row)), values_.type());
      if_(attempt.holds(own(row)), [&] { store(values_.to, destinations[row], value); });
    }
  }

  void gather(const Column& column, const Attempt& attempt) const {
    for_(t_.thread_id(), attempt.size, t_.threads(),
         [&](const Count& slot) { store(column.to, destination(slot), column.read(attempt.start + source(slot))); });
  }

  void copy(const Column& column, const Attempt& attempt) const {
    const std::uint32_t at_once = is_staged(column.type()) ? 8 : 1;
    for_(t_.thread_id(), attempt.size, t_.threads() * at_once, [&](const Count& first) {
      const auto slot = [&](std::uint32_t i) { return first + (t_.threads() * i); };
      std::vector<Value> elements(at_once);
      for (std::uint32_t i = 0; i < at_once; ++i) elements[i] = column.read(attempt.start + attempt.clamp(slot(i)));
      for (std::uint32_t i = 0; i < at_once; ++i) {
        if_(attempt.holds(slot(i)), [&] { store(column.to, attempt.start + slot(i), elements[i]); });
      }
    });
  }

  Attempt attempt_at(const Count& tile, Ranking ranking) const {
    return {tile, spans_.first_key(tile), spans_.keys_in(tile), ranking};
  }

  /// This thread's place in a row of the tile.
  Count own(std::uint32_t row) const {
    return (t_.subgroup_id() * rows_ * t_.subgroup_threads()) + t_.subgroup_thread_id() + (t_.subgroup_threads() * row);
  }

  std::vector<Value> load_rows(const Column& column, const Attempt& attempt) const {
    std::vector<Value> rows(rows_);
    for (std::uint32_t row = 0; row < rows_; ++row) rows[row] = column.read(attempt.start + attempt.clamp(own(row)));
    return rows;
  }

  Count digit_of(Value key) const { return spans_.digit(bits_of_(key)); }
  Count staged_digit(const Count& slot) const {
    return is_staged(keys_.type()) ? digit_of(stage_.get(slot, keys_.type())) : Count(stage_.word(slot));
  }
  Count source(const Count& slot) const { return cast<std::uint32_t>(sources_.unchecked(slot)); }
  Count destination(const Count& slot) const { return offsets_.unchecked(staged_digit(slot)) + slot; }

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
  pass.order.launch(tuning.ranking == Ranking::unordered ? "sort: split unordered" : "sort: split",
                    {tuning.key(), pass.move.key(), pass.step.device().info().subgroup_size,
                     pass.order.has_whole_keys(), static_cast<std::uint64_t>(tuning.ranking), tuning.counts_first},
                    pass.split_grid(), pass.split_arguments(),
                    [&](BitsOf bits_of) { SplitKernel(pass, bits_of).trace(); });
}

}  // namespace weft::sorting
