// A state is cut into cells, each an atomic with half its bits for the value and half for the status. So it needs no
// ordering: when all the cells of a state show one status, they hold one value.
#include "algorithms/look_back.hpp"

#include "algorithms/clear.hpp"

namespace weft::algorithms {
namespace {

/// The first cells of the states.
enum Header : std::uint8_t { ticket_cell, fallback_cell, header_cells = 32 };

Type cell_type(const LookBackTuning& tuning) { return tuning.wide_cells ? Type::u64 : Type::u32; }

std::uint32_t cells_in_state(Type total, const LookBackTuning& tuning) {
  return static_cast<std::uint32_t>((total.size() + 3) / 4 * (tuning.wide_cells ? 1 : 2));
}

Count count_up(Place cell) {
  return Count(trace::convert(cell.atomic(AtomicOp::add, trace::convert(untyped(1), cell.type())), Type::u32));
}

}  // namespace

AnySlice allocate_tile_states(const Device& device, Type total, std::uint32_t tiles, const LookBackTuning& tuning) {
  AnySlice states = AnyBuffer::uninitialized(device, cell_type(tuning),
                                             header_cells + (std::size_t{tiles} * cells_in_state(total, tuning)));
  clear(states);
  return states;
}

std::uint64_t count_fallbacks(const AnySlice& states) {
  return states.slice(fallback_cell, 1).bitcast(Type::u32).as<std::uint32_t>().to_vector()[0];
}

LookBack::LookBack(Monoid monoid, const LookBackTuning& tuning)
    : op_(std::move(monoid)),
      type_(op_.lower(op_.identity()).type()),
      tuning_(tuning),
      cell_type_(cell_type(tuning)),
      cells_(cells_in_state(type_, tuning)),
      states_(trace::parameter(ParameterKind::global, cell_type_, true)) {}

Count LookBack::claim_tile() const {
  if (!tuning_.tickets) return Thread().group_id();
  Var<std::uint32_t> ticket;
  if_(Thread().thread_id() == 0, [&] { ticket = count_up(states_.element(untyped(+ticket_cell))); });
  return group_broadcast(ticket);
}

Place LookBack::cell(const Count& tile, std::uint32_t index) const {
  return states_.element(untyped((tile * cells_) + (header_cells + index)));
}

void LookBack::publish(const Count& tile, Status status, Value value) const {
  const std::vector<Value> words = trace::words_of(op_.lower(value));
  const Count tag =
      op_.is_lifted() ? weft::select(Val<bool>(value.part(1)), Count(+holds_value), 0U) | +status : Count(+status);
  for (std::uint32_t i = 0; i < cells_; ++i) {
    const Value bits = tuning_.wide_cells
                           ? untyped(cast<std::uint64_t>(Count(words[i])) | (cast<std::uint64_t>(tag) << 32))
                           : untyped(((Count(words[i / 2]) >> (i % 2 * 16)) & 0xffff) | (tag << 16));
    cell(tile, i).atomic(AtomicOp::store, bits);
  }
}

std::vector<Value> LookBack::fetch(const Count& tile, const Count& distance) const {
  std::vector<Value> cells(cells_);
  for (std::uint32_t i = 0; i < cells_; ++i) cells[i] = cell(tile - min(distance, tile), i).atomic(AtomicOp::load);
  return cells;
}

LookBack::State LookBack::decode(const std::vector<Value>& cells, const Val<bool>& exists) const {
  std::vector<Value> words;
  Var<std::uint32_t> status;
  for (std::uint32_t i = 0; i < cells_; ++i) {
    const Value bits = cells[i];
    const Count low(trace::convert(bits, Type::u32));
    const Count seen = tuning_.wide_cells ? cast<std::uint32_t>(Val<std::uint64_t>(bits) >> 32) : low >> 16;
    status = i == 0 ? seen : weft::select(seen == status, seen, +missing);
    if (tuning_.wide_cells || i % 2 == 0) {
      words.push_back(untyped(low));
    } else {
      words.back() = untyped((Count(words.back()) & 0xffff) | (low << 16));
    }
  }
  Value value = trace::from_words(type_, words);
  if (op_.is_lifted()) {
    value = op_.lift(value, untyped(status >= +holds_value));
    status %= +holds_value;
  }
  return {untyped(weft::select(exists, status, +has_prefix)), select(exists, value, op_.identity())};
}

/// Run by one subgroup. It leaves `progress` alone if it runs out of patience.
void LookBack::poll(const Count& tile, const Progress& progress) const {
  const Thread t;
  const auto distance_in = [&](std::uint32_t row) { return (t.subgroup_threads() * row) + t.subgroup_thread_id() + 1; };
  const Count window_tiles = t.subgroup_threads() * tuning_.depth;
  // Where grouping makes no difference, a window of plain totals is added up, and the search goes on behind it.
  Var<std::uint32_t> passed;
  const Place passed_total = trace::variable(op_.identity());
  for_(0, tuning_.patience, [&](const Count& /*attempt*/) {
    // Drivers keep atomics in the order written, so all are started before any is used.
    std::vector<std::vector<Value>> fetched(tuning_.depth);
    for (std::uint32_t row = 0; row < tuning_.depth; ++row) fetched[row] = fetch(tile, passed + distance_in(row));

    // The nearest state that is not a plain total ends the search: twice its distance, plus 1 if it is missing.
    std::vector<State> window;
    Var<std::uint32_t> end = ~0U;
    for (std::uint32_t row = 0; row < tuning_.depth; ++row) {
      const Count status(window.emplace_back(decode(fetched[row], passed + distance_in(row) <= tile)).status);
      for (const Status ending : {missing, has_prefix}) {
        const Count lane = first_thread_where(status == +ending);
        const Count found = (2 * ((t.subgroup_threads() * row) + lane + 1)) + (ending == missing ? 1U : 0U);
        end = min(end, weft::select(lane == t.subgroup_threads(), ~0U, found));
      }
    }
    if_((end % 2 == 0) | (op_.is_exact() & (end == ~0U)), [&] {
      const Value total = fold_window(window, min(end / 2, window_tiles));
      passed_total.store(op_.is_exact() ? op_(total, passed_total.load()) : total);
      passed += window_tiles;
      if_(end % 2 == 0, [&] {
        progress.sum.store(passed_total.load());
        progress.next.store(untyped(tile));
        break_();
      });
    });
  });
}

Value LookBack::fold_window(const std::vector<State>& window, const Count& reach) const {
  constexpr std::uint32_t unrolled_lanes = 8;
  const Thread t;
  const Count lanes = t.subgroup_threads();
  const Value identity = op_.identity();
  const Place sum = trace::variable(identity);
  const bool any_order = op_.is_exact() && op_.is_commutative();
  for (auto row = static_cast<std::uint32_t>(window.size()); row-- > 0;) {
    const Value value = select((lanes * row) + t.subgroup_thread_id() < reach, window[row].value, identity);
    if (any_order) {
      sum.store(op_(sum.load(), value));
      continue;
    }
    if (op_.is_exact()) {
      if_(lanes * row < reach, [&] {
        sum.store(
            op_(sum.load(), op_.subgroup_reduce(trace::shuffle(value, untyped(lanes - 1 - t.subgroup_thread_id())))));
      });
      continue;
    }
    const Count steps = (min(max(reach, lanes * row) - (lanes * row), lanes) + unrolled_lanes - 1) / unrolled_lanes;
    for_(0, steps, [&](const Count& step) {
      for (std::uint32_t i = unrolled_lanes; i-- > 0;) {
        const Count lane = ((steps - 1 - step) * unrolled_lanes) + i;
        if_(i < lanes, [&] { sum.store(op_(sum.load(), trace::shuffle(value, untyped(lane)))); });
      }
    });
  }
  return any_order ? op_.subgroup_reduce(sum.load()) : sum.load();
}

void LookBack::find_nearest_prefix(const Count& tile, const Progress& progress) const {
  for_(1, tile + 2, [&](const Count& distance) {
    const State state = read(tile, distance);
    if_(Count(state.status) == +has_prefix, [&] {
      progress.sum.store(state.value);
      progress.next.store(untyped(tile + 1 - distance));
      break_();
    });
  });
}

/// Goes on over the tiles that have published something, and waits for nobody.
void LookBack::walk(const Count& tile, const Progress& progress) const {
  for_(Count(progress.next.load()), tile, [&](const Count& earlier) {
    const State seen = read(tile, tile - earlier);
    const Count status(seen.status);
    break_if(status == +missing);
    progress.sum.store(Operator(op_).apply_if(status != +has_prefix, progress.sum.load(), seen.value, seen.value));
    progress.next.store(untyped(earlier + 1));
  });
}

Value LookBack::before(const Count& tile, FunctionRef<Value(const Count&)> take) const {
  const Thread t;
  const Val<bool> leads = t.thread_id() == 0;
  const auto shared_cell = [](Type type) { return trace::shared(type, untyped(1U), false).element(untyped(0U)); };
  const Progress told{shared_cell(Type::u32), shared_cell(op_.type())};

  // Nearly always there is one turn. Each further one takes a late tile, and the last takes the group's own again.
  Var<bool> is_first = true;
  Var<std::uint32_t> taken = tile;
  trace::loop([&] {
    const Value total = take(taken);
    if_(t.subgroup_id() == 0, [&] {
      const Progress found{trace::variable(untyped(~0U)), trace::variable(op_.identity())};
      if_(is_first, [&] {
        if_(leads, [&] { publish(tile, has_total, total); });
        poll(tile, found);
      });
      if_(leads, [&] {
        if_(Count(found.next.load()) != tile, [&] {
          if_(is_first, [&] { find_nearest_prefix(tile, found); }).else_([&] {
            const Value sum = told.sum.load();
            found.sum.store(Operator(op_).apply_if(taken != tile, sum, total, sum));
            found.next.store(untyped(min(taken + 1, tile)));
            if_(taken != tile, [&] { count_up(states_.element(untyped(+fallback_cell))); });
          });
          walk(tile, found);
        });
        if_((taken == tile) & (Count(found.next.load()) == tile),
            [&] { publish(tile, has_prefix, op_(found.sum.load(), total)); });
        told.next.store(found.next.load());
        told.sum.store(found.sum.load());
      });
    });
    barrier();
    const Count next(trace::assume_uniform(told.next.load()));
    break_if((taken == tile) & (next == tile));
    taken = next;
    is_first = false;
  });
  return told.sum.load();
}

}  // namespace weft::algorithms
