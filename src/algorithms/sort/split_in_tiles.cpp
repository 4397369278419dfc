// The split for a GPU. A group sorts one tile at a time by its digit in group memory, so that the keys of a digit
// leave together, and then writes them after those of its earlier tiles.
#include "algorithms/sort/pass.hpp"
#include "algorithms/sort/ranker.hpp"

namespace weft::sorting {
namespace {

/// One attempt at one tile.
struct Attempt {
  Count start;
  Count size;
  Ranking ranking;

  /// Atomics are tried only on full tiles, so that their code has no guards.
  bool is_quick() const { return ranking != Ranking::ballots; }
  /// Slots past the end repeat the last key.
  Count clamp(const Count& slot) const { return is_quick() ? slot : min(slot, size - 1); }
  Val<bool> holds(const Count& slot) const { return is_quick() ? Val<bool>(true) : slot < size; }
};

/// What an attempt tells the whole group, by writing its number.
enum Signal : std::uint8_t { unstable, skewed, signals };

class SplitKernel {
 public:
  SplitKernel(const Pass& pass, BitsOf bits_of) : SplitKernel(pass, bits_of, pass.move.declare()) {}

  void trace() {
    return_if((spans_.step().action == Action::skip) | (t_.group_id() >= spans_.used()));
    if_(spans_.step().action == Action::copy, [&] {
      for_(spans_.first_tile(), spans_.end_tile(), [&](const Count& tile) {
        copy(keys_, attempt_at(tile, Ranking::ballots));
        if (values_.is_wanted()) copy(values_, attempt_at(tile, Ranking::ballots));
      });
    }).else_([&] { split_span(); });
  }

 private:
  SplitKernel(const Pass& pass, BitsOf bits_of, const std::array<Column, 2>& columns)
      : tuning_(pass.tuning),
        bits_of_(bits_of),
        keys_(columns[0]),
        values_(columns[1]),
        keeps_sources_(values_.is_wanted() || !pass.order.has_whole_keys() || !is_staged(keys_.type())),
        spans_(tuning_, keys_.from),
        ranker_(tuning_, pass.table.device().info().subgroup_size),
        stage_(Shared<std::uint32_t>::uninitialized(tuning_.tile() * staged_words(keys_.type(), values_.type()))),
        sources_(Shared<std::uint16_t>::uninitialized(keeps_sources_ ? tuning_.tile() : 0)),
        offsets_(Shared<std::uint32_t>::uninitialized(tuning_.radix())),
        signals_(+signals) {}

  void split_span() {
    const Count digit = min(t_.thread_id(), tuning_.radix() - 1);
    next_ = group_exclusive_scan(spans_.total(digit)) + spans_.cell(digit, t_.group_id());
    Var<std::uint32_t> tile = spans_.first_tile();
    Var<bool> careful = false;
    while_([&] { return tile < spans_.end_tile(); },
           [&] {
             const Count next_before = next_;
             ++attempts_;
             split_tile(tile, careful);
             barrier();
             const Val<bool> failed = was_raised(unstable);
             careful = failed | was_raised(skewed);
             if_(failed, [&] { next_ = next_before; }).else_([&] { ++tile; });
           });
  }

  void split_tile(const Count& tile, const Val<bool>& careful) {
    const Attempt sure = attempt_at(tile, Ranking::ballots);
    if (tuning_.ranking == Ranking::ballots) return split_tile(sure);
    if_(careful | (sure.size < tuning_.tile()), [&] { split_tile(sure); }).else_([&] {
      split_tile(attempt_at(tile, tuning_.ranking));
    });
  }

  void split_tile(const Attempt& attempt) {
    const std::vector<Value> keys = load_rows(keys_, attempt);
    stage_keys(keys, find_slots(keys, attempt), attempt);
    barrier();
    ranker_.reset();
    if (attempt.is_quick()) check_stability();
    write_out(attempt);
  }

  std::vector<Count> find_slots(const std::vector<Value>& keys, const Attempt& attempt) {
    std::vector<Count> digits;
    for (std::uint32_t row = 0; row < tuning_.rows; ++row) {
      digits.push_back(weft::select(attempt.holds(own(row)), digit_of(keys[row]), tuning_.radix() - 1));
    }
    return ranker_.slots(digits, attempt.ranking, [&](const Ranker::Bin& bin) {
      offsets_.unchecked(t_.thread_id()) = next_ - bin.start;
      next_ += bin.size;
      // Atomics on one counter take turns, so ballots are faster for tiles like this, and the next is likely one too.
      raise_if(bin.size > tuning_.tile() / 3, skewed);
    });
  }

  /// A wide key stays where it is, and only its digit is staged.
  void stage_keys(const std::vector<Value>& keys, const std::vector<Count>& slots, const Attempt& attempt) const {
    for (std::uint32_t row = 0; row < tuning_.rows; ++row) {
      put(slots[row], is_staged(keys_.type()) ? keys[row] : untyped(digit_of(keys[row])));
      if (keeps_sources_) sources_.unchecked(slots[row]) = cast<std::uint16_t>(attempt.clamp(own(row)));
    }
  }

  /// What must never fall from one slot to the next.
  Value precedence(const Count& slot) const {
    if (keeps_sources_) return untyped((staged_digit(slot) << 16) | source(slot));
    // Whole keys that are equal so far may swap unseen. So it is enough that the earlier passes' order is kept.
    const Val<Step>& step = spans_.step();
    const Val<std::uint64_t> so_far =
        ~((~std::uint64_t{0} << tuning_.digit_bits) << step.shift) & (~std::uint64_t{0} << step.first_shift);
    const Value bits = bits_of_(get(slot, keys_.type()));
    return trace::compute(Op::bit_and, bits, trace::convert(untyped(so_far), bits.type()));
  }

  void check_stability() const {
    const Count lane = t_.subgroup_thread_id();
    const Count lanes = t_.subgroup_threads();
    Value above = precedence(max(own(0) - lane, 1) - 1);
    Var<bool> falls = false;
    for (std::uint32_t row = 0; row < tuning_.rows; ++row) {
      const Value here = precedence(own(row));
      const Value offered = algorithms::select(lane == lanes - 1, above, here);
      falls |= is_less(here, trace::shuffle(offered, untyped((lane + lanes - 1) % lanes)));
      above = here;
    }
    raise_if(falls, unstable);
  }

  void write_out(const Attempt& attempt) const {
    std::vector<Count> destinations;
    for (std::uint32_t row = 0; row < tuning_.rows; ++row) destinations.push_back(destination(own(row)));
    const auto write_rows = [&](const Column& column, const auto& element_in) {
      for (std::uint32_t row = 0; row < tuning_.rows; ++row) {
        if_(attempt.holds(own(row)), [&] { store(column.to, destinations[row], element_in(own(row))); });
      }
    };

    if (is_staged(keys_.type())) write_rows(keys_, [&](const Count& slot) { return get(slot, keys_.type()); });
    for (const Column& column : {keys_, values_}) {
      if (column.is_wanted() && !is_staged(column.type())) gather(column, attempt);
    }
    if (!is_staged(values_.type())) return;
    const std::vector<Value> values = load_rows(values_, attempt);
    barrier();
    for (std::uint32_t row = 0; row < tuning_.rows; ++row) put(own(row), values[row]);
    barrier();
    write_rows(values_, [&](const Count& slot) { return get(source(slot), values_.type()); });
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
    const Count start = tile * tuning_.tile();
    return {start, min(Count(keys_.from.length()) - start, tuning_.tile()), ranking};
  }

  /// This thread's place in a row of the tile.
  Count own(std::uint32_t row) const {
    return (t_.subgroup_id() * tuning_.rows * t_.subgroup_threads()) + t_.subgroup_thread_id() +
           (t_.subgroup_threads() * row);
  }

  std::vector<Value> load_rows(const Column& column, const Attempt& attempt) const {
    std::vector<Value> rows(tuning_.rows);
    for (std::uint32_t row = 0; row < tuning_.rows; ++row)
      rows[row] = column.read(attempt.start + attempt.clamp(own(row)));
    return rows;
  }

  /// The stage has a plane for each word of an element.
  void put(const Count& slot, Value element) const {
    const std::vector<Value> words = trace::words_of(element);
    for (std::uint32_t i = 0; i < words.size(); ++i) stage_.unchecked(slot + (i * tuning_.tile())) = Count(words[i]);
  }
  Value get(const Count& slot, Type type) const {
    std::vector<Value> words((type.size() + 3) / 4);
    for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = untyped(stage_.unchecked(slot + (i * tuning_.tile())));
    return trace::from_words(type, words);
  }

  Count digit_of(Value key) const { return spans_.digit(bits_of_(key)); }
  Count staged_digit(const Count& slot) const {
    return is_staged(keys_.type()) ? digit_of(get(slot, keys_.type())) : Count(get(slot, Type::u32));
  }
  Count source(const Count& slot) const { return cast<std::uint32_t>(sources_.unchecked(slot)); }
  Count destination(const Count& slot) const { return offsets_.unchecked(staged_digit(slot)) + slot; }

  void raise_if(const Val<bool>& condition, Signal signal) const {
    if (tuning_.ranking == Ranking::ballots) return;
    if_(condition, [&] { atomic_store(signals_.unchecked(+signal), attempts_); });
  }
  Val<bool> was_raised(Signal signal) const {
    if (tuning_.ranking == Ranking::ballots) return false;
    return Val<bool>(trace::assume_uniform(untyped(signals_.unchecked(+signal) == attempts_)));
  }

  Tuning tuning_;
  BitsOf bits_of_;
  Column keys_;
  Column values_;
  bool keeps_sources_;
  Thread t_;
  Spans spans_;
  Ranker ranker_;
  Shared<std::uint32_t> stage_;
  Shared<std::uint16_t> sources_;  // By slot, where in the tile its key came from.
  Shared<std::uint32_t> offsets_;  // By digit, what takes a slot to its place in the output.
  Shared<std::uint32_t> signals_;
  Var<std::uint32_t> next_;  // Where the next key goes that has this thread's id as its digit.
  Var<std::uint32_t> attempts_;
};

}  // namespace

void split_in_tiles(const Pass& pass) {
  pass.order.launch("sort: split",
                    {pass.tuning.key(), pass.move.key(), pass.table.device().info().subgroup_size,
                     pass.order.has_whole_keys() ? 1U : 0U},
                    pass.grid(), pass.move.arguments({pass.step, pass.table}),
                    [&](BitsOf bits_of) { SplitKernel(pass, bits_of).trace(); });
}

}  // namespace weft::sorting
