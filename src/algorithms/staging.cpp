#include "algorithms/staging.hpp"

namespace weft::algorithms {
namespace {

std::vector<Place> declare_outputs(const std::vector<AnySlice>& slices) {
  std::vector<Place> places;
  for (const AnySlice& slice : slices) places.push_back(trace::parameter(ParameterKind::global, slice.type(), true));
  return places;
}

/// What goes to the ith of some arrays: all of the value if there is one array.
Value share_of(Value value, const std::vector<Place>& arrays, std::size_t i) {
  return arrays.size() == 1 ? value : value.part(static_cast<std::uint32_t>(i));
}

void store_in(const std::vector<Place>& arrays, const Count& index, Value value) {
  for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i].element(untyped(index)).store(share_of(value, arrays, i));
}

Count room_in(const std::vector<Place>& arrays) {
  Var<std::uint32_t> room = ~0U;
  for (const Place& array : arrays) room = min(room, Count(array.length()));
  return room;
}

}  // namespace

Staging::Staging(const Packing& packing, const PackTuning& tuning, const Marker& marker)
    : packing_(packing),
      tuning_(tuning),
      marker_(marker),
      outputs_(declare_outputs(packing.outputs)),
      rejected_(declare_outputs(packing.rejected)),
      slots_(Thread().subgroup_threads() * tuning.slots_a_thread()),
      first_slot_(Thread().subgroup_id() * slots_) {
  const auto slots_of = [&](Type type) {
    return trace::shared(type, untyped(tuning.tile.threads * tuning.slots_a_thread()), false);
  };
  if (tuning.by_index) {
    staged_.push_back(slots_of(Type::u16));
  } else {
    for (const AnySlice& output : packing.outputs) staged_.push_back(slots_of(output.type()));
  }
  if (packing.op) {
    totals_ = trace::parameter(ParameterKind::global, packing.totals.type(), true);
    staged_totals_ = slots_of(packing.totals.type());
  }
}

void Staging::put(std::span<const Marked> items, std::span<const Value> totals, const Count& offset,
                  const Count& rank) const {
  Var<std::uint32_t> next = first_slot_ + rank;
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    const Val<bool> is_marked(items[i].mark);
    const Value held = tuning_.by_index ? trace::convert(untyped(offset + i), Type::u16) : items[i].element;
    // Those that are not marked fill the slots from the other end.
    if (!rejected_.empty()) store_in(staged_, next + weft::select(is_marked, 0U, slots_ - 1 - offset - i), held);
    if_(is_marked, [&] {
      if (rejected_.empty()) store_in(staged_, next, held);
      if (packing_.op) staged_totals_.element(untyped(next)).store(totals[i]);
      next += 1;
    });
  }
}

Value Staging::element_in(const Count& number, const Batch& batch) const {
  std::vector<Value> parts;
  for (const Place& slots : staged_) parts.push_back(slot(slots, number).load());
  if (!tuning_.by_index) return parts.size() == 1 ? parts[0] : trace::compose(packing_.element(), parts);
  const Count index = batch.first_index + Count(trace::convert(parts[0], Type::u32));
  return marker_.element_at(packing_.rule == Packing::by_runs ? index + 1 : index);
}

void Staging::copy(const Count& first, const Count& count, const Count& end, Type type,
                   FunctionRef<Value(const Count&)> load, FunctionRef<void(const Count&, Value)> store) const {
  const std::uint32_t in_flight = type.size() <= 8 ? 4 : 1;
  const Count lanes = Thread().subgroup_threads();
  const Count fitting = min(count, max(end, first) - first);
  // Starting this far back makes each store cover whole cache lines.
  const Count lead = first % lanes;
  for_(0, lead + fitting, lanes * in_flight, [&](const Count& step) {
    const auto number = [&](std::uint32_t i) { return step - lead + (lanes * i) + Thread().subgroup_thread_id(); };
    std::vector<Value> values;
    for (std::uint32_t i = 0; i < in_flight; ++i)
      values.push_back(only_if(untyped(number(i) < fitting), type, [&] { return load(number(i)); }));
    for (std::uint32_t i = 0; i < in_flight; ++i)
      if_(number(i) < fitting, [&] { store(first + number(i), values[i]); });
  });
}

void Staging::write_elements(const std::vector<Place>& outputs, const Count& first, const Count& count,
                             const Count& end, FunctionRef<Value(const Count&)> load) const {
  copy(first, count, min(end, room_in(outputs)), packing_.element(), load,
       [&](const Count& position, Value element) { store_in(outputs, position, element); });
}

void Staging::write(const Batch& batch, const Count& all_marked) const {
  // The end of a run brings the element that starts the next, and the last brings none.
  const Count first = batch.marked_before + (packing_.rule == Packing::by_runs ? 1 : 0);
  write_elements(outputs_, first, batch.marked, all_marked, [&](const Count& i) { return element_in(i, batch); });
  if (!rejected_.empty()) {
    write_elements(rejected_, batch.first_index - batch.marked_before, batch.items - batch.marked, ~0U,
                   [&](const Count& i) { return element_in(slots_ - 1 - i, batch); });
  }
  if (packing_.op) {
    copy(
        batch.marked_before, batch.marked, Count(totals_.length()), packing_.totals.type(),
        [&](const Count& i) { return slot(staged_totals_, i).load(); },
        [&](const Count& position, Value total) { totals_.element(untyped(position)).store(total); });
  }
}

void Staging::require_room(const Count& needed, const Count& room) const {
  check(needed <= room, "the result has {} elements, but its output has room for {}", needed, room);
}

void Staging::finish(const Count& all_marked) const {
  const Count room = room_in(outputs_);
  if (packing_.rule == Packing::by_runs)
    if_(min(all_marked, room) != 0, [&] { store_in(outputs_, 0, marker_.element_at(0)); });
  require_room(all_marked, packing_.op ? min(room, Count(totals_.length())) : room);
  if (!rejected_.empty()) require_room(marker_.length() - all_marked, room_in(rejected_));
}

}  // namespace weft::algorithms
